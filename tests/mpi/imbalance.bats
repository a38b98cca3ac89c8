#!/usr/bin/env bats
# Imbalance, the timeline and --time-range on real jobs. On a busy machine ranks also lose their
# CPUs, and that may come first: so these tests look for the planted cause among the rows.

load ../helpers

setup_file() {
    compile_mpi planted programs/planted.c
    export HEAVY=$BATS_FILE_TMPDIR/heavy
    mpi_run 2 advmpi --collect survey --quiet -r "$HEAVY" -- planted heavy 30 >/dev/null
}

@test "a heavy rank is named, with its loop and the call that waits for it" {
    assert_report imbalance 'any(.rows[]; .function == "work" and .kind == "loop" and
        .cause == "work" and .slow_ranks == "0" and (.waits_at | startswith("MPI_Allreduce in ")))' \
        -r "$HEAVY"
}

@test "the timeline adds up to the times of each rank" {
    local sums
    sums=$(advmpi --report timeline --format json -r "$HEAVY" | jq -c '.rows | group_by(.rank) |
        map({mpi: (map(.mpi_s) | add), compute: (map(.compute_s) | add)})')
    assert_report ranks ".rows[] | ${sums}[.rank] as \$sum |
        (\$sum.mpi - .mpi_s | fabs) < 0.01 * .elapsed_s and
        (\$sum.compute - .compute_s | fabs) < 0.05 * .elapsed_s" -r "$HEAVY"
}

@test "two time ranges that meet share out the calls, and say what they cover" {
    local before
    before=$(advmpi --report survey --format json --time-range :700ms -r "$HEAVY" |
        jq '[.rows[] | select(.function == "work").self_s] | add // 0')
    assert_report survey ".run.range_start_s > 0 and all(.rows[]; .total_s == null) and
        (([.rows[] | select(.function == \"work\").self_s] | add) + $before - 0.75 | fabs) < 0.2" \
        --time-range 0.7: -r "$HEAVY"
    assert_report mpi '.rows[] | select(.call == "MPI_Allreduce") |
        .calls == 60 and .bytes_sent == null' --time-range : -r "$HEAVY"
    run -0 advmpi --report summary --time-range 0.7: -r "$HEAVY"
    [[ $output == *"Only the time from "*" s to "* ]]
}

@test "a time range that cannot be answered is refused with the reason" {
    run -2 advmpi --report top-down --time-range 0:1 -r "$HEAVY"
    [[ $output == *"top-down report cannot take --time-range: time slices hold only"* ]]
    run -2 advmpi --report survey --time-range 2:1 -r "$HEAVY"
    [[ $output == *"does not end after it starts"* ]]
    run -2 advmpi --report survey --time-range 2 -r "$HEAVY"
    [[ $output == *"is not a range"* ]]
    run -1 advmpi --report survey --time-range 100m: -r "$HEAVY"
    [[ $output == *"starts after the run's last slice"* ]]
}

@test "ranks that are held to one CPU are queued, and no other process is blamed" {
    local cpu
    [ -r /proc/self/schedstat ] || skip "this kernel does not report run-queue time"
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    mpi_run 2 taskset -c "$cpu" advmpi --collect survey --quiet -- planted healthy 4 >/dev/null
    assert_report ranks '.rows[] | .queued_s > 0.2 and .queued_s < .elapsed_s'
    assert_report imbalance 'all(.rows[]; .cause != "cpu lost")'
}

@test "a pause is in no slice of the timeline, and time asleep is" {
    advmpi --collect survey --quiet --resume-after 400ms -- python3 -c 'import time; time.sleep(1.2)'
    assert_report timeline '.rows | .[0].end_s > 0.39 and any(.top_id != null)'
    assert_report ranks '.rows[0].elapsed_s < 0.001' --time-range :0.2
}
