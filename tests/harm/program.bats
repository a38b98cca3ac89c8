#!/usr/bin/env bats
# What a program does to itself. $STRESS_RUNS repeats the first test.
load harm

setup_file() {
    compile guest programs/guest.c -pthread
}

setup() {
    enter_scratch
    with_options --interval 1
}

work_is_sampled() {
    assert_report survey '.run.status == "complete",
        any(.rows[]; .kind == "function" and .function == "work" and .total_s > 0.07)'
}

work_is_sampled_or_missed_aloud() {
    assert_report survey '.run.status == "complete", (any(.rows[]; .function == "work" and
        .total_s > 0.07) or (.run.notes | tostring | test("not sampled|no samples"; "i")))'
}

library_keeps_its_names() {
    assert_report survey '.run.status == "complete",
        any(.rows[]; .function == "work" and .module == "libbrief.so")'
}

@test "threads that load, throw, trace and allocate finish, and the unloaded library has names" {
    compile stress programs/stress.cpp -pthread
    compile libbrief.so programs/brief.c -shared -fPIC
    for _ in $(seq "${STRESS_RUNS:-2}"); do
        unharmed library_keeps_its_names stress "$PROGRAMS/libbrief.so"
        did '0 failures, unloaded' 'status 0'
    done
}

threads_are_listed() {
    work_is_sampled
    assert_function work_elsewhere '.total_s > 0.07'
    # On a busy machine the kernel drops records, and then says so.
    assert_report threads '(.rows | length) == 5002 or .run.samples_lost > 0'
}

@test "5,000 short threads allocate under tcmalloc with 256 descriptors" {
    launch_through prlimit --nofile=256 env LD_PRELOAD=libtcmalloc_minimal.so.4
    unharmed threads_are_listed guest threads
    did '5000 threads, 0 descriptors leaked' 'status 0'
}

@test "poll, select, epoll_wait and nanosleep are not interrupted" {
    unharmed work_is_sampled guest waits
    did '0 interrupted' 'status 0'
}

@test "a thread that fills the smallest stack is sampled" {
    unharmed work_is_sampled guest small_stack
    did 'status 0'
}

@test "a handler on a small alternate stack runs" {
    unharmed work_is_sampled guest alternate_stack
    did 'status 0'
}

stack_is_marked_as_cut() {
    assert_stack '^\\[incomplete stack\\];.*descend;.*work' >/dev/null
    assert_report runs '.rows[0].stacks_complete < 0.5'
}

@test "recursion 100,000 deep is sampled, and its stack is marked as cut" {
    unharmed stack_is_marked_as_cut guest recursion
    did 'status 0'
}

leaves_are_credited() {
    assert_report survey '[.rows[] | select(.kind == "loop" and .self_s > 0.01) | .function] | sort
        == ["circular_data", "no_data", "wild_data"]'
}

@test "assembly with no unwind data, or wrong data, is credited" {
    compile lying programs/lying_x86_64.S
    unharmed leaves_are_credited lying
    did 'status 0'
}

@test "a program's own SIGPROF comes only from its own timer" {
    unharmed work_is_sampled guest own_sigprof
    did '0 ticks before the timer' '1 after it' 'status 0'
}

gprof_has_samples_too() {
    work_is_sampled
    gprof --brief --flat-profile "$PROGRAMS/gprofiled" | awk '$NF == "work" && $3 > 0' | grep work
    [ gmon.out -nt bare ]
    rm gmon.out
}

@test "a program built with -pg writes its own profile" {
    compile gprofiled programs/guest.c -pthread -pg
    unharmed gprof_has_samples_too gprofiled work
    did 'status 0'
}

@test "a program may reset every signal handler" {
    unharmed work_is_sampled_or_missed_aloud guest reset_handlers
    did 'status 0'
}

@test "a program may close and reuse every descriptor" {
    unharmed work_is_sampled guest close_descriptors
    did '0 stray bytes' 'status 0'
}

@test "a program may exec with an empty environment" {
    unharmed work_is_sampled_or_missed_aloud guest empty_environment
    did 'status 0'
}

@test "fork, system and popen work in a large process, and wait finds only its children" {
    unharmed work_is_sampled guest children
    did '20 children, then ECHILD' 'system gave 4' popen 'status 0'
}

@test "a program built with AddressSanitizer runs, with its own options" {
    compile sanitized programs/guest.c -pthread -fsanitize=address
    launch_through env ASAN_OPTIONS=detect_leaks=0
    unharmed work_is_sampled sanitized waits
    did '0 interrupted' 'status 0'
}

@test "a program walks its stack with libunwind" {
    compile unwinder programs/unwinder.c -lunwind
    unharmed is_sampled unwinder
    did '4 frames' 'status 0'
}
