#!/usr/bin/env bats
# A request that fails looks the same to the program with and without the layer.
# bats file_tags=only:openmpi

load ../helpers

setup_file() {
    compile_mpi failing programs/failing.c
}

@test "a failed persistent receive gives the same result, handler calls and handle" {
    mpi_run 2 failing >bare
    mpi_run 2 advmpi --collect survey --quiet -- failing >profiled
    grep -F 'way 0, 1 requests, statuses ignored: failed, handled 1' bare
    diff bare profiled
    assert_report mpi '.rows[] | select(.call == "MPI_Waitall") | .calls == 3'
}

@test "a failed persistent receive that is fatal stays fatal" {
    run ! mpi_run 2 failing fatal
    bare=$status
    run "-$bare" mpi_run 2 advmpi --collect survey --quiet -- failing fatal
    [[ $output != *"way 0"* ]]
}
