#!/usr/bin/env bats
# The manual's pages on the project file.

load ../helpers

DOC=$SOURCE_ROOT/share/doc

@test "the manual lists the columns of the schemas (else: make update-docs)" {
    compile columns "$SOURCE_ROOT/share/build/columns.c" "$SOURCE_ROOT"/src/base/*.c \
        "$SOURCE_ROOT"/src/profile/{profile,results,run,table}.c \
        -O0 -D_GNU_SOURCE -I"$SOURCE_ROOT/src" -lm
    columns data <"$DOC/file-format.md" >file-format.md
    diff -u "$DOC/file-format.md" file-format.md
    columns reports <"$DOC/columns.md" >columns.md
    diff -u "$DOC/columns.md" columns.md
}

@test "the h5py example on the page is read_project.py" {
    awk '/^```/ { inside = /python/; next } inside' "$DOC/file-format.md" >example.py
    diff -u "$DOC/read_project.py" example.py
}
