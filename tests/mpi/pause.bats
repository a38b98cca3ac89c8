#!/usr/bin/env bats
# Collecting only a part of a run.

load ../helpers

setup_file() {
    compile_mpi phases programs/phases.c -fno-ipa-icf
}

functions_seen() {
    report survey '[.rows[] | select(.module == "phases" and .total_s > 0.05).function] |
        unique - ["_start", "main", "exchange"] | join(" ")'
}

@test "MPI_Pcontrol leaves out samples, calls, traffic and time" {
    mpi_run 2 advmpi --collect survey -- phases
    [ "$(functions_seen)" = "first last" ]
    assert_report mpi '.rows[] | select(.call == "MPI_Sendrecv_replace") | .calls == 202'
    assert_report traffic '.rows[] | .messages == 101 and .bytes == 404'
    assert_report runs '.run | .status == "complete" and (.notes[0] | test("off for"))'
    # Each phase takes 0.2 s of CPU time, and the one in the middle is in no total.
    for table in threads ranks; do
        in_mpi=$(report survey '[.rows[] | select(.kind == "mpi").self_max_s] | add')
        assert_report $table "[.rows[].cpu_s] | max | . > 0.39 and . < 0.58 + $in_mpi"
    done
}

@test "--start-paused waits for MPI_Pcontrol, also with --no-auto-finalize" {
    mpi_run 2 advmpi --collect survey --start-paused --no-auto-finalize -- phases
    [ "$(functions_seen)" = last ]
    [ "$(report mpi '[.rows[] | "\(.call) \(.calls)"] | sort | join(",")')" = \
        "MPI_Finalize 2,MPI_Sendrecv_replace 200" ]
}

@test "a collection that is never resumed says so" {
    advmpi --collect survey --start-paused -- sh -c 'seq 5000000 >/dev/null'
    assert_report runs '.run | .samples == 0 and .elapsed_s == 0 and
        (.notes | length == 1 and (.[0] | test("not resumed")))'
}

@test "--duration and --stop-after stop the collection and not the program" {
    for option in "--duration 0.2" "--stop-after 200ms" "--resume-after 100 --duration 0.2"; do
        # The program goes on until it sees the stop, so no time limit is involved.
        # shellcheck disable=SC2086
        run -5 with_deadline advmpi --collect survey $option -- sh -c \
            'until advmpi --command status | grep -q stopped; do :; done; seq 9000000 >/dev/null; exit 5'
        assert_report runs '.run | .elapsed_s >= 0.199 and .ending == "exit 5"'
        assert_report survey '[.rows[] | select(.module == "seq")] == []'
    done
}

@test "--resume-after takes a whole number as milliseconds and a decimal as seconds" {
    with_deadline advmpi --collect survey --resume-after 50 -- sh -c \
        'until advmpi --command status | grep -q collecting; do :; done'
    assert_report runs '.run.elapsed_s > 0'
    advmpi --collect survey --resume-after 50.0 -- sleep 0.1
    assert_report runs '.run.elapsed_s == 0'
}

@test "MPI_Pcontrol in an inner loop is ignored before it harms the job" {
    mpi_run 1 advmpi --collect survey -- phases 100000000
    assert_report runs '.run.notes | any(test("MPI_Pcontrol was called so often"))'
}
