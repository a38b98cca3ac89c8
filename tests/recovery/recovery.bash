# For the tests that end a job badly, here and on Slurm.

DOOMED_SOURCE=$SOURCE_ROOT/tests/recovery/programs/doomed.c

compile_doomed() {
    compile_mpi doomed "$DOOMED_SOURCE"
}

# line_of MARK: in doomed.c.
line_of() {
    grep -n "mark: $1 " "$DOOMED_SOURCE" | cut -d: -f1
}

# eventually COMMAND...: repeats it until it succeeds, for at most a minute.
eventually() {
    local end=$((SECONDS + 60))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < end)) || {
            "$@"
            return
        }
        sleep 0.1
    done
}

# at_call RANK CALL MARK: a filter for the ranks report.
at_call() {
    echo "(.rows[] | select(.rank == $1) | .last_kind == \"mpi\" and .last_call == \"$2\"
        and .last_line == $(line_of "$3") and .last_call_s >= 0 and .last_age_s >= 0)"
}

# in_work RANK: another. Dying takes the kernel a while, so the last sample may be of that.
in_work() {
    echo "(.rows[] | select(.rank == $1) | .last_call == null and .last_age_s >= 0 and
        (.last_kind == \"loop\" and .last_function == \"work\" or .last_function == \"die\"))"
}

# start COMMAND...: in the background, with its output in out and err. Sets JOB.
start() {
    timeout --kill-after=5 100 "$@" >out 2>err 3>&- &
    JOB=$!
}

start_ranks() {
    start "$(openmpi_tool mpirun)" -n "$@"
}

# ends_with STATUS: waits for JOB.
ends_with() {
    local status=0
    wait "$JOB" || status=$?
    JOB=
    cat err
    echo "status $status"
    ((status == $1))
}

stop_job() {
    [[ -z ${JOB:-} ]] || { kill "$JOB" && wait "$JOB"; } || true
}

# The one child of JOB.
started_pid() {
    pgrep --parent "$JOB"
}

teardown() {
    stop_job
}
