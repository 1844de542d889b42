#!/bin/bash
# The cases of user stacks, on Linux 6.1 and two CPUs. The programs are in ./programs.
# shellcheck disable=SC2154,SC2016,SC2086,SC2317 source=/dev/null
source "${0%/*}/common.sh"

cp -r "$results/programs" /tmp/programs
mixer=(/tmp/programs/mixer /tmp/programs/journal.so)
stripped=(/tmp/programs/stripped/mixer /tmp/programs/stripped/journal.so)

# The shell forks, and its child execs.
record mixer --user-stacks --json -- sh -c '"$@"; sleep 0.01' sh "${mixer[@]}"
record stripped --user-stacks --sample-rate 99 -- "${stripped[@]}"

mkfifo /tmp/go
sh -c 'read -r _ </tmp/go; sleep 0.01; sleep 0.01' &
chosen=$!
echo $chosen >chosen.txt
let_go() { workload calls 1 && echo >/tmp/go && wait $chosen && kill "$client"; }
while_recording chosen let_go --user-stacks -P $chosen

nap() { sleep 0.3 && kill "$client"; }
while_recording flight nap --user-stacks --flight

# perf 6.1 mistakes the C library of the program before an exec for the new one, so that one is static.
mkfifo /tmp/done
busybox sh -c 'read -r _ </tmp/go; exec "$@" >/tmp/done' sh "${stripped[@]}" &
run perf perf record -q -a -o perf.data --buildid-mmap --call-graph dwarf,4096 \
  -e sched:sched_switch -e sched:sched_waking -- sh -c 'echo >/tmp/go; cat /tmp/done'
