#!/bin/bash
# Debian 13's own recorders on the newest PREEMPT_RT kernel, and what an earlier boot left.
# shellcheck disable=SC2154,SC2016,SC2086,SC2317 source=/dev/null
source "${0%/*}/common.sh"
kept=$tracing/instances/kept

if [[ ! -e $results/sleeper.txt ]]; then
  echo 1 >$kept/events/sched/sched_switch/enable
  echo 1 >$kept/events/timer/hrtimer_expire_entry/enable
  echo 1 >$kept/tracing_on
  cp /usr/bin/sleep earlier-boot
  ./earlier-boot 0.1 &
  wait $!
  echo 0 >$kept/tracing_on
  cat $kept/trace >"$results/earlier.txt"
  echo $! >"$results/sleeper.txt"
  echo b >/proc/sysrq-trigger
fi
cat $kept/last_boot_info >last-boot-info.txt
record last-boot-text --extract --instance kept
record last-boot --extract --instance kept --consume

run trace-cmd trace-cmd record -o trace-cmd.dat -e sched -e irq -e timer workload spikes 2

run perf perf sched record -o perf.data -- workload spikes 4
perf script -i perf.data --ns -F cpu,time,event >perf-script.txt
perf sched latency -i perf.data -p >perf-latency.txt

cp /tmp/bin/workload /tmp/bin/hog
(until [[ -e rtla.status ]]; do sleep 3; chrt -f 99 hog count 200000000; done) &
RTLA_NO_BPF=1 run rtla rtla timerlat top -q -k -c 0 -d 30s -p 20000 -T 200000 --trace=rtla.txt
wait
