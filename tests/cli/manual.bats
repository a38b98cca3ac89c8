#!/usr/bin/env bats
# The installed man page.

load ../helpers

@test "advmpi(1) formats without warnings and has every option of --help" {
    page=$(dirname "$(command -v advmpi)")/../share/man/man1/advmpi.1
    LC_ALL=C MANWIDTH=80 man --warnings --local-file "$page" >page.txt 2>warnings
    [ ! -s warnings ]
    mapfile -t options < <(advmpi --help | grep -Eo -- '--[a-z][a-z-]+' | sort -u)
    ((${#options[@]} > 10))
    for option in "${options[@]}"; do
        grep -Eq -- "^ +(-., )?$option( |$)" page.txt
    done
}
