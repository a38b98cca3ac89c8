#!/usr/bin/env bats
# The cluster itself, without advmpi. Under a broken launcher MPI programs run as separate jobs of
# one rank, and the other tests would prove little.

load ../helpers
load cluster

@test "srun runs one MPI world of four ranks on two nodes" {
    compile_mpi world programs/world.c
    slurm_run -N2 -n4 --distribution=cyclic world >ranks
    sort ranks | diff - <(printf 'rank %d of 4 on %s, sum 6\n' 0 n1 1 n2 2 n1 3 n2)
}
