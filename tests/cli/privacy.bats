#!/usr/bin/env bats
# Who can read advmpi's files, and what it does with things that others put at their names.

load ../helpers

setup() {
    enter_scratch
    mkdir -m 1777 shared
    mkdir outside
    echo precious >outside/file
}

needs_root() {
    ((EUID == 0)) || skip "only root can make another user's files"
}

give_away() {
    chown -hR nobody "$@"
}

pending_with_a_run() {
    with_deadline advmpi --collect survey --no-auto-finalize -r "$1" -- true
}

outside_is_untouched() {
    [[ $(ls -A outside) == file && $(<outside/file) == precious ]]
}

@test "a run's working files are private under umask 0" {
    compile_mpi inspect programs/inspect.c
    umask 0
    # shellcheck disable=SC2016
    mpi_run 2 advmpi --collect survey -r p -- inspect '
        advmpi --command resume -r p >/dev/null &&
        find p -mindepth 1 -printf "%m %f\n" >modes &&
        find /proc/$COLLECTOR/fd -lname "/memfd:advmpi*" -exec stat -L -c "%a memory" {} + >>modes'
    cat modes
    for name in '.*\.pending' '.*\.journal' staged.h5 control verdict memory; do
        grep -qx "[67]00 $name" modes
    done
    run -1 grep -v '^[67]00 ' modes
}

@test "a new project follows the umask" {
    for pair in 000:666 027:640 077:600; do
        (umask "${pair%:*}" && with_deadline advmpi --collect survey -r "$pair" -- true)
        [ "$(stat -c %a "$pair/advmpi.h5")" = "${pair#*:}" ]
    done
}

@test "a link at a pending name leads no merge outside" {
    touch -d yesterday outside
    ln -s ../outside shared/advmpi-old.pending
    pending_with_a_run elsewhere
    ln -s "$PWD"/elsewhere/*.pending shared/advmpi-other.pending
    with_deadline advmpi --collect survey -r shared -- true
    advmpi --merge -r shared
    outside_is_untouched
    test -s elsewhere/*.pending/*.journal
    assert_report runs '.rows | length == 1' -r shared
}

@test "links inside a pending directory are removed, not followed" {
    pending_with_a_run p
    pending=$(echo p/*.pending)
    ln -s ../../outside "$pending/directory"
    for name in staged.h5 closer control x.journal; do
        ln -sf ../../outside/file "$pending/$name"
    done
    advmpi --merge -r p
    outside_is_untouched
    [ "$(ls -A p)" = advmpi.h5 ]
}

@test "a stranger's pending directory in a shared directory is neither merged nor removed" {
    needs_root
    pending_with_a_run shared
    give_away shared/*.pending
    with_deadline advmpi --collect survey -r shared -- echo mine
    assert_report runs '[.rows[].command] == ["echo mine"]' -r shared
    test -s shared/*.pending/*.journal
}

@test "a task writes no journal into a link or a stranger's directory at its pending name" {
    needs_root
    export PMIX_NAMESPACE=7 OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=0
    pending_with_a_run shared
    pending=$(echo shared/*.pending)
    rm "$pending"/*
    give_away "$pending"
    run -0 with_deadline advmpi --collect survey -r shared -- echo ran
    [[ $output == *"in the way"*ran ]]
    rmdir "$pending"
    ln -s ../outside "$pending"
    run -0 with_deadline advmpi --collect survey -r shared -- echo ran
    [[ $output == *"in the way"*ran ]]
    outside_is_untouched
}

@test "a link at the lock's name is not followed, and the run can still be reported" {
    pending_with_a_run shared
    ln -s ../outside shared/advmpi.h5.lock
    run -1 with_deadline advmpi --merge -r shared
    [[ $output == *advmpi.h5.lock* ]]
    assert_report runs '.rows | length == 1' -r shared
    outside_is_untouched
}

@test "clearing a dead holder's lock follows no link to its room or its draft" {
    pending_with_a_run p
    # A holder that ran where we do, by the header of our journal, and has ended.
    read -r space birth < <(od -An -tx8 -j56 -N16 p/*.pending/*.journal)
    holder=$space-$birth-$(od -An -tx4 -j72 -N4 p/*.pending/*.journal | tr -d ' ')
    mkdir -p "victim/$holder-1" "p/advmpi.h5.lock/$holder-2"
    touch "victim/$holder-1/file"
    ln -s ../victim "p/advmpi.h5.lock-$holder-1"
    ln -s "$PWD/outside/file" "p/advmpi.h5.lock/$holder-2/draft"
    with_deadline advmpi --merge -r p
    [ -e "victim/$holder-1/file" ]
    outside_is_untouched
}

@test "a stranger's link at the project's name in a shared directory is refused" {
    needs_root
    pending_with_a_run shared
    ln -s ../outside/new shared/advmpi.h5
    give_away shared/advmpi.h5
    run -1 with_deadline advmpi --merge -r shared
    [[ $output == *"another user's link"* ]]
    outside_is_untouched
}
