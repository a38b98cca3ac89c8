#!/usr/bin/env bats
# Multi-prog files, read and written, against the real srun.
# shellcheck disable=SC2016

load ../helpers
load cluster

setup_file() {
    compile arguments programs/arguments.c
    compile_mpi world programs/world.c
}

@test "each rank gets the arguments that srun gives it, and what srun refuses is refused" {
    sed 's/\bP\b/arguments/; s/<TAB>/\t/g; s/<CR>/\r/g' "$BATS_TEST_DIRNAME/inputs/multiprog.txt" |
        csplit --quiet --suppress-matched --prefix=file - '/^==$/' '{*}'
    printf '* arguments no newline' >file98
    printf '* arguments a\134' >file99
    mkdir slurm ours
    # One allocation for all. Our side needs only the rank from a launcher.
    DEADLINE_S=120 with_deadline salloc --quiet -N2 -n4 bash -c 'for file in file??; do
        OUTPUT=slurm/$file srun --mpi=none -n4 --multi-prog $file 2>/dev/null || touch slurm/$file.no
    done'
    for file in file??; do
        for rank in 0 1 2 3; do
            OUTPUT=ours/$file SLURM_PROCID=$rank PMI_RANK=$rank PMI_SIZE=4 \
                advmpi --multi-prog "$file" || { touch "ours/$file.no" && break; }
        done
    done
    diff -r slurm ours
    (($(compgen -G 'slurm/*.3' | wc -l) >= 35 && $(compgen -G 'slurm/*.no' | wc -l) == 9))
}

@test "srun passes on any argument of an emitted file" {
    words=('a b' "it's" '"q"' %t 100% "\\" "a\\" '#c' '' ' ' $'\t\r' '$HOME' '*' é "'" ''
        "$(printf "%3000s" '' | sed "s/ /x'% /g")" "end\\")
    advmpi --emit-multi-prog --ntasks 4 --ranks 1,last -c survey -r 'my %t' -- arguments "${words[@]}" >tasks
    OUTPUT=got slurm_run -N2 -n4 --multi-prog tasks
    OUTPUT=again slurm_run -N2 -n4 advmpi --multi-prog tasks
    for output in {got,again}.{0..3}; do
        printf '[%s]\n' "${words[@]}" | cmp - "$output"
    done
    assert_report runs '[.rows[].profiled_ranks] == ["1,3", "1,3"]' -r 'my %t'
}

@test "an emitted file leaves per-node to the run" {
    advmpi --emit-multi-prog --ntasks 4 --ranks per-node --collect survey -- true >tasks
    slurm_run -N2 -n4 --ntasks-per-node 2 --multi-prog tasks
    assert_report runs '.rows[].profiled_ranks == "0,2"'
}

@test "what a multi-prog file cannot express is refused, and nothing is printed" {
    refused() {
        run -2 --separate-stderr advmpi --emit-multi-prog --collect survey "${@:2}"
        # shellcheck disable=SC2154
        [[ -z $output && $stderr == *"$1"* ]]
    }
    refused 'line break' --ntasks 2 -- app $'a\nb'
    refused '127 words' --ntasks 2 -- app {1..130}
    refused '60000 bytes' --ntasks 1000000 --ranks 0-999999:2 -- app
    refused "'4' is out of range" --ntasks 4 --ranks 0,4 -- app
    refused 'needs --ntasks' -- app
}

@test "--collect takes a file from Windows, and a line with advmpi is not collected twice" {
    printf '\xef\xbb\xbf0-1\tworld\r\n\r\n2 advmpi -c survey -- world\r\n3 env A=b advmpi -c survey world' >tasks
    slurm_run -N2 -n4 advmpi --collect survey --ranks 1-3 --multi-prog tasks
    assert_report runs '.rows | length == 1, .[0].profiled_ranks == "1-3", .[0].writer == "parallel"'
    assert_report mpi '.rows[] | select(.call == "MPI_Allreduce") | .calls == 3'
}

@test "a bad file is named by its line, and the step ends" {
    printf '0 world\n1-99999999999 world\n' >tasks
    run slurm_run -N2 -n4 advmpi --collect survey --multi-prog tasks
    ((status != 0 && status != 124))
    [[ $output == *"advmpi: tasks: line 2: '1-99999999999' is out of range"* ]]
    echo '* advmpi --multi-prog tasks' >tasks
    run -2 with_deadline advmpi --multi-prog tasks
    [[ $output == *"line 1: multi-prog files do not nest" ]]
}

@test "a literal variable as the project directory is explained, and the job runs on" {
    printf '0 advmpi -c survey -r $PROJECT_DIR/a -- world\n1 advmpi -c survey -r ~/b world\n* world\n' >tasks
    run -0 slurm_run -N2 -n4 -m cyclic --multi-prog tasks
    [ "$(grep -c 'sum 6' <<<"$output")" = 4 ]
    [[ $output == *"'\$PROJECT_DIR' was not expanded"* && $output == *"'~' was not expanded"* ]]
    run -2 advmpi -c survey -r '${X}' -- true
    [ "$(ls -A)" = tasks ]
    mkdir '$real'
    advmpi -c survey -r '$real/project' -- true
}

@test "a literal variable as the program is explained, and the step ends" {
    printf '0 advmpi -c survey -- ${APP}\n* world\n' >tasks
    run slurm_run -N2 -n4 --multi-prog tasks
    ((status != 0 && status != 124))
    [[ $output == *"cannot run \${APP}: '\${APP}' was not expanded"* ]]
}
