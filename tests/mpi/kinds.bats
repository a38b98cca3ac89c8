#!/usr/bin/env bats
# Programs that come by their MPI in other ways, and other tools beside us.

load ../helpers
load counting

# time_is_sampled NOTE
time_is_sampled() {
    assert_report mpi '.rows[] | select(.call == "MPI_Barrier") | .calls == null and .time_s > 0'
    assert_report runs ".run.notes | any(test(\"estimated from samples.*$1\"))"
}

# bats test_tags=only:openmpi
@test "mpi4py" {
    survey 2 -- "$SYSTEM_PYTHON" "$BATS_TEST_DIRNAME/counts_python.py"
    assert_report mpi '.run.writer == "parallel",
        (.rows[] | select(.call == "MPI_Send") | .calls == 10 and .bytes_sent == 120),
        ([.rows[] | select(.call == "MPI_Irecv") | .calls, .bytes_received] == [10, 120])'
    assert_report traffic '[.rows[].bytes] == [60, 60]'
}

@test "MPI with no launcher is one rank, with no row for MPI's daemon" {
    compile_mpi late programs/late.c
    run -0 with_deadline advmpi --collect survey --quiet -- late
    [ "$output" = "1 ranks" ]
    assert_report mpi '.rows[] | select(.call == "MPI_Barrier") | .calls == 1'
    assert_report threads '[.rows[].process] | unique | length == 1'
}

@test "a program of the other MPI has its time from samples, and a note" {
    [ "$ADV_MPI" = mpich ] && other=openmpi || other=mpich
    for source in late.c late.f90; do
        ADV_MPI=$other compile_mpi "other-$source" "programs/$source"
        ADV_MPI=$other survey 2 -- "other-$source"
        time_is_sampled "another MPI"
    done
}

@test "a statically linked MPI has its time from samples, and a note" {
    read -ra flags < <(pkg-config --cflags --libs mpich | sed 's/-lmpich/-l:libmpich.a/')
    compile static programs/late.c "${flags[@]}" -lm
    ADV_MPI=mpich run -0 survey 2 -- static
    [ "$output" = "2 ranks" ]
    time_is_sampled "static MPI"
}

@test "a second PMPI tool sees what it would have, and so do we" {
    compile_mpi tool.so programs/tool.c -shared -fPIC
    compile_mpi collective counts_collective.c
    mpi_run 3 env "LD_PRELOAD=$PROGRAMS/tool.so" collective | sort >bare
    mpi_run 3 env "LD_PRELOAD=$PROGRAMS/tool.so" advmpi --collect survey --quiet -- collective |
        sort >profiled
    grep -q 'the tool saw [1-9]' bare
    diff bare profiled
    counts_are_exact parallel
}
