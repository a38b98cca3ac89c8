# bats runs these around any selection of this folder's tests, also after a failure or Ctrl-C.

# shellcheck source=tests/slurm/cluster.bash
source "${BASH_SOURCE[0]%/*}/cluster.bash"

setup_suite() {
    start_cluster
}

teardown_suite() {
    stop_cluster
}
