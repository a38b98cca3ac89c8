/* The files of srun --multi-prog, in the grammar of Slurm 22.05 with its oddities, which
 * share/doc/ranks.md lists. */
#ifndef ADV_SLURM_MULTIPROG_H
#define ADV_SLURM_MULTIPROG_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/rankset.h"

/* What srun takes. It drops further words without a message. The reader has no such limits. */
#define ADV_MULTIPROG_MAX_BYTES 60000
#define ADV_MULTIPROG_MAX_WORDS 127

struct adv_multiprog_command {
    char **argv; /* ends in NULL */
    int line;
};

/* Checks the whole file, so that all ranks fail alike, and gives the command of one. world_size is
 * -1 if unknown. Errors name the line. */
int adv_multiprog_parse(const char *bytes, size_t size, int64_t rank, int64_t world_size,
                        struct adv_multiprog_command *command, struct adv_error *err);
int adv_multiprog_read(const char *path, int64_t rank, int64_t world_size,
                       struct adv_multiprog_command *command, struct adv_error *err);
void adv_multiprog_command_free(struct adv_multiprog_command *command);

/* Appends the lines that give ranks exactly argv. Fails if srun could not take them. */
int adv_multiprog_write(struct adv_buffer *file, const struct adv_rankset *ranks,
                        const char *const *argv, struct adv_error *err);

#endif
