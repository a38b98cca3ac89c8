#!/usr/bin/env bats
load collect

setup_file() {
    compile nest programs/nest.c
    compile stripped programs/nest.c -s
}

# loop_field COMMENT COLUMN: of the loop at that line of nest.c.
loop_field() {
    report survey ".rows[] | select(.kind == \"loop\" and .module == \"nest\") |
        select(.line == $(line_of nest.c "$1")) | .$2"
}

@test "C++ names are demangled" {
    compile solver programs/solver.cpp
    survey -- solver
    assert_function 'physics::Solver<double>::relax' '.total_s > 0.15'
}

@test "Fortran procedures have the names of their source" {
    compile ocean programs/ocean.f90 -fno-inline
    survey -- ocean
    assert_function time_step '.total_s > 0.15'
    assert_report survey ".rows[0] | [.kind, .function, .line] ==
        [\"loop\", \"ocean::advect\", $(line_of ocean.f90 hot)]"
}

@test "a loop of an inlined function nests in its caller's loop, each at its line" {
    survey -- nest
    assert_report survey ".rows[0] | [.kind, .function, .line] ==
        [\"loop\", \"row_sum\", $(line_of nest.c inner)] and (.file | endswith(\"nest.c\"))"
    assert_stack ";loop in sweep at nest.c:$(line_of nest.c middle);row_sum;loop in row_sum"
    assert_function row_sum ".id == $(report survey '.rows[0].parent_id')"
    assert_function sweep ".id == $(loop_field outer parent_id)"
    [ "$(loop_field middle parent_id)" -eq "$(loop_field outer id)" ]
}

@test "ids stay the same across runs" {
    local filter='[.rows[] | select(.module == "nest" and .total_s > 0.1) | [.id, .function, .line]]'
    local first
    survey -- nest
    first=$(report survey "$filter | sort")
    survey -- stripped
    survey -- nest
    [[ $first == *row_sum* ]]
    [ "$(report survey "$filter | sort")" = "$first" ]
}

@test "a stripped program still has nested loops, main and _start" {
    survey -- stripped
    assert_report survey '.rows[0] | .kind == "loop" and .line == null and .parent_id != null'
    assert_stack '^_start;.*;main;.*func@0x[^;]*;loop at [^;]*;loop at '
}

@test "main is found in stripped programs at fixed addresses" {
    compile fixed programs/nest.c -s -no-pie
    compile static programs/nest.c -s -static
    survey -- fixed
    assert_stack '^_start;.*;main;'
    survey -- static
    assert_stack '^_start;.*;main;'
}

@test "text names the module of a function that has no name" {
    run -0 survey -- stripped
    [[ $output =~ func@0x[0-9a-f]+\+0x[0-9a-f]+\ \(stripped\) ]]
    for name in survey top-down; do
        advmpi --report "$name" | grep func@ >nameless
        run -1 grep -v stripped nameless
    done
}
