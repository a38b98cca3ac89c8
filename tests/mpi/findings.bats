#!/usr/bin/env bats
# In a job with one planted cause, the first finding is that cause.
# bats file_tags=only:openmpi

load ../helpers

setup_file() {
    compile_mpi planted programs/planted.c
}

setup() {
    enter_scratch
    mapfile -t CPUS < <("$SYSTEM_PYTHON" -c 'import os; print(*sorted(os.sched_getaffinity(0)), sep="\n")')
    ((${#CPUS[@]} > 1)) || skip "two ranks need a CPU each"
    CPUS=("${CPUS[0]}" "${CPUS[-1]}")
}

teardown() {
    [[ -z ${HOG:-} ]] || kill "$HOG"
}

# Ranks spin while they wait, as they do on CPUs of their own.
collect() {
    local rank=(advmpi --collect survey -- planted "$@")
    rm -f advmpi.h5
    OMPI_MCA_mpi_yield_when_idle=0 mpi_run 1 --bind-to none \
        taskset -c "${CPUS[0]}" "${rank[@]}" : -n 1 --bind-to none \
        taskset -c "${CPUS[1]}" "${rank[@]}" >/dev/null 2>screen
}

# disturbed RANK...: did one of them lack a CPU for more than a twentieth of the run?
disturbed() {
    local IFS=,
    [[ $(report ranks "[.rows[$*] | .queued_s > .elapsed_s / 20] | any") == true ]]
}

# first_finding_is SCENARIO FILTER. Ranks that really lost their CPU rightly say so. Only a run
# whose own figures show that is taken again, and the last try looks past what that causes:
# the lost CPU itself and, as ranks lose it by turns, imbalance that moves.
first_finding_is() {
    local noise='"lost-cpu", "moving-imbalance"'
    [[ $1 != rotating ]] || noise='"lost-cpu"'
    for _ in 1 2 3; do
        collect "$1"
        assert_report advice ".rows[0] | $2" && return
        disturbed 0 1 || return 1
    done
    assert_report advice "[.rows[] | select(.rule | IN($noise) | not)][0] | $2"
}

@test "one heavy rank is found, and the summary says so first" {
    first_finding_is heavy '.rule == "imbalance", .kind == "loop", .function == "work",
        (.text | startswith("Rank 0 ")), .gain_s > 0.2'
    grep -qF "$(report advice '.rows[0].verdict[:60]')" screen
    grep -q '^Time   compute .* MPI wait .* MPI transfer' screen
    grep -Eq '[0-9]\. Rebalance: rank 0 ' screen
}

@test "imbalance that rotates is found, though the totals are even" {
    first_finding_is rotating '.rule == "moving-imbalance", .function == "work"'
}

@test "a late sender is blamed for its receiver's wait" {
    first_finding_is late-sender '.rule == "imbalance", (.text | test("^Rank 0 .* MPI_Recv"))'
}

@test "a late receiver is blamed for its sender's wait" {
    first_finding_is late-receiver '.rule == "imbalance", (.text | test("^Rank 1 .* MPI_Send"))'
}

@test "a rank that polls is waiting for the late one" {
    first_finding_is spin '.rule == "imbalance", (.text | test("^Rank 0 .* MPI_(Test|Iprobe)"))'
}

@test "a serial phase on rank 0 is found" {
    first_finding_is serial '.rule == "serial-phase", .function == "serial_work"'
}

@test "an exchange of large messages is bound by bandwidth" {
    first_finding_is bandwidth '.rule == "bandwidth", (.text | test("MPI_Sendrecv.* 32.0 MiB"))'
}

@test "a healthy job is told so" {
    for _ in 1 2 3; do
        collect healthy
        assert_report advice '.rows[0].rule == "healthy"' && return
        disturbed 0 1 || return 1
    done
    # A job that keeps losing its CPU is not healthy, but its code must get no blame.
    assert_report advice '.rows[0].rule == "lost-cpu"'
}

@test "a rank whose core is stolen is named, and its code is not blamed" {
    timeout 120 taskset -c "${CPUS[1]}" sh -c 'while :; do :; done' 2>/dev/null 3>&- &
    HOG=$!
    for _ in 1 2 3; do
        collect healthy 6
        assert_report advice '.rows[0] | .rule == "lost-cpu", (.text | startswith("Rank 1 "))' && return
        disturbed 0 || return 1
    done
    assert_report advice '.rows[0].rule == "lost-cpu"'
}
