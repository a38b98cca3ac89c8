# Counts results over several test programs. The tally is a file with one line for each result:
# "passed", "failed" or "skipped", then the name. A script that inherits ADV_TALLY adds to it, and
# leaves the total to the script that opened it.

tally_open() {
    TALLY_OWNED=
    if [[ -z ${ADV_TALLY:-} ]]; then
        TALLY_OWNED=yes
        ADV_TALLY=$(mktemp)
    fi
    TALLY=$ADV_TALLY
    # Tests of this file open tallies of their own.
    unset ADV_TALLY
}

# tally_add RESULT NAME
tally_add() {
    echo "$1 $2" >>"$TALLY"
}

tally_count() {
    grep -ac "^$1 " "$TALLY" || true
}

# tally_check NAME COMMAND...: one result, which is the command's status.
tally_check() {
    local name=$1
    shift
    echo "== $name"
    if "$@"; then
        tally_add passed "$name"
    else
        tally_add failed "$name"
    fi
}

# Copies TAP to standard output, and tallies it under a name.
tally_read_tap() {
    local line plan=none seen=0
    while IFS= read -r line || [[ -n $line ]]; do
        printf '%s\n' "$line"
        if [[ $line =~ ^1\.\.([0-9]+)$ ]]; then
            plan=${BASH_REMATCH[1]}
        elif [[ $line =~ ^(not )?ok\ [0-9]+\ (.*)$ ]]; then
            seen=$((seen + 1))
            case $line in
            not*) tally_add failed "$1: ${BASH_REMATCH[2]}" ;;
            *' # skip'*) tally_add skipped "$1: ${BASH_REMATCH[2]}" ;;
            *) tally_add passed "$1: ${BASH_REMATCH[2]}" ;;
            esac
        fi
    done
    if ((seen == 0)); then
        tally_add failed "$1: ran no tests"
    elif [[ $plan != "$seen" ]]; then
        tally_add failed "$1: gave $seen results, and its plan was $plan"
    fi
}

# tally_tap NAME COMMAND...: the results that the command prints as TAP. It is a failure too if
# there are none, if some are missing, or if the command fails after all its tests passed.
tally_tap() {
    local name=$1 failed_before status
    shift
    echo "== $name"
    failed_before=$(tally_count failed)
    "$@" </dev/null | tally_read_tap "$name"
    status=${PIPESTATUS[0]}
    if ((status != 0 && $(tally_count failed) == failed_before)); then
        tally_add failed "$name: ended with status $status"
    fi
}

tally_skips_as_failures() {
    sed -i 's/^skipped /failed /' "$TALLY"
}

# Prints the failures and the total. Succeeds if something ran and nothing failed.
tally_close() {
    local passed failed skipped
    [[ -n $TALLY_OWNED ]] || return 0
    [[ -s $TALLY ]] || tally_add failed "no test ran"
    passed=$(tally_count passed) failed=$(tally_count failed) skipped=$(tally_count skipped)
    echo
    sed -n 's/^failed /FAILED /p' "$TALLY"
    rm -f "$TALLY"
    if ((skipped > 0)); then
        echo "$passed passed, $failed failed, $skipped skipped"
    else
        echo "$passed passed, $failed failed"
    fi
    ((failed == 0))
}
