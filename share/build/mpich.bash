# MPICH for the tests.

# mpich_tool mpicc|mpiexec|...: the plain names usually belong to Open MPI.
mpich_tool() {
    type -P "$1.mpich" || echo "$1"
}

# Shared memory and loopback only.
confine_mpich_to_this_machine() {
    export HYDRA_LAUNCHER=fork HYDRA_IFACE=lo UCX_TLS=self,posix,sysv
}
