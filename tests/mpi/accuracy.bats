#!/usr/bin/env bats
# The reports against the program's own clocks in the same run: loops within 5% of its CPU time,
# and MPI calls within 2% of its wall time. Neither depends on how fast or busy the machine is.
# bats file_tags=only:openmpi

load ../helpers

setup_file() {
    compile_mpi timed programs/timed.c
}

agrees_with_own_timing() {
    local name
    mpi_run 2 advmpi --collect survey --quiet --interval 1 -- timed
    for name in survey mpi callsites; do
        report "$name" . >"$name.json"
    done
    jq --null-input --raw-output --slurpfile own <(cat timed.0 timed.1) \
        --slurpfile survey survey.json --slurpfile mpi mpi.json \
        --slurpfile callsites callsites.json --from-file "$BATS_TEST_DIRNAME/accuracy.jq" |
        tee verdicts
    for name in multiply divide MPI_{Recv,Wait,Allreduce,Test,Iprobe}; do
        grep -q " $name mean$" verdicts
    done
    run -1 grep WRONG verdicts
}

@test "loops and calls agree with the program's timing when MPI yields the CPU" {
    OMPI_MCA_mpi_yield_when_idle=1 agrees_with_own_timing
}

@test "loops and calls agree with the program's timing when MPI spins" {
    OMPI_MCA_mpi_yield_when_idle=0 agrees_with_own_timing
}
