#!/usr/bin/env bats
# Binaries and names that make profilers give an empty or a wrong answer.
load harm

setup_file() {
    compile_mpi pie programs/summer.c programs/brief.c -fPIE -pie
}

# one_row_across_ranks MODULE PROGRAM...
one_row_across_ranks() {
    mpi_run 2 advmpi --collect survey --interval 2 -- "${@:2}" </dev/null
    assert_report survey "[.rows[] | select(.kind == \"loop\" and .function == \"work\")
        | [.module, .line, .self_min_s > 0.04]] == [[\"$1\", $(line_of brief.c hot), true]],
        (.run.notes | tostring | contains(\"line information\") | not)"
}

@test "a loop is one row across ranks in PIE, non-PIE, lld-linked and dlopened code" {
    compile_mpi fixed programs/summer.c programs/brief.c -fno-PIE -no-pie
    compile_mpi by-lld programs/summer.c programs/brief.c -fuse-ld=lld
    compile libbrief.so programs/brief.c -shared -fPIC -fuse-ld=lld
    for program in pie fixed by-lld; do
        one_row_across_ranks "$program" "$program"
    done
    one_row_across_ranks libbrief.so pie "$PROGRAMS/libbrief.so"
}

@test "a library that is never called is opened by the loader alone" {
    compile libidle.so programs/brief.c -shared -fPIC -nostartfiles -Dwork=idle
    truncate --size=4G "$PROGRAMS/libidle.so"
    compile linked programs/guest.c -pthread -Wl,--no-as-needed "$PROGRAMS/libidle.so"
    launch_through "$SYSTEM_PYTHON" "$BATS_TEST_DIRNAME/programs/openings.py" "$PROGRAMS/libidle.so"
    unharmed is_sampled linked work
    did 'opened 1 times' 'status 0'
}

@test "hot code without line information gets one note" {
    compile_mpi lineless programs/summer.c programs/brief.c -g0
    mpi_run 2 advmpi --collect survey --interval 2 -- lineless </dev/null 2>summary
    assert_report runs '.rows[0].notes | tostring | [scan("\\w+ has no line information")]
        == ["lineless has no line information"]'
    grep 'lineless has no line information' summary
}

@test "odd names, paths and arguments stay text in every format, under a decimal comma" {
    local odd=$'=cmd|\' a,"b";<\e[31m\t\r\n\xff\xc3' format name
    mkdir -p "$odd</script>" locales
    cp "$BATS_TEST_DIRNAME/programs/odd.c" "$odd</script>/$odd.c"
    compile work.o programs/odd.c -c -g0 -DWORK
    compile odd "$PWD/$odd</script>/$odd.c" "$PROGRAMS/work.o" -Iprograms
    cp "$PROGRAMS/odd" "$odd</script>/$odd"
    localedef -i de_DE -f ISO-8859-1 locales/comma
    local comma=(env "LOCPATH=$PWD/locales" LC_ALL=comma)
    [ "$("${comma[@]}" printf %.1f 1)" = 1,0 ]
    "${comma[@]}" advmpi --collect survey --interval 2.5 --project-dir "./$odd" -- \
        "./$odd</script>/$odd" "$odd" '</script>' 2>collect.text
    for name in runs summary survey top-down ranks threads; do
        for format in text csv json; do
            "${comma[@]}" advmpi --report "$name" --format "$format" --project-dir "./$odd" \
                >"$name.$format"
        done
    done
    "${comma[@]}" advmpi --report top-down --format folded --project-dir "./$odd" >stacks.folded
    "$SYSTEM_PYTHON" "$BATS_TEST_DIRNAME/programs/stays_text.py"
}
