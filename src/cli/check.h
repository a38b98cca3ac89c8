/* advmpi --check: what this machine allows, found by trying. */
#ifndef ADV_CLI_CHECK_H
#define ADV_CLI_CHECK_H

/* Returns the exit status: a failure if nothing can be sampled, or an installed part is broken. */
int adv_check_machine(void);

#endif
