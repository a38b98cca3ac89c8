#!/usr/bin/env bats
# The batch scripts in examples/, as a user submits them.

load ../helpers
load cluster

EXAMPLES=$SOURCE_ROOT/examples

setup_file() {
    compile_mpi world programs/world.c
}

@test "a whole job and selected ranks share a project, and a dependent job reads the right run" {
    whole=$(submit "$EXAMPLES/whole-job.sbatch" world)
    some=$(submit --dependency="afterok:$whole" "$EXAMPLES/selected-ranks.sbatch" world)
    PYTHON=$SYSTEM_PYTHON submit --dependency="afterany:$whole:$some" --output=post \
        "$EXAMPLES/post-process.sbatch" "$whole"
    await queue_is_empty
    cat slurm-*.out post
    grep -q MPI_Allreduce "slurm-$whole.out"
    assert_report ranks '.run.profiled_ranks == "0,2", [.rows[].host] == ["n1", "n2"]' \
        -r profile --run "job:$some"
    grep -qx 'csv: MPI_Allreduce 4 calls' post
    grep -qx 'json: ranks 0-3 of 4, complete' post
    [ "$(grep -c '^h5py: rank [0-3] on n[12], ' post)" = 4 ]
}

@test "20 array tasks go into one project, with one run and one summary each" {
    array=$(submit "$EXAMPLES/array.sbatch" echo)
    await queue_is_empty
    [ "$(ls -A profile)" = advmpi.h5 ]
    assert_report runs "([.rows[].slurm.array_task_id] | sort == [range(1; 21)]),
        (.rows[] | .status == \"complete\", .slurm.array_job_id == $array)" -r profile
    for task in {1..20}; do
        [ "$(grep '^advmpi: ' "slurm-${array}_$task.out" | cut -d' ' -f2-3)" = "echo $task" ]
    done
    assert_report summary '.run.command == "echo 7"' -r profile --run "job:${array}_7"
}
