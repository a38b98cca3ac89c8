#!/usr/bin/env bats
load collect

setup_file() {
    compile frames programs/frames.c programs/bare_x86_64.S
}

@test "stacks are whole through assembly without unwind data" {
    survey -- frames assembly
    assert_stack '^_start;.*;main;call_assembly;.*bare_kernel'
    assert_report survey '.rows[0] | .kind == "loop" and .function == "bare_kernel"'
}

@test "stacks are whole through a frame larger than the stack copy" {
    survey -- frames large
    assert_stack '^_start;.*;main;large_frame;below_large_frame'
}

@test "an ordinary user gets whole stacks with little lockable memory" {
    become_ordinary_user
    launch_through prlimit --memlock=65536
    survey -- frames assembly
    assert_stack '^_start;.*;main;call_assembly;.*bare_kernel'
    survey -- frames large
    assert_stack '^_start;.*;main;large_frame;below_large_frame'
}
