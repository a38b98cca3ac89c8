#!/usr/bin/env bats
load collect

setup_file() {
    compile phases programs/phases.c
}

assert_self_times_add_up() {
    local cpu_s
    cpu_s=$(report ranks '.rows[0].cpu_s')
    assert_report survey "[.rows[].self_s] | add - $cpu_s | fabs < 0.001"
}

check_blocked_time() {
    survey -- phases compute 0.1 sleep 0.6 compute 0.1
    assert_function doze '.blocked_s > 0.3 and .total_s < 0.1'
    assert_report survey '[.rows[] | select(.function != "doze") | .blocked_s] | add < 0.2'
}

@test "system time goes to the function that made the calls" {
    may_sample_kernel || skip "sampling the kernel is a privilege"
    survey -- phases compute 0.2 kernel 0.4
    assert_function read_zeros '.total_s > 0.25'
    assert_report ranks '.rows[].cpu_s | . > 0.55 and . < 1.2'
    assert_self_times_add_up
}

@test "an ordinary user's system time has a row of its own" {
    become_ordinary_user
    survey -- phases compute 0.2 kernel 0.4
    if may_sample_kernel; then
        assert_function read_zeros '.total_s > 0.25'
    else
        assert_function '[kernel or unsampled]' '.self_s > 0.25'
    fi
    assert_function compute '.total_s > 0.1 and .total_s < 0.4'
    assert_self_times_add_up
}

@test "time blocked goes to the user's function" {
    check_blocked_time
}

@test "an ordinary user gets time blocked too" {
    become_ordinary_user
    check_blocked_time
}

@test "a wrapper script's idle time is not time blocked" {
    cat >wrapper <<'SCRIPT'
sleep 0.3
output=$(phases compute 0.3 | tee log)
phases compute 0.3 &
wait
SCRIPT
    survey -- sh wrapper
    assert_report survey '[.rows[].blocked_s] | add < 0.15'
}

@test "a program under a wrapper script keeps its time blocked" {
    survey -- bash -c 'phases sleep 0.6 | cat'
    assert_function doze '.blocked_s > 0.3'
    assert_report survey '[.rows[] | select(.function != "doze") | .blocked_s] | add < 0.2'
}

@test "time slices are merged to stay at most 64, and add up" {
    survey -- phases compute 0.2 sleep 1.4 compute 0.2
    "$SYSTEM_PYTHON" - <<'PYTHON'
import h5py

(run,) = h5py.File("advmpi.h5")["runs"].values()
rank, slices, samples = (run["data"][name][:] for name in ("ranks", "slice_samples", "samples"))
elapsed_ns, slice_ns = rank["elapsed_ns"][0], rank["slice_ns"][0]
assert 0 <= slices["slice"].min() and slices["slice"].max() < 64, slices
assert slices["slice"].max() * slice_ns <= elapsed_ns, rank
assert (slices["slice"].max() - slices["slice"].min()) * slice_ns > 1.3e9, slices
assert slices["cpu_ns"].sum() == samples["cpu_ns"][samples["samples"] > 0].sum() > 0.2e9
assert samples["cpu_ns"].sum() == rank["cpu_ns"][0]
PYTHON
}

@test "a program of 1 ms leaves a complete run" {
    survey -- phases compute 0.001
    assert_report threads '.run.status == "complete", [.rows[].name] == ["phases"]'
    assert_report threads '.rows[].cpu_s >= 0.001'
    assert_report ranks '.rows[].cpu_s >= 0.0009'
    assert_self_times_add_up
    [ "$(ls -A)" = advmpi.h5 ]
}
