#!/usr/bin/env bats
# Collecting into a project and reading from it, as a user does.

load ../helpers

collect() {
    with_deadline advmpi --collect survey "$@"
}

# refused STATUS PATTERN ADVMPI-ARGUMENT...: one line on standard error, and nothing else.
# shellcheck disable=SC2154
refused() {
    run "-$1" --separate-stderr with_deadline advmpi "${@:3}"
    echo "$stderr"
    [[ -z $output && ${#stderr_lines[@]} == 1 && $stderr == advmpi:*$2* ]]
}

@test "a program without MPI keeps its output and status, and leaves one file" {
    run -7 --separate-stderr collect -- sh -c 'echo out; exit 7'
    [ "$output" = out ]
    [[ $stderr == *"Saved advmpi.h5"* ]]
    [ "$(ls -A)" = advmpi.h5 ]
    assert_report runs '.rows[] | .status == "complete" and .ending == "exit 7" and .world_size == 1'
}

@test "a program's signal ends the collection too" {
    # shellcheck disable=SC2016
    run -0 "$SYSTEM_PYTHON" -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
        advmpi --collect survey --quiet -- sh -c 'kill -USR2 $$'
    [ "$output" = -12 ]
    assert_report runs '.rows[] | .status == "partial" and .ending == "SIGUSR2"'
}

@test "several runs live in one project, and reports default to the newest" {
    collect -r "a b/c" -- echo first
    collect -r "a b/c" -- echo "it's second"
    [ "$(report summary .run.command -r "a b/c")" = "echo 'it'\\''s second'" ]
    [ "$(report summary .run.command -r "a b/c" --run 1)" = "echo first" ]
    mv "a b/c/advmpi.h5" copy
    [ "$(report runs '[.rows[].id]' -r copy)" = "[1,2]" ]
    refused 1 "no run 3" --report survey -r copy --run 3
    refused 2 "not 'x'" --report survey -r copy --run x
}

@test "journals wait for --merge, which can be repeated" {
    run -0 collect --no-auto-finalize -- true
    [ -z "$output" ]
    [ ! -e advmpi.h5 ]
    advmpi --merge
    advmpi --merge
    [ "$(ls -A)" = advmpi.h5 ]
    assert_report runs '.rows | length == 1 and .[0].writer == "serial"'
}

@test "a merge that was stopped before it deleted the journals adds no second run" {
    collect --no-auto-finalize -r p -- true
    cp -a p saved
    advmpi --merge -r p
    cp -a saved/. p
    assert_report runs '.rows | length == 1' -r p
    [ "$(ls -A p)" = advmpi.h5 ]
}

@test "a task that comes late extends its run, and one that collects again starts another" {
    export PMIX_NAMESPACE=7 OMPI_COMM_WORLD_SIZE=3
    for rank in 2 0 0 1; do
        OMPI_COMM_WORLD_RANK=$rank collect --no-auto-finalize -- sh -c 'seq 3000000 >/dev/null'
        advmpi --merge
    done
    [ "$(report runs '[.rows[].profiled_ranks]')" = '["0-2","0"]' ]
    samples=$(report survey '[.rows[].samples] | add' --run 1)
    assert_report ranks "[.rows[].samples] | add == $samples" --run 1
}

@test "every report comes in text, CSV and JSON, with the same rows" {
    compile_mpi imbalance "$SOURCE_ROOT/examples/imbalance.c"
    mpi_run 2 advmpi --collect survey -- imbalance 2>summary
    (($(wc -l <summary) <= 24 && $(wc -L <summary) <= 80))
    grep -q 'loop in relax at imbalance.c:14' summary
    for name in summary survey top-down mpi callsites ranks threads traffic runs; do
        advmpi --report $name --report-output $name.txt
        advmpi --report $name --report-output $name.csv
        grep -q imbalance $name.txt
        assert_report $name ".format == 1 and (.rows | length) == $(wc -l <$name.csv) - 1"
    done
    advmpi --report top-down --format folded | grep -E ';main;.*;relax;.* [0-9]+$'

    "$SYSTEM_PYTHON" "$SOURCE_ROOT/share/doc/read_project.py" advmpi.h5 >example
    head -n 1 example | grep 'loop in relax (.*imbalance.c:14)'
    [ "$(grep -c 'in MPI on rank [01]' example)" = 2 ]
}

@test "wrong usage and a missing program leave the project as it was" {
    collect -- true
    before=$(cksum advmpi.h5)
    printf '#!/bin/sh\r\n' >crlf
    touch plain
    chmod +x crlf
    refused 2 "--interval" --collect survey --intervall 1 -- true
    refused 127 "./nothing: no such file" --collect survey -- ./nothing
    refused 127 "write ./crlf" --collect survey -- crlf
    refused 127 "CRLF" --collect survey -- ./crlf
    refused 126 "Permission denied" --collect survey -- ./plain
    refused 126 "in nowhere" --collect survey --app-working-dir nowhere -- true
    refused 1 "will not overwrite" --report survey --report-output advmpi.h5
    refused 1 "cannot write no/x.csv" --report survey --report-output no/x.csv
    rm crlf plain
    [ "$(ls -A)" = advmpi.h5 ]
    [ "$(cksum advmpi.h5)" = "$before" ]
}

@test "a lone task does not start when its project cannot be used" {
    echo notes >advmpi.h5
    refused 1 "Not a directory" --collect survey -r advmpi.h5/x -- touch started
    refused 1 "not an advmpi project" --collect survey -- touch started
    [ ! -e started ]
    [ "$(cat advmpi.h5)" = notes ]
}

@test "what is no project is refused by name" {
    echo notes >notes.txt
    "$SYSTEM_PYTHON" -c 'import h5py; h5py.File("other.h5", "w")["x"] = 1'
    refused 1 "notes.txt" --report summary -r notes.txt
    refused 1 "other.h5" --report summary -r other.h5
    refused 1 "other.h5" --merge -r other.h5
    refused 1 "no project at ./advmpi.h5" --report summary
    refused 1 "no project at missing" --report summary -r missing
}

@test "another program's advmpi.h5 is left alone, and the profile is kept" {
    "$SYSTEM_PYTHON" -c 'import h5py; h5py.File("advmpi.h5", "w")["x"] = 1'
    before=$(cksum advmpi.h5)
    run -0 collect -- true
    [[ $output == *"kept in its journals"* ]]
    [ "$(cksum advmpi.h5)" = "$before" ]
    rm advmpi.h5
    assert_report runs '.rows[] | .command == "true"'
}

@test "the installation works under a path with spaces" {
    cp -a "$(dirname "$(command -v advmpi)")/.." "my tools"
    compile_mpi world ../slurm/programs/world.c
    mpi_run 2 "$PWD/my tools/bin/advmpi" --collect survey -- world
    assert_report mpi '.run.writer == "parallel", (.rows[] | select(.call == "MPI_Allreduce").calls == 2)'
}
