/* Has an HDF5 file open across MPI_Finalize, or with -DPARALLEL until a callback inside it, and
 * prints what the file then holds. */
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>

static hid_t file;

static int finish(MPI_Comm comm, int key, void *value, void *state)
{
    hid_t group = H5Gcreate2(file, "last", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);

    (void)comm, (void)key, (void)value, (void)state;
    return H5Gclose(group) < 0 || H5Fclose(file) < 0;
}

int main(void)
{
    char name[32] = "shared.h5";
    hid_t access;
    int rank;
    int key = 0;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    access = H5Pcreate(H5P_FILE_ACCESS);
#ifdef PARALLEL
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
#else
    snprintf(name, sizeof name, "rank%d.h5", rank);
#endif
    file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    H5Pclose(access);
    MPI_Finalize();
    if (!key && finish(MPI_COMM_NULL, 0, NULL, NULL) != 0)
        return 1;
    if (rank == 0) {
        file = H5Fopen(name, H5F_ACC_RDONLY, H5P_DEFAULT);
        printf("the last group is there: %d\n", H5Lexists(file, "last", H5P_DEFAULT));
    }
    return 0;
}
