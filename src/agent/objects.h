/* Tells the collector what is loaded, for code that is gone before it can look in /proc. dlopen is
 * not interposed, since its search path depends on its caller. */
#ifndef ADV_AGENT_OBJECTS_H
#define ADV_AGENT_OBJECTS_H

/* Reports the exec, and all objects. */
void adv_objects_start(void);

/* Reports the objects that have come since the last report. */
void adv_objects_report(void);

/* In the child of a fork. If the parent had threads, one may have held the loader's lock. */
void adv_objects_forked(int had_threads);

#endif
