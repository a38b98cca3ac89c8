#!/usr/bin/env bats
# srun --advmpi and #SBATCH --advmpi.
# shellcheck disable=SC2016

load ../helpers
load cluster

setup_file() {
    compile_mpi world programs/world.c
}

# Clients and steps read this file each time they start.
plug_in() {
    echo "optional $*" >"$CLUSTER_DIR/plugstack.conf"
}

setup() {
    enter_scratch
    use_cluster
    plug_in "$(installed lib/advmpi/spank_advmpi.so)"
}

teardown() {
    [[ -z ${CLUSTER_DIR:-} ]] || : >"$CLUSTER_DIR/plugstack.conf"
    cancel_jobs
}

@test "srun --advmpi profiles the chosen ranks into the chosen directory" {
    run -0 slurm_run -N2 -n4 --advmpi=survey --advmpi-ranks=1,3 --advmpi-project-dir='a b' world
    [ "$(grep -c 'of 4 on n., sum 6' <<<"$output")" = 4 ]
    assert_report runs '.rows[] | .profiled_ranks == "1,3", .writer == "parallel"' -r 'a b'
}

@test "the program keeps its arguments, task prolog, limits and status" {
    printf '#!/bin/sh\necho export FROM_PROLOG=yes\n' >prolog
    printf '#!/bin/sh\nprintf "[%%s]" "$@" $FROM_PROLOG $(ulimit -n) $(env | grep ^ADVMPI_SPANK)
        exit 3\n' >local-program
    chmod +x prolog local-program
    ulimit -S -n 321
    run -3 --separate-stderr slurm_run --task-prolog="$PWD/prolog" --advmpi=survey \
        local-program 'a b' '' --help
    [ "$output" = '[a b][][--help][yes][321]' ]
    assert_report runs '.rows[].ending == "exit 3"'
}

@test "#SBATCH --advmpi profiles each step once, and not the script" {
    cat >script <<'END'
#!/bin/bash
#SBATCH --ntasks=2 --advmpi=survey --advmpi-project-dir=project
srun echo plain
srun advmpi --collect survey --project-dir project -- echo explicit
srun --advmpi=none echo left out
END
    submit script
    await queue_is_empty
    assert_report runs '[.rows[] | [.slurm.step_id, .profiled_ranks, (.command | split(" ")[1])]] |
        sort == [[0, "0-1", "plain"], [1, "0-1", "explicit"]]' -r project
    [ "$(grep -c '^left out' slurm-*.out)" = 2 ]
}

@test "without the option nothing happens" {
    run -0 slurm_run sh -c 'cat /proc/$PPID/comm; env | grep -i ^advmpi; true'
    [[ $output == slurmstepd && -z $(ls -A) ]]
}

@test "a bad value is refused at submission" {
    run ! slurm_run --advmpi=surveyy touch ran
    [[ $output == *"unknown value 'surveyy'; the nearest is 'survey'"* ]]
    run ! submit --advmpi=survey --advmpi-ranks=3-1 --wrap 'touch ran'
    [[ $output == *"'3-1'"* ]]
    run ! submit --advmpi=survey --advmpi-project-dir= --wrap 'touch ran'
    [[ $output == *"empty value"* ]]
    await queue_is_empty
    [ ! -e ran ]
}

@test "under --multi-prog the step runs, and is either profiled or told why not" {
    printf '0 echo a\n1 echo b\n' >tasks
    run -0 --separate-stderr slurm_run -n2 --advmpi=survey --multi-prog tasks
    [ "$(sort <<<"$output")" = $'a\nb' ]
    if grep -q spank_prepend_task_argv "$(installed lib/advmpi/spank_advmpi.so)"; then
        assert_report runs '.rows[].profiled_ranks == "0-1"'
    else
        # shellcheck disable=SC2154
        [[ $stderr == *"does not apply to --multi-prog"* && ! -e advmpi.h5 ]]
    fi
}

@test "a plugin outside the installation needs advmpi=PATH, and harms no job without it" {
    cp "$(installed lib/advmpi/spank_advmpi.so)" .
    plug_in "$PWD/spank_advmpi.so"
    run -0 slurm_run --advmpi=survey echo fine
    [[ $output == *"give advmpi=PATH in plugstack.conf"* && $output == *fine* && ! -e advmpi.h5 ]]
    plug_in "$PWD/spank_advmpi.so" "advmpi=$(command -v advmpi)"
    slurm_run --advmpi=survey true
    assert_report runs '.rows | length == 1'
}
