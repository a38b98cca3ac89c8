#!/usr/bin/env bats
# Profiling some ranks under mpirun.
# shellcheck disable=SC2016

load ../helpers

setup_file() {
    compile_mpi wildcard programs/wildcard.c
    cp "$PROGRAMS/wildcard" "$PROGRAMS/other"
}

assert_intact() {
    sort got | diff - <(printf 'rank %d got %d with tag 7\n' 0 100 1 101 2 102 3 103)
}

@test "advmpi in one part of an mpirun line gives 1 of 4 ranks" {
    mpi_run 1 advmpi --collect survey -- wildcard : -n 3 wildcard >got 2>log
    assert_intact
    grep -q '1 of 4 ranks' log
    assert_report ranks '[.rows[].rank] == [0], .run.writer == "parallel"'
}

@test "a subset without rank 0 writes in parallel past a wildcard receive" {
    mpi_run 4 advmpi --collect survey --ranks 1,last -- wildcard >got
    assert_intact
    assert_report runs '.rows[] | .profiled_ranks == "1,3", .writer == "parallel", .status == "complete"'
}

@test "the programs of a multi-prog file are one run under mpirun, with rows for each" {
    printf '0 wildcard\n* other\n' >tasks
    mpi_run 4 advmpi --collect survey --multi-prog tasks >got
    assert_intact
    assert_report runs '[.rows[].profiled_ranks] == ["0-3"]'
    assert_report mpi '[.rows[] | select(.call == "MPI_Send") | [(.program | sub(".*/"; "")), .calls]]
        | sort == [["other", 3], ["wildcard", 1]]'
}

@test "per-node and node: follow mpirun's placement" {
    mpi_run 3 advmpi --collect survey --ranks per-node -- true
    mpi_run 3 advmpi --collect survey --ranks "node:$(uname -n)" -- true
    assert_report runs '[.rows[].profiled_ranks] | sort == ["0", "0-2"]'
}

@test "an unselected rank keeps its process, environment, signals and descriptors" {
    look='echo $PPID; env | grep -v ^_=; grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd'
    export PMI_RANK=1 PMI_SIZE=2
    start=(env --ignore-signal=USR1 --block-signal=USR2)
    "${start[@]}" sh -c "$look" >bare 7</dev/null
    "${start[@]}" advmpi --collect survey --mpi-rank 0 -r project -- sh -c "$look" >unselected 7</dev/null
    diff bare unselected
    [ ! -e project ]
}

@test "a list that is out of range ends the launch" {
    run -2 mpi_run 2 advmpi --collect survey --ranks 0,2 -- wildcard
    [[ $output == *"advmpi: --ranks: '2' is out of range: the job's last rank is 1"* ]]
}
