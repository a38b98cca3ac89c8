#include "mpi/writer.h"

#include <errno.h>
#include <setjmp.h>
#include <stdio.h>

#include "base/memory.h"
#include "profile/record.h"
#include "store/staged_write.h"

__attribute__((visibility("default"))) adv_writer_entry advmpi_write_staged;

static jmp_buf no_memory;

static void give_up(void)
{
    longjmp(no_memory, 1);
}

static int decode(const void *record, size_t size, struct adv_part *part, struct adv_error *err)
{
    struct adv_record_header header;

    if (!record || !adv_record_header_at(record, size, &header) ||
        !(header.flags & ADV_RECORD_WHOLE))
        return adv_error_set(err, "the rank's tables are not one whole record");
    part->writer = header.writer;
    part->sequence = header.sequence;
    /* Decoding is all that allocates through base, and it lies before any collective call. */
    adv_on_no_memory(give_up);
    if (setjmp(no_memory))
        return adv_error_set(err, "out of memory");
    return adv_record_apply(record, size, &part->profile, err);
}

int advmpi_write_staged(MPI_Comm members, const char *staged_file, const void *record,
                        size_t record_size, char *note, size_t note_size)
{
    int programs_errno = errno;
    struct adv_error err;
    struct adv_part part;
    int rc;

    adv_profile_init(&part.profile);
    rc = decode(record, record_size, &part, &err);
    rc = adv_staged_write(members, staged_file, rc == 0 ? &part : NULL, 1, rc == 0 ? &err : NULL);
    if (rc < 0)
        snprintf(note, note_size, "%s", err.text);
    adv_profile_free(&part.profile);
    errno = programs_errno;
    return rc;
}
