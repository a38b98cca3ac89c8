#!/usr/bin/env bats
# For a longer trial: KILLS=50 KILL_SEED=2 bats --show-output-of-passing-tests kills.bats

load ../helpers
load recovery

@test "SIGKILL in the collection, the collective write or the merge costs at most the last second" {
    compile_doomed
    # What a killed MPI leaves behind goes with the test.
    export OMPI_MCA_btl_vader_backing_directory=$BATS_TEST_TMPDIR
    : "${KILLS:=3}"
    DEADLINE_S=$((100 + 10 * KILLS)) with_deadline python3 "$BATS_TEST_DIRNAME/kills.py" \
        "$KILLS" "${KILL_SEED:-1}" "$(openmpi_tool mpirun)"
}
