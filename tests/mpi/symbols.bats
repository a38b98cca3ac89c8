#!/usr/bin/env bats
# The layer exports what the MPI libraries do, but for the calls in unwrapped.txt.

load ../helpers

# exported LIBRARY...: the functions that a program could call MPI by.
exported() {
    nm --dynamic --defined-only "$@" | awk '$2 ~ /[TW]/ && tolower($3) ~ /^mpix?_/ { print $3 }' |
        sort -u
}

setup_file() {
    local libraries
    compile_mpi late programs/late.f90 -Wl,--no-as-needed
    mapfile -t libraries < <(ldd "$PROGRAMS/late" | awk '$1 ~ /^libmpi/ { print $3 }')
    exported "${libraries[@]}" >"$PROGRAMS/theirs"
    exported "$ADV_PREFIX/lib/advmpi/libadvmpi-mpi.so" >"$PROGRAMS/ours"
}

# Prints those of its input lines that unwrapped.txt matches; with -v, the others.
listed() {
    local suffixes='(_cptr)?(_c|_f08(ts)?(_large)?)?_{0,2}'
    grep -ixE "$@" -f <(sed -E "/^(#|$)/d; s/.*/(&)$suffixes/" "$BATS_TEST_DIRNAME/unwrapped.txt")
}

@test "every call in C and Fortran is wrapped, or listed as left out" {
    grep -qx mpi_wait_f08_ "$PROGRAMS/theirs"
    diff /dev/null <(comm -23 "$PROGRAMS/theirs" "$PROGRAMS/ours" | listed -v)
}

@test "no call that is listed as left out is wrapped" {
    diff /dev/null <(listed <"$PROGRAMS/ours")
}

@test "every C function that we export is one of MPI's" {
    diff /dev/null <(comm -13 "$PROGRAMS/theirs" "$PROGRAMS/ours" | grep '^MPI_.[a-z]')
}
