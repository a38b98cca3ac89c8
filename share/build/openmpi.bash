# Open MPI for the tests and the quick start.

# openmpi_tool mpicc|mpirun|...: the plain names may belong to MPICH, under Debian's alternatives.
openmpi_tool() {
    type -P "$1.openmpi" || echo "$1"
}

# Shared memory and loopback only, with any number of ranks on any number of cores, also as root.
confine_mpi_to_this_machine() {
    # Inside an allocation, mpirun would spread over its nodes.
    unset "${!SLURM_@}"
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=^ucx
    export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo
    # Containers often refuse process_vm_readv.
    export OMPI_MCA_btl_vader_single_copy_mechanism=none
    export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
    export OMPI_MCA_hwloc_base_binding_policy=none
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
}
