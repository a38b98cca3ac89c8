/* What the SPANK plugin tells advmpi-task, the program that it starts in a task's place. These
 * variables are gone again when the user's program starts. */
#ifndef ADV_SLURM_SPANK_TASK_H
#define ADV_SLURM_SPANK_TASK_H

#define ADV_SPANK_TASK_PROGRAM "advmpi-task"

#define ADV_SPANK_ADVMPI "ADVMPI_SPANK_ADVMPI"
#define ADV_SPANK_COLLECT "ADVMPI_SPANK_COLLECT"
#define ADV_SPANK_RANKS "ADVMPI_SPANK_RANKS"
#define ADV_SPANK_PROJECT_DIR "ADVMPI_SPANK_PROJECT_DIR"
/* The task's own argv[0], where advmpi-task replaces it and does not precede it. */
#define ADV_SPANK_PROGRAM "ADVMPI_SPANK_PROGRAM"

#endif
