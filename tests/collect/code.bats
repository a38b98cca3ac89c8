#!/usr/bin/env bats
# shellcheck disable=SC2016 # the variables are those of jq
load collect

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/work"
    cd "$BATS_FILE_TMPDIR/work" || return
    cp "$BATS_TEST_DIRNAME/programs/listed.c" .
    touch -d '1 minute ago' listed.c
    cc -O2 -g -o listed listed.c -lm
    advmpi --quiet --collect survey --interval 2 -- ./listed
    objdump -d --no-show-raw-insn listed >objdump.txt
    rm listed
}

report() {
    advmpi --project-dir "$BATS_FILE_TMPDIR/work" --format json --report "$@"
}

# holds [JQ-OPTION...] FILTER: FILTER is true of standard input, which must not be empty.
holds() {
    [[ $(jq "$@") == true ]]
}

loop_id() {
    report survey | jq '.rows[] | select(.kind == "loop" and .function == "relax") | .id'
}

@test "the instructions of a hot loop are objdump's, with named targets, once the binary is gone" {
    report assembly --filter "within_id=$(loop_id)" >listing.json
    holds '.rows | any(.instruction | test("^divsd xmm")) and
        any(.instruction | test("^call 0x[0-9a-f]+ <cbrt@plt>$")) and
        any(.target_address != null and .target_address < .address) and
        any(.function == "damp" and .within_line > .line)' <listing.json
    for address in $(jq '.rows[].address' listing.json); do
        grep -q "^ *$(printf %x "$address"):" "$BATS_FILE_TMPDIR/work/objdump.txt"
    done
}

@test "the lines and the instructions of a place add up to its self time" {
    report survey >survey.json
    for name in source assembly; do
        report "$name" | holds --slurpfile survey survey.json '
            [.rows[] | select(.module == "listed" and .samples > 0)] | group_by(.id) |
            length >= 2 and all(.[0].id as $id |
                ($survey[0].rows[] | select(.id == $id)) as $place |
                (map(.samples) | add) == $place.samples and
                ((map(.self_s) | add) - $place.self_s | fabs) < 1e-6)'
    done
}

@test "source text is the file's, and says when it is newer, missing or left out" {
    local id
    id=$(loop_id)
    report source --filter "id=$id" | holds --rawfile file "$BATS_FILE_TMPDIR/work/listed.c" '
        ($file | split("\n")) as $lines | .rows | length > 6 and
        all((.text // "") == $lines[.line - 1] and .newer == false and .reason == null)'
    report source --no-source-text | holds '.rows | length > 0 and
        all(.text == null and .samples > 0 and (.reason | contains("--no-source-text")))'
    touch "$BATS_FILE_TMPDIR/work/listed.c"
    report source --filter "id=$id" | holds '.rows | length > 6 and all(.newer)'
    rm "$BATS_FILE_TMPDIR/work/listed.c"
    report source --filter "id=$id" | holds '.rows | length > 0 and
        all(.text == null and .newer == null and (.reason | contains("--search-dir")))'
}

@test "an imported run keeps its instructions" {
    advmpi --merge --project-dir imported --import-dir "$BATS_FILE_TMPDIR/work"
    local rows='[.rows[] | select(.module == "listed") | [.address, .instruction, .samples]]'
    report assembly | jq -c "$rows" >before.json
    advmpi --project-dir imported --report assembly --format json | jq -c "$rows" >after.json
    holds 'length > 5' <before.json
    cmp before.json after.json
}

@test "a run keeps its instructions when a late task extends it after the binary has gone" {
    cc -O2 -g -o listed "$BATS_TEST_DIRNAME/programs/listed.c" -lm
    export PMIX_NAMESPACE=7 OMPI_COMM_WORLD_SIZE=2
    OMPI_COMM_WORLD_RANK=0 survey --no-auto-finalize -- ./listed
    advmpi --merge
    OMPI_COMM_WORLD_RANK=1 survey --no-auto-finalize -- true
    rm listed
    advmpi --merge
    advmpi --report assembly --format json |
        holds '.run.profiled_ranks == "0-1" and any(.rows[]; .function == "damp" and .samples > 0)'
}
