#!/usr/bin/env bats
# Waiting, against what programs/planted.c measures in the same run.

load ../helpers

setup_file() {
    compile_mpi planted programs/planted.c
}

# finds_waiting SCENARIO STEPS LEAST-SHARE. A rank that loses its CPU in a call seems to wait, so on
# a busy machine the only sure upper bound is the time in the calls.
finds_waiting() {
    local waited total
    mpi_run 2 advmpi --collect survey --quiet -- planted "$1" "$2" >measured
    read -r waited total < <(awk '{ w += $4; t += $6 } END { print w / 2, t / 2 }' measured)
    assert_report callsites "[.rows[] | select(.setup | not).wait_s] | add |
        . > $3 * $waited and . <= 1.01 * $total"
}

@test "a light rank waits for a heavy one, and the load balance follows from it" {
    finds_waiting heavy 10 0.9
    assert_report ranks '.rows[] | .useful_s > 0.09 and .useful_s <= .span_s and
        .span_s < .elapsed_s - .mpi_setup_s'
    assert_report summary '.rows | map({(.metric): .value}) | add | .wait_fraction > 0 and
        .load_balance < 1 and
        (.load_balance * .communication_efficiency - .parallel_efficiency | fabs) < 1e-6'
}

@test "imbalance that rotates is waiting" {
    finds_waiting rotating 10 0.9
}

@test "a sender that is always late makes its receiver wait" {
    finds_waiting late-sender 10 0.9
}

@test "a late receiver of large messages makes its sender wait" {
    finds_waiting late-receiver 10 0.7
    assert_report sizes '.rows[] | select(.setup | not) |
        .from_bytes == 4194304 and .to_bytes == 8388607 and .calls == 10'
}

@test "spinning on MPI_Test and MPI_Iprobe is waiting" {
    mpi_run 2 advmpi --collect survey --quiet -- planted spin 10
    assert_report mpi '.rows[] | select(.call == "MPI_Test" or .call == "MPI_Iprobe") |
        .wait_s > 0.5 * .time_s'
}

@test "the quickest calls of a large exchange are transfer" {
    mpi_run 2 advmpi --collect survey --quiet -- planted bandwidth 20
    # No machine copies 32 MiB in less than 0.5 ms.
    assert_report mpi '.rows[] | select(.call == "MPI_Sendrecv") | .time_s - .wait_s > 20 * 0.0005'
}
