#!/usr/bin/env bats
# The project directory is full, gone, read-only or damaged: the job and earlier runs do not suffer.

load ../helpers
load recovery

setup_file() {
    compile_doomed
    compile nolocks programs/nolocks.c -D_GNU_SOURCE
}

teardown() {
    stop_job
    [[ -z ${HOLDER:-} ]] || kill "$HOLDER"
}

# Mounts a small disk on p in a namespace of its own, and enters that directory tree. Commands that
# work out the absolute path need "${INSIDE[@]}".
mount_small_disk() {
    unshare --mount true || skip "mount namespaces are not allowed"
    mkdir p
    unshare --mount sh -c 'mount -t tmpfs -o size=4m tmpfs p && : >mounted && exec sleep 150' 3>&- &
    HOLDER=$!
    eventually test -e mounted
    INSIDE=(nsenter --target "$HOLDER" --mount --wd)
    cd "/proc/$HOLDER/cwd" || return
}

earlier_run() {
    with_deadline "${INSIDE[@]}" advmpi -c survey -r p --quiet -- echo earlier
    BEFORE=$(cksum <p/advmpi.h5)
}

# fill_disk KIB: leaves that much.
fill_disk() {
    cat /dev/zero >p/filler 2>/dev/null || truncate --size "-$1K" p/filler
}

start_waiting_job() {
    start "${INSIDE[@]}" "$(openmpi_tool mpirun)" -n 2 env DOOMED_WAITS=1 \
        advmpi -c survey -r p -- doomed well
    eventually test -e ready.0 -a -e ready.1
}

finish_job() {
    touch go
    ends_with 0
    [ "$(cat out)" = "done" ]
}

one_message() {
    [[ $(wc -l <err) == 1 && $(<err) == advmpi:*$1* ]]
}

@test "a disk that is full from the start costs one message" {
    mount_small_disk
    earlier_run
    fill_disk 0
    start_waiting_job
    finish_job
    one_message "No space left"
    [ "$(cksum <p/advmpi.h5)" = "$BEFORE" ]
    assert_report runs '[.rows[].command] == ["echo earlier"]' -r p
    run -7 with_deadline "${INSIDE[@]}" advmpi -c survey -r p -- sh -c 'exit 7'
    [[ ${#lines[@]} == 1 && $output == *"No space left"* ]]
}

@test "a disk that fills during the run costs one message, and what came later" {
    mount_small_disk
    earlier_run
    start_waiting_job
    eventually assert_report mpi '.rows[] | select(.call == "MPI_Allreduce") | .calls == 2' -r p
    fill_disk 0
    eventually test -s err
    finish_job
    one_message "No space left"
    [ "$(cksum <p/advmpi.h5)" = "$BEFORE" ]
    assert_report mpi '.run.status == "partial", (.rows[] | select(.call == "MPI_Allreduce").calls == 2)' -r p
    rm p/filler
    assert_report runs '[.rows[].status] == ["complete", "partial"]' -r p
    [ "$(ls -A p)" = advmpi.h5 ]
}

@test "a disk with no room for the collective write, or for the merge, loses nothing" {
    mount_small_disk
    earlier_run
    # The merge copies the project, so a large one does not fit where the staged file does.
    "$SYSTEM_PYTHON" -c 'import h5py; h5py.File("p/advmpi.h5", "r+")["ballast"] = range(200000)'
    for case in 48:serial 1024:parallel; do
        BEFORE=$(cksum <p/advmpi.h5)
        touch go
        fill_disk "${case%:*}"
        start_waiting_job
        finish_job
        one_message "No space left*kept in its journals"
        [ "$(cksum <p/advmpi.h5)" = "$BEFORE" ]
        assert_report summary ".run | .status == \"complete\", .writer == \"${case#*:}\"" -r p
        rm p/filler
        advmpi --merge -r p
        [ "$(ls -A p)" = advmpi.h5 ]
    done
    assert_report runs '[.rows[].status] == ["complete", "complete", "complete"]' -r p
}

@test "a project directory that vanishes costs one message" {
    start_waiting_job
    mv p gone
    eventually test -s err
    finish_job
    one_message "cannot write the profile in p"
}

@test "journals that are deleted during the run are written anew" {
    start_waiting_job
    mv p/*.pending gone
    finish_job
    assert_report mpi '.run.status == "complete", (.rows[] | select(.call == "MPI_Allreduce").calls == 2)' -r p
}

@test "everything works where flock and fcntl locks fail" {
    for error in ENOLCK ENOSYS; do
        run ! nolocks $error flock . true
        run -0 mpi_run 2 nolocks $error advmpi -c survey -- doomed well
        run -0 nolocks $error advmpi --report survey
    done
    assert_report runs '.rows | length == 2, .[].status == "complete"'
}

@test "reports that run all through several collections never fail, and split or lose no run" {
    earlier_run
    # shellcheck disable=SC2016
    start sh -c 'for i in 1 2 3 4; do advmpi -c survey -r p --quiet -- sleep 0.$i & done; wait; : >over'
    until [[ -e over ]]; do
        assert_report runs '.rows[0].command == "echo earlier", ([.rows[].command] | length == (unique | length))' -r p
    done
    ends_with 0
    [ ! -s err ]
    assert_report runs '.rows | length == 5, .[].status == "complete"' -r p
    [ "$(ls -A p)" = advmpi.h5 ]
}

@test "a read-only project reports its unmerged runs too" {
    mount_small_disk
    earlier_run
    with_deadline "${INSIDE[@]}" advmpi -c survey -r p --no-auto-finalize -- echo later
    "${INSIDE[@]}" mount -o remount,ro p
    assert_report runs '[.rows[].command] == ["echo earlier", "echo later"]' -r p
    run -1 advmpi --merge -r p
    [[ ${#lines[@]} == 1 && $output == *"Read-only file system"* ]]
}

@test "a cut or bit-flipped journal gives its sound part with a note, and a foreign one is named" {
    mpi_run 2 advmpi -c survey -r whole --no-auto-finalize -- doomed well
    for damage in cut flipped foreign; do cp -a whole $damage; done
    truncate --size -20 cut/*/*.journal
    journal=$(echo flipped/*/*.journal)
    printf '\377\0\377' | dd of="$journal" bs=1 seek=$(($(stat -c %s "$journal") - 30)) conv=notrunc
    for damage in cut flipped; do
        assert_report ranks '.run.status == "partial", (.run.notes | tostring | contains("damaged")),
            (.rows | length == 2), any(.rows[]; .ending == "exit 0")' -r $damage
    done
    seq 1000 >"$(echo foreign/*/*.journal)"
    advmpi -c survey -r foreign --quiet -- true
    run -0 advmpi --report runs -r foreign
    [[ $output == *"holds no record that can be read"*true* ]]
}

@test "a project that was copied elsewhere gives the same reports without the binary" {
    cp "$PROGRAMS/doomed" app
    mpi_run 2 advmpi -c survey -r p --quiet -- ./app well
    all_reports() {
        for name in summary survey top-down mpi callsites ranks threads traffic runs; do
            advmpi --report $name --format csv "$@" && advmpi --report $name --format csv --ranks 1 "$@" || return
        done
    }
    all_reports -r p >before
    cp p/advmpi.h5 elsewhere.h5
    rm -r p app
    all_reports -r elsewhere.h5 | diff before -
    grep -q 'loop,work,app' before
}

@test "a binary that was rebuilt before the merge is flagged, and lends no names" {
    cp "$PROGRAMS/doomed" app
    mpi_run 1 advmpi -c survey --no-auto-finalize -- ./app well
    compile_mpi rebuilt "$DOOMED_SOURCE" -O1
    cp "$PROGRAMS/rebuilt" app
    assert_report survey '(.run.notes | tostring | test("app: .*build ID differs")),
        ([.rows[] | select(.module == "app").function] == ["[app]"])'
}
