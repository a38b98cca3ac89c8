#!/usr/bin/env bats
# The check of includes, on small trees that break the layout.

load ../helpers

# write FILE [INCLUDE...]
write() {
    mkdir -p "${1%/*}"
    printf '#include %s\n' '<stdio.h>' "${@:2}" >"$1"
}

check() {
    "$SOURCE_ROOT/tests/lint/includes.py" "$@"
}

@test "includes that point down pass" {
    write src/base/log.h
    write src/store/store.h '"base/log.h"'
    write src/store/file.c '"store/store.h"' '<hdf5.h>'
    write src/merge/merge.c '"store/store.h"'
    write mpi/writer.c '"store/store.h"' '<mpi.h>'
    run -0 check src/*/* mpi/*
    [ -z "$output" ]
}

@test "an include that points up fails, however it is spelled" {
    write src/merge/merge.h
    for include in '"merge/merge.h"' '"../merge/merge.h"' '<src/merge/merge.h>'; do
        write src/store/file.c "$include"
        run -1 check src/store/file.c
        [[ $output == "src/store/file.c:2: src/store may not use src/merge"* ]]
    done
}

@test "the preloaded layer may not use the store" {
    write src/store/store.h
    write mpi/requests.c '"store/store.h"'
    run -1 check mpi/requests.c
    [[ $output == *"mpi may not use src/store"* ]]
}

@test "a third-party header fails outside its owner" {
    write src/merge/merge.c '<hdf5.h>'
    run -1 check src/merge/merge.c
    [ "$output" = "src/merge/merge.c:2: hdf5.h is only for src/store/*" ]
}

@test "a third-party header fails when its owner's headers pass it on" {
    write src/binary/inner.h '<gelf.h>' '"binary/elf.h"'
    write src/binary/elf.h '"binary/inner.h"'
    write src/unwind/rules.c '"binary/elf.h"'
    run -1 check src/unwind/rules.c
    [[ $output == *"gelf.h is only for src/binary/*, but comes in through binary/elf.h" ]]
}

@test "a folder that the layout lacks fails" {
    write src/extras/extra.c
    run -1 check src/extras/extra.c
    [[ $output == *"src/extras is not a folder of the layout" ]]
}
