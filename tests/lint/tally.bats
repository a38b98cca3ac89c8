#!/usr/bin/env bats
# The counting behind tests/run and .ci/run, which must let no kind of failure through.

load ../helpers

# total_of SCRIPT [STEP]: the total for a test program, with STEP run before the tally is closed.
total_of() (
    set +e
    # shellcheck source=tests/tally.bash
    source "$SOURCE_ROOT/tests/tally.bash"
    tally_open
    tally_tap program bash -c "$1"
    ${2:-}
    tally_close
)

@test "passes, failures and skips are counted" {
    run -1 total_of 'printf "1..3\nok 1 a\nnot ok 2 b\nok 3 c # skip why\n"; exit 1'
    [ "${lines[-2]}" = "FAILED program: b" ]
    [ "${lines[-1]}" = "1 passed, 1 failed, 1 skipped" ]
}

@test "a program that stops early fails, even with status 0" {
    run -1 total_of 'echo "ok 1 a"'
    [ "${lines[-1]}" = "1 passed, 1 failed" ]
}

@test "a program that fails after its last test fails" {
    run -1 total_of 'printf "ok 1 a\n1..1\n"; exit 23'
    [ "${lines[-1]}" = "1 passed, 1 failed" ]
}

@test "a program that runs nothing fails" {
    run -1 total_of 'echo 1..0'
    [ "${lines[-1]}" = "0 passed, 1 failed" ]
}

@test "a skip fails only where skips are forbidden" {
    run -0 total_of 'printf "1..1\nok 1 a # skip why\n"'
    run -1 total_of 'printf "1..1\nok 1 a # skip why\n"' tally_skips_as_failures
    [ "${lines[-1]}" = "0 passed, 1 failed" ]
}
