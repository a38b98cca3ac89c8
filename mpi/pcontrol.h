/* The program's own control over its collection. */
#ifndef ADV_MPI_PCONTROL_H
#define ADV_MPI_PCONTROL_H

/* What MPI_Pcontrol does for us, in any binding. It returns once the collector has acted. */
void adv_pcontrol(int level);

#endif
