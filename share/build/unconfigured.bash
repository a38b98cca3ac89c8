# rerun_in_unconfigured_tree ROOT SCRIPT [ARG...]: Autoconf refuses to build elsewhere once ROOT is
# configured in place. Then SCRIPT runs from a copy of the sources, which leaves that build alone.
rerun_in_unconfigured_tree() {
    [[ -e $1/config.status ]] || return 0
    echo "This tree is configured in place, so $2 uses a copy in build-copy"
    make -C "$1" --silent distdir distdir=build-copy >/dev/null || exit
    exec "$1/build-copy/$2" "${@:3}"
}
