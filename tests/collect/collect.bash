# Shared by the collector's tests, which start with `load collect`.
load ../helpers

# What stands before advmpi on the command line.
LAUNCH=()

launch_through() {
    LAUNCH+=("$@")
}

# survey [ADVMPI-OPTION...] -- PROGRAM...
survey() {
    with_deadline "${LAUNCH[@]}" advmpi --collect survey "$@"
}

# Later surveys run without privileges, in the current directory.
become_ordinary_user() {
    local folder=$PWD
    ((EUID == 0)) || return 0
    chmod a+rwx .
    while [[ $folder == "$BATS_RUN_TMPDIR"/* ]]; do
        folder=${folder%/*}
        chmod a+x "$folder"
    done
    chmod -R a+rX "$BATS_FILE_TMPDIR"
    LAUNCH=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
}

# The kernel's own verdict, as containers may withhold the capability from root.
may_sample_kernel() {
    local capabilities
    (($(</proc/sys/kernel/perf_event_paranoid) < 2)) && return
    capabilities=0x$("${LAUNCH[@]}" sed -n 's/^CapEff:\t//p' /proc/self/status)
    grep -q ' 4294967295$' /proc/self/uid_map && ((capabilities & (1 << 21 | 1 << 38)))
}

# assert_function NAME FILTER: FILTER is true of that function's row in the survey.
assert_function() {
    assert_report survey ".rows[] | select(.kind == \"function\" and .function == \"$1\") | $2"
}

# assert_stack PATTERN: stacks that match hold most of the samples.
assert_stack() {
    advmpi --report top-down --format folded |
        awk -v pattern="$1" '{ print } /^\[kernel or unsampled/ { next }
            { all += $NF } $0 ~ pattern { found += $NF }
            END { exit !(found > 0.7 * all) }'
}

# line_of SOURCE COMMENT
line_of() {
    grep -nE "(/\*|!) $2( \*/)?\$" "$BATS_TEST_DIRNAME/programs/$1" | cut -d: -f1
}
