#!/usr/bin/env bats
# The views of code in the HTML report: source and assembly, top-down and compare.

load ../helpers

@test "source, assembly, top-down and compare agree with the JSON reports" {
    cp "$BATS_TEST_DIRNAME/../collect/programs/listed.c" .
    touch -d '1 minute ago' listed.c
    cc -O2 -g -o listed listed.c -lm
    cc -O1 -o bare listed.c -lm
    with_deadline advmpi --collect survey --quiet --interval 2 -- ./listed
    with_deadline advmpi --collect survey --quiet --interval 2 -- ./bare
    rm listed bare
    mkdir other && cp advmpi.h5 other
    DEADLINE_S=140 with_deadline "$SYSTEM_PYTHON" -B "$BATS_TEST_DIRNAME/check_code.py"
}
