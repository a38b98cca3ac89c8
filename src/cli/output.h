/* Where a report goes. A file appears whole or not at all. */
#ifndef ADV_CLI_OUTPUT_H
#define ADV_CLI_OUTPUT_H

#include <stdio.h>

#include "base/error.h"

struct adv_output {
    FILE *stream;
    const char *name;   /* as the user gave it */
    const char *target; /* the file that draft replaces */
    const char *draft;  /* NULL for standard output, a pipe or a device */
};

/* path is NULL for standard output. It refuses to overwrite project_file. */
int adv_output_open(struct adv_output *output, const char *path, const char *project_file,
                    struct adv_error *err);

/* Keeps what was written if rc is 0 and all of it arrived. Returns rc, or -1. */
int adv_output_close(struct adv_output *output, int rc, struct adv_error *err);

#endif
