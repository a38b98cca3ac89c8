/* Commands to a running launch. The latest lies in its pending directory, where collectors look for
 * it; each then shows the command's serial number in its journal records. */
#ifndef ADV_PROFILE_CONTROL_H
#define ADV_PROFILE_CONTROL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum adv_command { ADV_COMMAND_PAUSE, ADV_COMMAND_RESUME, ADV_COMMAND_STOP, ADV_COMMAND_STATUS };

struct adv_control {
    uint16_t serial; /* 0 if there has been no command */
    enum adv_command command;
};

struct adv_control adv_control_read(const char *pending);

/* Returns the command's serial number, or -1. */
int adv_control_send(const char *pending, enum adv_command command, struct adv_error *err);

/* How often each collector looks. It grows with the job, to spare the file system. */
int64_t adv_control_period_ns(int64_t ranks);

#endif
