/* Exit statuses. A collection whose program started ends as the program did. */
#ifndef ADV_CLI_STATUS_H
#define ADV_CLI_STATUS_H

enum adv_status {
    ADV_STATUS_SUCCESS = 0,
    ADV_STATUS_FAILURE = 1,
    ADV_STATUS_USAGE = 2,
    ADV_STATUS_CONDITION_MET = 3, /* of --fail-if */
    ADV_STATUS_CANNOT_EXECUTE = 126,
    ADV_STATUS_NOT_FOUND = 127,
};

#endif
