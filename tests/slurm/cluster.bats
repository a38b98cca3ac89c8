#!/usr/bin/env bats
# The cluster itself, without advmpi. Under a broken launcher MPI programs run as separate jobs of
# one rank, and the other tests would prove little.

load ../helpers
load cluster

@test "srun runs one MPI world of four ranks on two nodes" {
    compile_mpi world programs/world.c
    slurm_run -N2 -n4 world >ranks
    sed 's/ on n[12]//' ranks | sort | diff - <(printf 'rank %d of 4, sum 6\n' 0 1 2 3)
    grep -q ' on n1,' ranks
    grep -q ' on n2,' ranks
}
