#!/usr/bin/env bats
# "top" is the process that was started: the collector, or in the bare run the program.
load harm

setup_file() {
    compile listener programs/listener.c
    compile guest programs/guest.c -pthread
}

# steps CHECK STEPS
steps() {
    launch_through "$SYSTEM_PYTHON" "$BATS_TEST_DIRNAME/programs/sender.py" "$2"
    DEADLINE_S=20 unharmed "$1" listener
}

each_signal_arrives_once() {
    steps is_complete "send TERM $1, read, send USR1 $1, read, send INT $1, read, settle"
    did TERM USR1 INT 'ended with 7' 'status 0'
}

@test "a signal to the collector alone arrives once" {
    each_signal_arrives_once top
}

@test "a signal to the process group arrives once" {
    each_signal_arrives_once group
}

@test "a signal to every process, one after another, arrives once" {
    each_signal_arrives_once all
}

@test "a signal to the processes with the collector's command line arrives once" {
    steps is_complete 'send TERM matching, read, settle'
    did TERM 'ended with 7' 'status 0'
}

@test "a signal that is sent twice arrives twice, by whichever ways" {
    steps is_complete 'send TERM group, read, send TERM group, read, settle,
        send TERM program, read, send TERM top, read, send TERM top, read, settle'
    did TERM TERM TERM TERM TERM 'ended with 7' 'status 0'
}

@test "a queued signal keeps its value" {
    steps is_complete 'queue, read'
    did 'value 42' 'ended with 7' 'status 0'
}

@test "a signal that is repeated without pause arrives" {
    steps is_partial insist
    did 'ended with -1' 'status 0'
}

@test "Ctrl-C arrives once, and ends a program that does not catch it" {
    steps is_partial 'type ^C, read, settle, type default, read, type ^C, read'
    did INT 'done' 'end of output' 'ended with -2' 'status 0'
}

@test "Ctrl-Z stops the job, and it goes on after fg" {
    steps is_complete 'type ^Z, stopped, send CONT group, type hello, read'
    did 'stopped by SIGTSTP' 'done' 'ended with 7' 'status 0'
}

@test "a program that makes a process group of its own still gets the job's signals" {
    steps is_partial 'type leave, read, settle, send TERM group, read, send HUP group, read'
    did 'done' TERM 'end of output' 'ended with -1' 'status 0'
}

@test "a program that signals its own group gets that once, and its parent does not" {
    steps is_complete 'type group, read, read, settle, send USR1 top, read'
    did USR1 'done' USR1 'ended with 7' 'status 0'
}

@test "a program that signals its parent reaches it, also just before it ends" {
    steps is_complete 'type parent, read, parent, type parent'
    did 'done' 'the parent got SIGUSR1' 'done' 'ended with 7' 'the parent got SIGUSR1' 'status 0'
}

@test "SIGKILL to the collector ends the program" {
    steps is_partial 'settle, send KILL top, read'
    did 'end of output' 'ended with -9' 'status 0'
}

@test "blocked and ignored signals are inherited, and the status survives an ignored SIGCHLD" {
    launch_through env --block-signal=USR1,TERM --ignore-signal=HUP,PIPE,CHLD
    unharmed is_complete guest signals
    did 'HUP ignored' 'USR1 blocked' 'PIPE ignored' 'TERM blocked' 'CHLD ignored' 'status 3'
}

@test "a reader that goes away ends the program by SIGPIPE" {
    # shellcheck disable=SC2016
    launch_through env --default-signal=PIPE bash -c '"$@" | head -n 1; echo "${PIPESTATUS[0]}"' -
    unharmed is_partial yes
    did y 141 'status 0'
}
