#!/usr/bin/env bats
# Slurm's ways of ending a step leave its status as it would be, and a run that can be read at once.

load ../helpers
load ../recovery/recovery
load cluster

STEP=(srun --mpi=pmix -N2 -n2)

setup_file() {
    compile_doomed
}

teardown() {
    cancel_jobs
    stop_job
}

# The run is in the file, and not only reported from its journals.
is_merged() {
    with_deadline "$MINICLUSTER" run "$CLUSTER_DIR" advmpi --report summary
    [ -z "$(compgen -G 'advmpi-*')" ]
    assert_report ranks ".run.status == \"partial\", $1"
}

# cancel_deadlock SUFFIX [advmpi ARGUMENT...]: scancel JOBSUFFIX, and sets STATUS to srun's.
cancel_deadlock() {
    rm -f ready.*
    start "${STEP[@]}" "${@:2}" doomed recv 1
    eventually test -e ready.0 -a -e ready.1
    (($# == 1)) || eventually assert_report ranks "$(at_call 0 MPI_Barrier barrier), $(at_call 1 MPI_Recv recv)"
    scancel "$(squeue --noheader --states=running --format=%i)$1"
    STATUS=0
    wait "$JOB" || STATUS=$?
    JOB=
    await queue_is_empty
}

@test "MPI_Abort under srun keeps the status, and all that the rank did" {
    run with_deadline "${STEP[@]}" doomed abort 1
    bare=$status
    run with_deadline "${STEP[@]}" advmpi -c survey -- doomed abort 1
    echo "bare $bare, profiled $status"
    [[ $status == "$bare" ]]
    await queue_is_empty
    is_merged ".rows[1].ending == \"MPI_Abort\", $(at_call 1 MPI_Abort abort)"
    assert_report mpi '.rows[] | select(.call == "MPI_Allreduce") | .calls == 1' --ranks 1
}

@test "a segfault under srun keeps the status, and shows the loop" {
    # Without the option the other rank would wait for ever, also unprofiled.
    run with_deadline "${STEP[@]}" --kill-on-bad-exit doomed segfault 1
    bare=$status
    run with_deadline "${STEP[@]}" --kill-on-bad-exit advmpi -c survey -- doomed segfault 1
    echo "bare $bare, profiled $status"
    [[ $status == "$bare" ]]
    await queue_is_empty
    is_merged ".rows[1].ending == \"SIGSEGV\", $(in_work 1)"
}

@test "scancel of a deadlocked job keeps the status, and says why and where" {
    cancel_deadlock ""
    bare=$STATUS
    cancel_deadlock "" advmpi -c survey --
    echo "bare $bare, profiled $STATUS"
    [[ $STATUS == "$bare" ]]
    is_merged "(.rows[].ending | endswith(\"(job cancelled)\")),
        $(at_call 0 MPI_Barrier barrier), $(at_call 1 MPI_Recv recv)"
}

@test "scancel of a deadlocked step, which gives no warning, does too" {
    cancel_deadlock .0
    bare=$STATUS
    cancel_deadlock .0 advmpi -c survey --
    echo "bare $bare, profiled $STATUS"
    [[ $STATUS == "$bare" ]]
    is_merged "(.rows[].ending | startswith(\"killed\")),
        $(at_call 0 MPI_Barrier barrier), $(at_call 1 MPI_Recv recv)"
}
