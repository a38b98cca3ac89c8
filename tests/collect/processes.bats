#!/usr/bin/env bats
load collect

setup_file() {
    compile phases programs/phases.c
    compile nest programs/nest.c
}

@test "both ends of a pipeline in a wrapper script are sampled" {
    survey -- sh -c 'phases compute 0.3 | nest'
    assert_function compute '.module == "phases" and .total_s > 0.15'
    assert_function sweep '.module == "nest" and .total_s > 0.15'
    assert_report threads '[.rows[].name] | sort == ["nest", "phases", "sh"]'
}

@test "a chain of execs is one thread, named for the last program" {
    become_ordinary_user
    survey -- env A=1 sh -c 'exec nice phases compute 0.3'
    assert_stack '^_start;.*;main;.*compute'
    assert_report threads '[.rows[].name] == ["phases"]'
}

@test "an unloaded library keeps its names when another takes its addresses" {
    compile host programs/host.c -ldl
    compile libone.so programs/plugin.c -shared -fPIC -DWORK=work_one
    compile libtwo.so programs/plugin.c -shared -fPIC -DWORK=work_two
    survey -- host "$PROGRAMS/libone.so" work_one "$PROGRAMS/libtwo.so" work_two
    assert_function work_one '.module == "libone.so" and .total_s > 0.12'
    assert_function work_two '.module == "libtwo.so" and .total_s > 0.12'
    assert_stack ';main;.*work_(one|two)'
}

@test "a static program has whole stacks" {
    compile static programs/phases.c -static
    become_ordinary_user
    survey -- static compute 0.3
    assert_stack '^_start;.*;main;.*compute'
}
