#!/usr/bin/env bats
# The HTML report. Each check_*.py drives it in one session of Chromium.

load ../helpers

# Run 1 is whole, run 2 was killed, and run 3 has no MPI and hardly a sample.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile_mpi awkward programs/awkward.c -O1
    # Without debug information, the function goes by its symbol.
    compile_mpi bare programs/awkward.c -O1 -g0
    mpi_run 2 advmpi --collect survey --quiet -- awkward '</script><img src=x>' $'\xff"\'<!--\\'
    if mpi_run 2 advmpi --collect survey --quiet -- bare die; then
        return 1
    fi
    with_deadline advmpi --merge
    with_deadline advmpi --collect survey --quiet -- true
}

setup() {
    enter_scratch
    cp "$BATS_FILE_TMPDIR/advmpi.h5" .
}

in_browser() {
    DEADLINE_S=140 with_deadline "$SYSTEM_PYTHON" -B "$BATS_TEST_DIRNAME/$1"
}

@test "every view draws, and overview, loops and run agree with the JSON reports" {
    in_browser check_page.py
}

@test "--format html writes the same page to standard output" {
    advmpi --report summary --report-output report.html
    advmpi --report summary --format html | cmp - report.html
    iconv -f UTF-8 -t UTF-8 report.html >/dev/null
}

@test "options that the page cannot obey are refused, and leave no file" {
    run -2 advmpi --report survey --limit 3 --report-output report.html
    [[ $output == *"holds all rows"* ]]
    run -2 advmpi --report survey --time-range 0:1 --report-output report.html
    [[ $output == *"no --time-range"* ]]
    [ "$(ls -A)" = advmpi.h5 ]
}

@test "a page that cannot be written is an error" {
    run -1 advmpi --report summary --report-output missing/report.html
    [[ $output == *missing/report.html* ]]
    run -1 advmpi --report summary --format html --report-output /dev/full
}

@test "the command that the summary ends with writes the page" {
    mkdir out && mv advmpi.h5 out
    hint=$(advmpi --report summary --project-dir out --run 1 | tail -n 1)
    eval "${hint#More: }"
    grep -q '"report":"summary","run":1,' report.html
}
