#include "cli/output.h"

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/intern.h"

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

int adv_output_open(struct adv_output *output, const char *path, const char *project_file,
                    struct adv_error *err)
{
    struct stat existing;
    struct stat other;
    char real[PATH_MAX];
    bool exists = path && stat(path, &existing) == 0;

    *output = (struct adv_output){.stream = stdout, .name = path ? path : "standard output"};
    if (!path || strcmp(path, "-") == 0 ||
        (exists && fstat(STDOUT_FILENO, &other) == 0 && same_file(&existing, &other)))
        return 0;
    if (exists && stat(project_file, &other) == 0 && same_file(&existing, &other))
        return adv_error_set(err, "will not overwrite the project file %s with a report", path);
    if (!exists || (S_ISREG(existing.st_mode) && access(path, W_OK) == 0)) {
        output->target = realpath(path, real) ? adv_intern(real) : path;
        output->draft = adv_intern_format("%s.%" PRIx64, output->target, adv_hash_random() >> 32);
    }
    output->stream = output->draft ? fopen(output->draft, "wx") : fopen(path, "w");
    if (!output->stream)
        return adv_error_errno(err, "cannot write %s", path);
    if (exists && output->draft)
        fchmod(fileno(output->stream), existing.st_mode & 0777);
    return 0;
}

int adv_output_close(struct adv_output *output, int rc, struct adv_error *err)
{
    bool failed = ferror(output->stream);

    failed |= fclose(output->stream) != 0;
    if (rc == 0 && (failed || (output->draft && rename(output->draft, output->target) < 0)))
        rc = adv_error_errno(err, "cannot write %s", output->name);
    if (rc < 0 && output->draft)
        unlink(output->draft);
    return rc;
}
