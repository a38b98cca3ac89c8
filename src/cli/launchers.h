/* advmpi goes inside the launcher. Around it, it would profile mpirun and not the ranks. */
#ifndef ADV_CLI_LAUNCHERS_H
#define ADV_CLI_LAUNCHERS_H

#include "base/error.h"

/* Fails with the corrected command line if program, which is the tail of argv, is a launcher. */
int adv_launchers_refuse(char *const *argv, char *const *program, struct adv_error *err);

#endif
