#!/usr/bin/env bats
# Sites that refuse perf events.
load collect

setup_file() {
    compile deny programs/deny.c
    compile touchy programs/touchy.c -pthread
    compile touchy-static programs/touchy.c -pthread -static
    compile threads programs/threads.c -pthread
}

# assert_worked SAMPLER: the 0.2 s in touchy's work were sampled.
assert_worked() {
    assert_report summary ".run.sampler == \"$1\""
    assert_function work '.total_s > 0.1 and .total_s < 0.3'
}

@test "auto falls back to timers however perf events are refused, and says why once" {
    for rule in perf=EACCES perf=EPERM perf=ENOSYS enable; do
        with_deadline deny "$rule" advmpi --collect survey -- touchy 2>log
        assert_worked timer
        [ "$(grep -c '^advmpi: sampling with timers' log)" = 1 ]
    done
    grep -q 'never fire' log
}

@test "an ordinary user's threads are all sampled by timers, with names and whole stacks" {
    become_ordinary_user
    launch_through deny perf
    survey -- threads named
    assert_report threads '[.rows[].name] | sort == ["heavy", "light", "threads"]'
    assert_report threads '.rows[] | select(.name == "threads") | .blocked_s > 0.2'
    assert_function light '.total_s > 0.07'
    assert_stack ';start_thread;(light|heavy);'
}

@test "an ordinary user who may lock no more memory gets timers, and is told why" {
    (($(</proc/sys/kernel/perf_event_paranoid) >= 0)) || skip "this kernel sets no limit"
    compile hoard programs/hoard.c
    become_ordinary_user
    # A user of its own, whose allowance no other test takes or gives back.
    LAUNCH=("${LAUNCH[@]/=nobody/=61234}")
    "${LAUNCH[@]}" hoard true || skip "perf events are refused to ordinary users"
    launch_through prlimit --memlock=0 hoard
    survey -- touchy 2>log
    assert_worked timer
    grep -q 'sampling with timers.*ulimit -l' log
}

@test "timers list 200 short threads with their CPU time" {
    survey --sampler timer -- threads nested
    assert_report threads '.rows | length == 201'
    assert_report threads '.rows[] | select(.name != "threads") | .cpu_s > 0.001'
}

@test "a lone task that insists on perf events is refused before it starts" {
    launch_through deny perf=EACCES
    run -1 survey --sampler perf -- touch started
    [[ ${#lines[@]} == 1 && $output == *'perf_event_open: Permission denied'* && ! -e started ]]
}

@test "a job that insists on perf events gets timers, one warning, and its MPI call sites" {
    compile_mpi brief programs/brief.c
    mpi_run 2 deny perf advmpi --collect survey --sampler perf -- brief 2>log
    [ "$(grep -c 'sampling with timers instead' log)" = 1 ]
    assert_report summary '.run.sampler == "timer"'
    advmpi --report callsites | grep -q 'brief\.c'
}

@test "timers need no room on the smallest stack or a small alternate stack" {
    survey --sampler timer --interval 1 -- touchy small
    assert_worked timer
}

@test "timers survive a program that resets and blocks all signals and closes all descriptors" {
    survey --sampler timer --interval 1 -- touchy shut
    assert_worked timer
}

@test "timers leave setuid and cancellation working" {
    survey --sampler timer --interval 1 -- touchy setuid
    assert_worked timer
}

@test "5,000 threads leave no timer or mapping behind" {
    survey --sampler timer -- touchy churn
    assert_report threads '.rows | length == 5001'
}

@test "a timer that expires during exec does not kill the next program" {
    survey --sampler timer --interval 0.1 -- touchy exec 300
    assert_report summary '.run.ending == "exit 0"'
}

@test "timers work beside -pg and AddressSanitizer" {
    compile touchy-pg programs/touchy.c -pthread -pg
    compile touchy-asan programs/touchy.c -pthread -fsanitize=address
    survey --sampler timer -- touchy-pg
    assert_worked timer
    [ -s gmon.out ]
    survey --sampler timer -- touchy-asan
    assert_worked timer
}

@test "timers give whole stacks where process_vm_readv is refused too" {
    launch_through deny perf,ptrace,readv
    survey -- touchy
    assert_stack ';start_thread;work'
}

@test "neither timers nor ptrace cause EINTR" {
    for program in touchy touchy-static; do
        survey --sampler timer --interval 1 -- "$program" eintr
        assert_report summary '.run.samples > 0'
    done
}

@test "ptrace shortens no blocking transfer, and joins no packets" {
    compile bulk programs/bulk.c -pthread -static
    launch_through deny perf
    for how in write{,v}:{pipe,socket} send{,msg,file}:socket handled:pipe read:device packets:socket; do
        survey --interval 1 -- bulk "${how%:*}" "${how#*:}"
        assert_report summary '.run.sampler == "ptrace"'
    done
}

@test "static and static-pie programs are sampled through ptrace, and keep their exit status" {
    compile touchy-pie programs/touchy.c -pthread -static-pie
    become_ordinary_user
    launch_through deny perf
    survey -- touchy-pie
    assert_worked ptrace
    run -7 survey -- sh -c 'touchy-static; exit 7'
    assert_worked ptrace
}

@test "ptrace loses no signal and leaves job control alone" {
    for mode in signals jobs; do
        survey --sampler timer --interval 0.1 -- touchy-static "$mode"
        assert_report summary '.run.sampler == "ptrace"'
    done
}

@test "a program started with an empty environment is sampled through ptrace, with a note" {
    survey --sampler timer -- env -i "$PROGRAMS/touchy"
    assert_worked ptrace
    assert_report summary '.run.notes | tostring | contains("without LD_PRELOAD")'
}

@test "where ptrace is refused too, a static program gets its CPU time and a note" {
    launch_through deny perf,ptrace
    survey -- touchy-static
    assert_report summary '.run.notes | tostring | contains("was not sampled: ptrace")'
    assert_report ranks '.rows[].cpu_s > 0.15'
}

@test "threads that are refused a timer run on, with a note" {
    launch_through deny perf,timer
    survey -- touchy
    assert_report summary '.run.notes | tostring | contains("refused a timer")'
}

@test "time spent paused or stopped is left out under timers and ptrace" {
    for program in touchy touchy-static; do
        survey --sampler timer --start-paused -- "$program"
        assert_report ranks '.rows[].cpu_s < 0.05'
        survey --sampler timer --stop-after 50ms -- sh -c "sleep 0.5; $program"
        assert_report ranks '.rows[].cpu_s < 0.1'
    done
}
