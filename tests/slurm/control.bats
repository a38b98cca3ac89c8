#!/usr/bin/env bats
# A running job seen from the login node, and merges across nodes and projects.

load ../helpers
load cluster

setup_file() {
    compile_mpi until programs/until.c
    compile_mpi world programs/world.c
}

meetings() {
    report mpi '[.rows[] | select(.call == "MPI_Allreduce").calls] | add // 0' 2>/dev/null || echo 0
}

await_more_meetings_than() {
    local end=$((SECONDS + 60))
    until (($(meetings) > $1)); do
        ((SECONDS < end)) || return 1
        sleep 0.2
    done
}

@test "a running job can be reported on, paused, resumed and stopped" {
    slurm_run -N2 -n2 advmpi --collect survey -- "$PROGRAMS/until" 3>&- &
    await_more_meetings_than 2
    assert_report runs '.run | .status == "partial" and (.ending | test("running"))'
    [ ! -e advmpi.h5 ]
    [[ $(advmpi --command status) == "run 1 (job "*".0): collecting on ranks 0-1" ]]

    [[ $(advmpi --command pause) == *": paused on ranks 0-1" ]]
    paused=$(meetings)
    sleep 1
    [ "$(meetings)" = "$paused" ]
    [[ $(advmpi --command resume --run 1) == *": collecting on ranks 0-1" ]]
    await_more_meetings_than "$paused"

    [[ $(advmpi --command stop) == *": stopped on ranks 0-1" ]]
    stopped=$(meetings)
    run -1 advmpi --command resume
    touch finish
    wait $!
    [ "$(meetings)" = "$stopped" ]
    assert_report runs '.rows | length == 1 and .[0].status == "complete" and .[0].writer == "parallel"'
    assert_report ranks '.rows[] | .mpi_s <= .elapsed_s * 1.001'
    run -1 advmpi --command pause
    [ "$(advmpi --command status)" = "no collection is running" ]
}

@test "srun advmpi --merge shares the journals out, and gives the tables of a serial merge" {
    slurm_run -N2 -n4 advmpi --collect survey --no-auto-finalize -r p -- world
    cp -a p serial
    run -0 slurm_run -N2 -n3 advmpi --merge -r p --verbose
    [ "$(grep -c 'read [1-3] of the ranks' <<<"$output")" = 2 ]
    [ "$(ls -A p)" = advmpi.h5 ]
    assert_report runs '.run.writer == "parallel"' -r p
    for name in survey callsites ranks threads; do
        diff <(report $name .rows -r p) <(report $name .rows -r serial)
    done
}

@test "--merge from a script, or without PMI, starts no MPI and so cannot hang" {
    slurm_run -N2 -n4 advmpi --collect survey --no-auto-finalize -- world
    # shellcheck disable=SC2016
    slurm_run -N2 -n2 sh -c '[ $SLURM_PROCID = 0 ] || advmpi --merge; true'
    slurm_run --mpi=none -N2 -n2 advmpi --merge
    [ "$(ls -A)" = advmpi.h5 ]
    assert_report runs '.rows | length == 1'
}

@test "--import-dir joins the parts of one launch, and keeps other runs apart, without binaries" {
    cp "$PROGRAMS/world" app
    # shellcheck disable=SC2016
    slurm_run -N2 -n4 sh -c 'advmpi --collect survey -r $SLURMD_NODENAME -- ./app'
    advmpi --collect survey --no-auto-finalize -r other -- true
    rm app
    before=$(cksum n?/* other/*/*)
    for _ in once again; do
        advmpi --merge -r all --import-dir other --import-dir n2 --import-dir n1/advmpi.h5
    done
    [ "$(cksum n?/* other/*/*)" = "$before" ]
    [ "$(report runs '[.rows[].profiled_ranks]' -r all)" = '["0","0-3"]' ]
    assert_report callsites '.rows[] | select(.call == "MPI_Allreduce") |
        .calls == 4 and .function == "main" and .line == 17' -r all --run 2
    run -1 advmpi --merge -r all --import-dir missing
    [[ $output == "advmpi: cannot import missing: "* ]]
}

@test "reports take rank lists" {
    slurm_run -N2 -n4 --ntasks-per-node 2 advmpi --collect survey -- world
    for choice in "1,3=1,3" "last=3" "per-node=0,2" "node:n2=2-3" "0-3:2=0,2"; do
        [ "$(report ranks .run.profiled_ranks --ranks "${choice%=*}")" = "${choice#*=}" ]
    done
    assert_report mpi '.rows[] | .calls == 1' --mpi-rank 2
    run -2 advmpi --report mpi --ranks 2-
    run -2 advmpi --report mpi --ranks 4
}
