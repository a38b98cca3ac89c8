#!/usr/bin/env bats
# Damaged and foreign projects and journals: a refusal, a note, or the true figures.
# shellcheck disable=SC2154

load ../helpers

REPORTS=(summary survey top-down mpi callsites ranks threads traffic runs)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile_mpi world ../slurm/programs/world.c
    mpi_run 2 advmpi --collect survey --no-auto-finalize -r journals -- world
    cp -a journals merged
    advmpi --merge -r merged
    for name in "${REPORTS[@]}"; do
        advmpi --report "$name" -r merged --report-output "$name.json"
    done
}

capped() (
    ulimit -v 500000
    DEADLINE_S=30 with_deadline advmpi "$@"
)

# Makes p a copy of the project "journals" or "merged", and FILE its one file.
copy_of() {
    rm -rf p
    cp -a "$BATS_FILE_TMPDIR/$1" p
    FILE=$(find p -name '*.journal' -o -name advmpi.h5)
}

# flip OFFSET: changes one bit of FILE.
flip() {
    local byte
    byte=$(od -An -tu1 -j "$1" -N1 "$FILE")
    printf %b "\\0$(printf %o $((byte ^ 1 << $1 % 8)))" |
        dd of="$FILE" bs=1 seek="$1" conv=notrunc status=none
}

# honest PROJECT REPORT...: each report is refused in words, is the true one, or owns up.
honest() {
    local name
    for name in "${@:2}"; do
        run --separate-stderr capped --report "$name" --format json -r "$1"
        echo "$name of $1: status $status: $stderr"
        if ((status != 0)); then
            [[ $status == 1 && -z $output && $stderr == advmpi:* && $stderr != *"out of memory"* ]]
        elif [[ $output != "$(<"$BATS_FILE_TMPDIR/$name.json")" ]]; then
            jq -e '.run | .status == "partial" or any(.notes[]; test("damaged"))' <<<"$output"
        fi
    done
}

# Neither --import-dir nor --merge may turn the damage of p into figures.
honest_when_merged() {
    rm -rf q
    run capped --merge -r q --import-dir p
    [[ $status == [01] && $output == advmpi:* ]]
    honest q "$@"
    run capped --merge -r p
    [[ $status == [01] && $output == advmpi:* ]]
    honest p "$@"
}

# all_refuse PATTERN: and they leave FILE as it is.
all_refuse() {
    local action before
    before=$(stat -c '%i %s %y' "$FILE")
    for action in "--report summary -r p" "--merge -r p" "--merge -r q --import-dir p"; do
        # shellcheck disable=SC2086
        run -1 --separate-stderr capped $action
        echo "$action: $stderr"
        [[ -z $output && $stderr == advmpi:*$1* ]]
    done
    [[ $(stat -c '%i %s %y' "$FILE") == "$before" && ! -e q/advmpi.h5 ]]
}

@test "a sound project and sound journals give the same reports under the memory cap" {
    for kind in merged journals; do
        copy_of $kind
        for name in "${REPORTS[@]}"; do
            capped --report "$name" --format json -r p | cmp - "$BATS_FILE_TMPDIR/$name.json"
        done
    done
}

@test "a truncated project is refused" {
    copy_of merged
    for size in -1 5000 40; do
        truncate -s $size "$FILE"
        all_refuse "advmpi.h5*damaged"
    done
    truncate -s 0 "$FILE"
    all_refuse "advmpi.h5*empty"
}

@test "a flipped bit in a project changes no figure" {
    parts=${DAMAGE_PLACES:-4}
    for ((part = 1; part <= parts; part++)); do
        copy_of merged
        flip $(($(stat -c %s "$FILE") * part / parts - 9))
        honest p "${REPORTS[@]}"
        honest_when_merged callsites
    done
}

@test "a journal that is cut or has a flipped bit gives its sound part, and says so" {
    parts=${DAMAGE_PLACES:-2}
    for ((part = 1; part <= parts; part++)); do
        for harm in flip "truncate -s"; do
            copy_of journals
            offset=$(($(stat -c %s "$FILE") * part / parts - 9))
            if [[ $harm == flip ]]; then flip $offset; else truncate -s $offset "$FILE"; fi
            honest_when_merged callsites summary
        done
    done
    honest p "${REPORTS[@]}"
    assert_report runs '.rows[] | .status == "partial", any(.notes[]; test("damaged"))' -r p
}

@test "foreign files are refused and left alone" {
    copy_of merged
    seq 1000 >"$FILE"
    all_refuse "not an HDF5 file"
    rm "$FILE" && mkfifo "$FILE"
    all_refuse "not a regular file"
    copy_of journals
    seq 1000 >"$FILE"
    all_refuse "holds no record that can be read"
    rm "$FILE" && mkfifo "$FILE"
    all_refuse "is no journal"
}

@test "a newer advmpi's project and journal are refused and left alone" {
    copy_of merged
    "$SYSTEM_PYTHON" -c 'import h5py; h5py.File("p/advmpi.h5", "r+").attrs["major"] = 2'
    all_refuse "format 2, from a newer advmpi"
    copy_of journals
    # The version is the eighth byte, and is also mixed into the checksum after it.
    "$SYSTEM_PYTHON" -c 'import sys; f = open(sys.argv[1], "r+b"); b = bytearray(f.read(9))
b[7] ^= 3; b[8] ^= 3; f.seek(0); f.write(b)' "$FILE"
    all_refuse "format 2, from a newer advmpi"
}

@test "a journal with a huge hole gives what comes before it, and one past the limit is refused" {
    copy_of journals
    truncate -s 2T "$FILE"
    all_refuse "larger than a journal may be"
    truncate -s 900G "$FILE"
    capped --merge -r p
    assert_report mpi 'any(.run.notes[]; test("damaged")),
        (.rows[] | select(.call == "MPI_Allreduce").calls == 2)' -r p
}

@test "a long rank list costs little memory, and an endless multi-prog file is refused" {
    copy_of merged
    run -0 capped --report ranks -r p --ranks "0,node:$(printf 'a,%.0s' {1..60000})b"
    run -2 capped --multi-prog /dev/zero
    [[ $output == *"/dev/zero: File too large"* ]]
}
