#!/usr/bin/env bats
# --events, with the kernel's software events, which need no PMU.

load collect

setup_file() {
    compile faults programs/faults.c -pthread
}

FAULTS='.rows[] | select(.event == "page-faults")'

check_page_faults() {
    assert_report counters "$FAULTS | .exact, .count >= 40000, .count < 42000"
    assert_report events "[$FAULTS | select(.kind == \"loop\")][:2] | .[].exact == false,
        .[0].function == \"touch_many\", (.[0].count - 30000 | fabs < 3000),
        .[1].function == \"touch_few\", (.[1].count - 10000 | fabs < 3000)"
}

@test "events are counted for the rank, and split over its loops" {
    survey --events page-faults,context-switches,task-clock -- faults
    check_page_faults
    assert_report counters "(.rows[2].count / 1e9) / $(report ranks '.rows[0].cpu_s') - 1 | fabs < 0.2"
    may_sample_kernel || return 0
    assert_report counters '.rows[1].count >= 150'
    assert_report events '[.rows[] | select(.event == "context-switches" and .module == "libc.so.6")
        .count] | add > 100'
}

@test "an ordinary user gets the events of user code" {
    become_ordinary_user
    survey --events page-faults,context-switches -- faults
    check_page_faults
    may_sample_kernel || assert_report counters '.rows[1] | .count == null, (.reason | test("kernel"))'
}

@test "events during a pause are left out" {
    mkfifo go reached
    survey --start-paused --events page-faults -- faults ready <>go >reached 3>&- &
    read -r <reached
    with_deadline advmpi --command resume
    echo >go
    wait $!
    assert_report counters "$FAULTS | .count >= 10000, .count < 12000"
    assert_report events '.rows[0].function == "touch_few", all(.rows[]; .function != "touch_many")'
}

@test "an event that cannot be had is null with the reason, and the program runs" {
    run -7 survey --sampler timer --events page-faults -- sh -c 'exit 7'
    assert_report counters '.rows[] | .count == null, (.reason | test("perf sampler"))'
    survey --events emulation-faults,cycles -- true
    assert_report events '.rows[] | select(.event == "emulation-faults") | .count == null,
        (.reason | test("never fired"))'
    assert_report counters '.rows[1] | .count > 0 or (.count == null and .reason != null)'
    assert_report runs '.rows[-1].notes | any(test("emulation-faults has no count"))'
}

@test "an unknown event is refused before the program starts" {
    run -2 survey --events cycles,page-fualts -- touch ran
    [[ ${#lines[@]} == 1 && $output == *"'page-fualts'"*"did you mean 'page-faults'"* ]]
    run -2 survey --events cycles,, -- touch ran
    [ ! -e ran ]
}

@test "libpfm4 encodes the events of another CPU, which are not counted on this one" {
    export LIBPFM_ENCODE_INACTIVE=1
    run -2 survey --events skx::FP_ARITH:SCALAR_DOUBEL -- true
    [[ $output != *"without libpfm4"* ]] || skip "built without libpfm4"
    [[ $output == *"did you mean 'skx::FP_ARITH:SCALAR_DOUBLE'"* ]]
    run -0 survey --verbose --events \
        skx::FP_ARITH:SCALAR_DOUBLE,knl::UOPS_RETIRED:ALL,PERF_COUNT_SW_PAGE_FAULTS:u -- faults
    [[ $output == *"SCALAR_DOUBLE has type 4 and config 0x1c7"* ]]
    assert_report counters '(.rows[1] | .count == null, (.reason | test("belongs to knl"))),
        (.rows[2] | .user_only, .count >= 40000)'
}
