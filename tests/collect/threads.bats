#!/usr/bin/env bats
load collect

setup_file() {
    compile threads programs/threads.c -pthread
    compile phases programs/phases.c
}

# Sets CPUS to two that we may use.
need_two_cpus() {
    read -ra CPUS < <(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0))[:2])')
    ((${#CPUS[@]} == 2)) || skip "there is only one CPU"
}

check_named_threads() {
    survey -- threads named
    assert_report threads '[.rows[].name] | sort == ["heavy", "light", "threads"]'
    assert_report threads '.rows[] | select(.name == "light") | .cpu_s > 0.12 and .cpu_s < 0.35'
    assert_report threads '.rows[] | select(.name == "heavy") | .cpu_s > 0.4 and .cpu_s < 0.9'
    assert_function light '.total_s > 0.07'
    assert_function heavy '.total_s > 0.25'
}

check_short_threads() {
    survey -- threads nested
    assert_report threads '[.rows[].name | select(startswith("short"))] | unique | length == 200'
    assert_report threads '.rows | length == 201'
    assert_report threads '.rows[] | select(.name != "threads") | .cpu_s > 0.001'
    assert_report ranks '.rows[].cpu_s > 0.35'
    assert_report threads "([.rows[].cpu_s] | add) < 1.2 * $(report ranks '.rows[0].cpu_s')"
}

check_moved_thread() {
    launch_through taskset -c "${CPUS[0]}"
    survey -- threads moved "${CPUS[1]}"
    assert_function moved '.total_s > 0.3'
    assert_report threads '.rows[] | select(.name == "moved") | .cpu_s > 0.5'
}

@test "every thread is sampled, and listed with its name and CPU time" {
    check_named_threads
}

@test "an ordinary user gets every thread too" {
    become_ordinary_user
    check_named_threads
}

@test "200 short nested threads are all listed with their CPU time" {
    check_short_threads
}

@test "an ordinary user gets 200 short nested threads that share one CPU" {
    need_two_cpus
    become_ordinary_user
    launch_through taskset -c "${CPUS[0]}"
    check_short_threads
}

@test "a thread that leaves a one-CPU mask is followed" {
    need_two_cpus
    check_moved_thread
}

@test "a thread that leaves its mask is followed when little memory may be locked" {
    need_two_cpus
    become_ordinary_user
    launch_through prlimit --memlock=65536
    check_moved_thread
}

@test "a program that a wrapper starts on another CPU has its own name and whole stacks" {
    need_two_cpus
    launch_through taskset -c "${CPUS[0]}"
    survey -- taskset -c "${CPUS[1]}" phases compute 0.6
    assert_report threads '[.rows[].name] == ["phases"]'
    assert_stack ';main;.*compute'
}
