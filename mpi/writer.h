/* The module that the layer loads, in MPI_Finalize, to write the staged file with parallel HDF5. */
#ifndef ADV_MPI_WRITER_H
#define ADV_MPI_WRITER_H

#include <mpi.h>
#include <stddef.h>

#define ADV_WRITER_ENTRY "advmpi_write_staged"

/* Collective over members, so the layer first has them vote that all have loaded the module and
 * hold their tables. record is one journal record with all of this rank's tables. Returns 0 on all
 * members, or -1 on all with the reason in note; the merge then works from the journals. It neither
 * exits nor prints. */
typedef int adv_writer_entry(MPI_Comm members, const char *staged_file, const void *record,
                             size_t record_size, char *note, size_t note_size);

#endif
