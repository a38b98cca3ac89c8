/* stage MODULE PATH [OPTION...]: writes a staged file as the layer does, from a delete callback in
 * MPI_Finalize. Each rank prints "written" or why not, and reads all parts back.
 *
 *     many        rank r brings r % 3 parts, without the module
 *     own-hdf5    the program has an HDF5 file open and an error handler set, from before MPI_Init
 *     bad-record, no-memory, small-limit, no-locks     each hits the last rank alone
 *     read        only reads, what one rank wrote */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <hdf5.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/intern.h"
#include "base/memory.h"
#include "mpi/writer.h"
#include "profile/record.h"
#include "store/staged.h"
#include "store/staged_write.h"

static char **arguments;
static MPI_Comm members;
static int rank, size = 1;
static int result;

static bool has(const char *option)
{
    for (char **at = arguments + 3; *at; at++) {
        if (strcmp(*at, option) == 0)
            return true;
    }
    return false;
}

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    printf("wrong: %s\n", what);
    exit(1);
}

static int parts_of(int process)
{
    return has("many") ? process % 3 : 1;
}

/* Texts differ in width between parts, and some tables are empty in some parts. */
static struct adv_part make_part(int process, int index)
{
    struct adv_part part = {.writer = 100 + process * 10 + index, .sequence = 1 + process};
    int64_t peers = has("no-memory") && process == size - 1 ? 1000000 : 5000 * (process + index);

    adv_profile_init(&part.profile);
    adv_profile_note(&part.profile, process, "%*d", 1 + process * 20, index);
    for (int64_t i = 0; i < peers; i++)
        adv_table_add(&part.profile.tables[ADV_PEERS], &(struct adv_peer_row){process, i, 1, i});
    return part;
}

static void refuse_locks(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_flock, 4, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fcntl, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, F_SETLK, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, F_SETLKW, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOLCK),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {ADV_LENGTH(rules), rules};

    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
            "seccomp");
}

static void hinder(struct adv_buffer *record)
{
    if (has("bad-record"))
        record->bytes[record->size - 1] ^= 1;
    if (has("no-memory"))
        setrlimit(RLIMIT_DATA, &(struct rlimit){1, RLIM_INFINITY});
    if (has("small-limit"))
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, RLIM_INFINITY});
    if (has("no-locks"))
        refuse_locks();
}

static int write_through_module(struct adv_error *err)
{
    void *module = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
    adv_writer_entry *entry = module ? dlsym(module, ADV_WRITER_ENTRY) : NULL;
    struct adv_part part = make_part(rank, 0);
    struct adv_record_header header = {.writer = part.writer, .sequence = part.sequence};
    struct adv_buffer record = {0};
    int rc;

    require(entry, "the module loads");
    adv_record_encode(&record, &header, &part.profile, NULL);
    if (rank == size - 1)
        hinder(&record);
    rc = entry(members, arguments[2], record.bytes, record.size, err->text, sizeof err->text);
    setrlimit(RLIMIT_DATA, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    return rc;
}

static int on_finalize(MPI_Comm self, int key, void *value, void *extra)
{
    struct adv_part parts[] = {make_part(rank, 0), make_part(rank, 1)};
    struct adv_error err;

    (void)self, (void)key, (void)value, (void)extra;
    result = has("many") ? adv_staged_write(members, arguments[2], parts, parts_of(rank), &err)
                         : write_through_module(&err);
    puts(result == 0 ? "written" : err.text);
    return MPI_Comm_free(&members);
}

static void read_back(void)
{
    struct adv_error err;
    struct adv_staged *staged = adv_staged_open(arguments[2], &err);
    struct adv_profile read;

    require(staged, err.text);
    require(adv_staged_sequence(staged, 99) == 0, "a writer with no part");
    adv_profile_init(&read);
    for (int process = size - 1; process >= 0; process--) {
        for (int i = 0; i < parts_of(process); i++) {
            struct adv_part part = make_part(process, i);
            require(adv_staged_sequence(staged, part.writer) == part.sequence, "the sequence");
            require(adv_staged_read(staged, part.writer, &read, &err) == 0, err.text);
            for (int t = 0; t < ADV_TABLE_COUNT; t++) {
                const struct adv_table *a = &read.tables[t], *b = &part.profile.tables[t];
                size_t bytes = a->count * adv_table_row_size(a);
                require(a->count == b->count && (!bytes || !memcmp(a->cells, b->cells, bytes)),
                        a->schema->name);
            }
        }
    }
    adv_staged_close(staged);
}

static herr_t count_error(hid_t stack, void *count)
{
    (void)stack;
    return ++*(int *)count;
}

int main(int argc, char **argv)
{
    hid_t own = H5I_INVALID_HID;
    int errors = 0;
    int key;

    require(argc >= 3, "usage");
    arguments = argv;
    if (has("read")) {
        read_back();
        return 0;
    }
    if (has("own-hdf5")) {
        H5Eset_auto2(H5E_DEFAULT, count_error, &errors);
        own = H5Fcreate(adv_intern_format("own-%s.h5", getenv("OMPI_COMM_WORLD_RANK")),
                        H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    }
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &members);
    MPI_Comm_rank(members, &rank);
    MPI_Comm_size(members, &size);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    if (has("many"))
        H5open(); /* HDF5 then shuts itself down in a callback that runs before ours */
    MPI_Finalize();
    if (has("own-hdf5")) {
        require(errors == 0 && H5Fclose(own) == 0, "the program's file is still open");
        require(H5Fclose(own) < 0 && errors == 1, "the program's error handler is still set");
    }
    if (result == 0)
        read_back();
    return 0;
}
