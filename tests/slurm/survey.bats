#!/usr/bin/env bats
# The main job, and its bad input, on a real Slurm.

load ../helpers
load cluster

setup_file() {
    compile_mpi world programs/world.c
}

@test "hpcc on two nodes leaves one file, written in parallel" {
    # A small matrix, since four ranks share this machine's cores.
    cp "$BATS_TEST_DIRNAME/inputs/hpccinf.txt" .
    DEADLINE_S=140 slurm_run -N2 -n4 advmpi --collect survey --project-dir project -- hpcc 2>log
    grep -q '^Success=1' hpccoutf.txt
    [ "$(ls -A project)" = advmpi.h5 ]
    [ "$(grep -c '^advmpi: hpcc' log)" = 1 ]
    assert_report mpi '.run | .writer == "parallel" and .status == "complete", .world_size == 4,
        .profiled_ranks == "0-3", .slurm.nodes == "n[1-2]"' -r project
    assert_report ranks '[.rows[].host] | unique == ["n1", "n2"]' -r project
    assert_report traffic '.rows | length >= 12' -r project
}

@test "tasks that use no MPI are one run, with one summary" {
    # shellcheck disable=SC2016
    slurm_run -N2 -n4 sh -c 'sleep 0.$((SLURM_PROCID * 2)); advmpi --collect survey -- true' 2>log
    assert_report runs '.rows | length == 1 and .[0].profiled_ranks == "0-3"'
    [ "$(ls -A)" = $'advmpi.h5\nlog' ]
}

@test "a usage error on all tasks is one line, and the step ends" {
    run -2 slurm_run -N2 -n4 advmpi --collect survey --bogus -- world
    [ "$(grep -vc '^srun: ' <<<"$output")" = 1 ]
    grep "^advmpi: unknown option '--bogus'" <<<"$output"
}

@test "a task that cannot start does not leave bare ranks waiting in MPI_Init" {
    for bad in "0 advmpi --collect surveyy -- world" "3 advmpi --collect survey -- ./missing"; do
        printf '%s\n* world\n' "$bad" >tasks
        # As under srun -K, the status is that of the ranks that SIGTERM ends.
        run -143 slurm_run -N2 -n4 --multi-prog tasks
        [[ $output != *"sum 6"* && $output =~ "task ${bad%% *}: Exited with exit code "(2|127) ]]
        [ "$(grep -c '^advmpi: ' <<<"$output")" = 1 ]
    done
    [ "$(ls -A)" = tasks ]
}

@test "ranks whose project directory is unusable run on unprofiled" {
    printf '0 world\n1-2 advmpi -c survey -r /proc/none -- world\n3 advmpi -c survey -- world\n' >tasks
    run -0 slurm_run -N2 -n4 --multi-prog tasks
    [ "$(grep -c 'of 4 on n., sum 6' <<<"$output")" = 4 ]
    [[ $output == *"/proc/none: No such file or directory; running without profiling"* ]]
    assert_report runs '.rows[] | .profiled_ranks == "3" and .writer == "parallel"'
}

@test "node-local project directories each get their own ranks" {
    # Each node has its own /dev/shm.
    # shellcheck disable=SC2016
    slurm_run -N2 -n4 --ntasks-per-node 2 sh -c 'advmpi -c survey -r /dev/shm/$SLURM_JOB_ID -- world'
    # shellcheck disable=SC2016
    slurm_run -N2 -n2 sh -c 'mv /dev/shm/[0-9]*/advmpi.h5 $SLURMD_NODENAME.h5'
    assert_report runs '.rows[] | .profiled_ranks == "0-1" and .status == "complete"' -r n1.h5
    assert_report runs '.rows[] | .profiled_ranks == "2-3" and .status == "complete"' -r n2.h5
}

@test "without a leader the job goes on, and the journals give the same tables" {
    # The leadership is claimed by someone who never acts on it.
    # shellcheck disable=SC2016
    slurm_run -N2 -n4 advmpi -c survey -- sh -c 'cd advmpi-*.pending && touch leader && exec world'
    assert_report mpi '.run.writer == "serial", .run.status == "complete",
        (.rows[] | select(.call == "MPI_Allreduce").calls == 4)'
    [ "$(ls -A)" = advmpi.h5 ]
}
