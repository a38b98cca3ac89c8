#!/usr/bin/env bats
# However a job ends, the next report says why, and where each rank was.

load ../helpers
load recovery

setup_file() {
    compile_doomed
    compile sabotage.so programs/sabotage.c -D_GNU_SOURCE -shared -fPIC
}

# The collector and the program at one stroke, as a batch system would.
kill_rank() {
    local collector
    collector=$(started_pid)
    # shellcheck disable=SC2046
    kill -KILL "$collector" $(pgrep --parent "$collector")
}

@test "MPI_Abort, a segfault, _exit and SIGKILL keep their status, and are named with the place" {
    export OMPI_MCA_odls_base_sigkill_timeout=0
    for case in abort:9:MPI_Abort segfault:139:SIGSEGV '_exit:5:exit 5 before' sigkill:137:SIGKILL; do
        IFS=: read -r way status ending <<<"$case"
        run "-$status" mpi_run 2 advmpi -c survey -- doomed "$way" 1
        place=$(in_work 1)
        [[ $way != abort ]] || place=$(at_call 1 MPI_Abort abort)
        assert_report ranks ".run.status == \"partial\", (.rows[1].ending | startswith(\"$ending\")), $place"
    done
    [ "$(ls -A)" = $'advmpi.h5\nready.0\nready.1' ]
}

@test "a SIGKILL while the kernel counts a kill for want of memory is put down to that" {
    unshare --mount true || skip "mount namespaces are not allowed"
    echo $'pgfault 1\noom_kill 3' >vmstat
    # shellcheck disable=SC2016
    run -137 with_deadline unshare --mount sh -c 'mount --bind vmstat /proc/vmstat && exec "$@"' - \
        advmpi -c survey -- sh -c 'until [ -s advmpi-*.pending/*.journal ]; do :; done
            sed s/3/4/ vmstat >more; cat more 1<>vmstat; kill -KILL $$'
    assert_report runs '.rows[] | .ending == "SIGKILL (probably out of memory)"'
}

@test "the summary of a cancelled deadlock groups the ranks by their calls" {
    start_ranks 3 advmpi -c survey -- doomed recv 1
    eventually assert_report ranks "$(at_call 0 MPI_Barrier barrier), $(at_call 1 MPI_Recv recv),
        $(at_call 2 MPI_Barrier barrier), .rows[].last_call_s > 0.3"
    kill "$(started_pid)"
    ends_with 1
    advmpi --report summary | tee summary
    (($(wc -l <summary) <= 24 && $(wc -L <summary) <= 80))
    grep -A2 '^Last seen in' summary | tail -n 2 >block
    head -n 1 block | grep -E "^  MPI_Recv in hang at doomed.c:$(line_of recv) +1 +[0-9]"
    tail -n 1 block | grep -E "^  MPI_Barrier in main at doomed.c:$(line_of barrier) +0,2 +[0-9]"
    advmpi --report ranks | grep -E "^ *1 .* MPI_Recv in hang"
}

@test "a rank that is killed while it polls, or in a loop, is shown there" {
    start advmpi -c survey -- doomed poll
    eventually assert_report ranks "$(at_call 0 MPI_Iprobe poll), .rows[].last_call_s > 0.5"
    kill_rank
    ends_with 137
    assert_report ranks '.rows[] | .ending == "killed", .last_call == "MPI_Iprobe", .last_age_s >= 0.5'
    start advmpi -c survey -- doomed loop
    eventually assert_report ranks ".run.id == 2, .rows[].compute_s > 0.3, $(in_work 0)"
    kill_rank
    ends_with 137
    assert_report ranks ".rows[].ending == \"killed\", $(in_work 0)"
}

@test "a signal that warns of the end is journalled, although the program ignores it" {
    for signal in TERM INT XCPU; do
        start advmpi -c survey -r $signal -- sh -c "trap '' $signal; : >$signal.ready; exec sleep 60"
        eventually test -e $signal.ready
        kill -$signal "$(started_pid)"
        eventually grep -r SIG$signal $signal
        kill_rank
        ends_with 137
        assert_report runs ".rows[].ending == \"killed after SIG$signal\"" -r $signal
    done
}

@test "MPI_Finalize from atexit gives a complete run, which has no last position" {
    run -0 mpi_run 2 advmpi -c survey -- doomed atexit
    assert_report ranks '.run.status == "complete", .run.writer == "parallel", .rows[].last_kind == null'
    assert_report mpi '.rows[] | select(.call == "MPI_Finalize") | .calls == 2'
    [[ $output != *"Last seen"* ]]
}

@test "a collector that crashes or runs out of memory leaves the job, and the profile so far" {
    for way in pointer abort stack memory; do
        mkdir $way && cd $way
        start_ranks 2 env DOOMED_WAITS=1 SABOTAGE=$way LD_PRELOAD="$PROGRAMS/sabotage.so" \
            advmpi -c survey -- sh -c 'doomed well && sleep 0.1'
        eventually assert_report mpi '.rows[] | select(.call == "MPI_Allreduce") | .calls == 2'
        touch sabotage
        eventually grep 'collector of rank . failed' err
        touch go
        ends_with 0
        [ "$(cat out)" = "done" ]
        assert_report mpi '.run.status == "partial", (.run.ending | contains("collector failed")),
            (.rows[] | select(.call == "MPI_Allreduce") | .calls == 2)'
        cd ..
    done
}
