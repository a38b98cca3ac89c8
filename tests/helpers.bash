# Shared by all bats tests, which start with `load ../helpers`. The advmpi under test is the one on
# PATH. A file that defines its own setup starts it with enter_scratch.

bats_require_minimum_version 1.8.0

SOURCE_ROOT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
export SOURCE_ROOT
# shellcheck source=share/build/openmpi.bash
source "$SOURCE_ROOT/share/build/openmpi.bash"
# shellcheck source=share/build/mpich.bash
source "$SOURCE_ROOT/share/build/mpich.bash"
confine_mpi_to_this_machine
confine_mpich_to_this_machine
# The MPI that the advmpi under test was built for: openmpi or mpich.
export ADV_MPI=${ADV_MPI:-openmpi}
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

# Debian's h5py belongs to this interpreter, whichever python3 comes first on PATH.
export SYSTEM_PYTHON=/usr/bin/python3

# The programs that the tests of one file compile. They can be started by name.
export PROGRAMS=${BATS_FILE_TMPDIR:-$BATS_RUN_TMPDIR}/programs
[[ $PATH == "$PROGRAMS":* ]] || PATH=$PROGRAMS:$PATH

# Makes an empty directory of the test's own the current one.
enter_scratch() {
    mkdir -p "$BATS_TEST_TMPDIR/scratch" && cd "$BATS_TEST_TMPDIR/scratch" || return
}

setup() {
    enter_scratch
}

# compile_with COMPILER NAME ARG...: makes $PROGRAMS/NAME, once per file. ARGs are sources, relative
# to the test file, and flags, which override -O2 -g.
compile_with() {
    local compiler=$1 output=$PROGRAMS/$2
    shift 2
    [[ -e $output ]] && return
    mkdir -p "$PROGRAMS"
    [[ $compiler != *fort* ]] || set -- -J "$PROGRAMS" "$@"
    (cd "$BATS_TEST_DIRNAME" && "$compiler" -O2 -g -Wall -Wextra -Werror -o "$output" "$@")
}

# compile NAME SOURCE [ARG...]: C, C++ or Fortran, as the extension of SOURCE says.
compile() {
    case $2 in
    *.[fF] | *.[fF][0-9][0-9]) compile_with gfortran "$@" ;;
    *.cc | *.cpp) compile_with g++ "$@" ;;
    *) compile_with gcc "$@" ;;
    esac
}

# mpi_tool mpicc|mpiexec|...: that of $ADV_MPI.
mpi_tool() {
    "${ADV_MPI}_tool" "$1"
}

# compile_mpi NAME SOURCE [ARG...]: the same, against $ADV_MPI.
compile_mpi() {
    # gcc takes MPICH's MPI_STATUSES_IGNORE for an array that is too small.
    [[ $ADV_MPI != mpich || $2 != *.c ]] || set -- "$@" -Wno-stringop-overflow
    case $2 in
    *.[fF] | *.[fF][0-9][0-9]) compile_with "$(mpi_tool mpifort)" "$@" ;;
    *.cc | *.cpp) compile_with "$(mpi_tool mpicxx)" "$@" -DOMPI_SKIP_MPICXX ;;
    *) compile_with "$(mpi_tool mpicc)" "$@" ;;
    esac
}

# with_deadline COMMAND...: status 124 or 137 after $DEADLINE_S seconds, by default 60. Descriptor
# 3 is closed because bats waits for every process that holds it.
with_deadline() {
    timeout --foreground --kill-after=5 "${DEADLINE_S:-60}" "$@" 3>&-
}

# mpi_run RANKS [MPIRUN-OPTION...] COMMAND...
mpi_run() {
    with_deadline "$(mpi_tool mpiexec)" -n "$@"
}

# report NAME FILTER [ADVMPI-OPTION...]: prints what the jq FILTER makes of the JSON report.
#     [ "$(report runs '.rows | length')" = 1 ]
report() {
    local json
    json=$(with_deadline advmpi --report "$1" --format json "${@:3}") || return
    jq --raw-output --compact-output "$2" <<<"$json"
}

# assert_report NAME FILTER [ADVMPI-OPTION...]: fails, and shows the report, unless FILTER gives at
# least one result and all its results are true.
#     assert_report mpi '.rows[] | select(.call == "MPI_Send") | .calls == 10'
assert_report() {
    local json
    json=$(with_deadline advmpi --report "$1" --format json "${@:3}") || return
    [[ $(jq "[$2] | length > 0 and all(. == true)" <<<"$json") == true ]] && return
    echo "not true of the $1 report: $2"
    jq --compact-output '.run, .rows[:40][]' <<<"$json"
    return 1
}
