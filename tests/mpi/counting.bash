# Compares reports with what programs say that they did; counts.h describes how they say it.

# survey RANKS [ADVMPI-OPTION...] -- PROGRAM...
survey() {
    mpi_run "$1" advmpi --collect survey --quiet "${@:2}"
}

expected_counts() {
    awk '{ count[$1] += $2; sent[$1] += $3; received[$1] += $4 }
        END { for (name in count)
            printf "%s %.0f %.0f %.0f\n", name, count[name], sent[name], received[name] }' \
        expected.* | sort
}

reported_counts() {
    {
        report mpi '.rows[] | "\(.call) \(.calls) \(.bytes_sent) \(.bytes_received)"'
        report traffic '.rows[] | "\(.from_rank)>\(.to_rank) \(.messages) \(.bytes) 0"'
    } | sort
}

# counts_are_exact WRITER
counts_are_exact() {
    [ -s expected.0 ]
    diff <(expected_counts) <(reported_counts)
    assert_report runs ".rows[] | .writer == \"$1\" and .status == \"complete\""
}

# check_counts NAME RANKS [COMPILER-ARG...]
check_counts() {
    compile_mpi "$1" "counts_$1.c" "${@:3}"
    survey "$2" -- "$PROGRAMS/$1"
    counts_are_exact parallel
}
