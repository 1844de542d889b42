#!/bin/bash
# The cases for Linux 6.12 PREEMPT_RT, on two CPUs.
# shellcheck disable=SC2154,SC2016,SC2086,SC2317 source=/dev/null
source "${0%/*}/common.sh"

# Someone else is tracing all through this part.
mkdir $tracing/instances/theirs
echo 'p:theirs/open do_sys_openat2' >$tracing/kprobe_events
echo sched:sched_process_exec | tee $tracing/{,instances/theirs/}set_event >/dev/null
note_state
run basic wakeline-record record -o "it's a \"trace\".dat" --json -- sh -c \
  'echo "B|1|$1" >/sys/kernel/tracing/trace_marker; echo E >"$WAKELINE_MARKER"
   cyclictest -q -t1 -p50 -i2000 -l200' sh "two  'words'"
record top-level-busy --top-level -d 1
run check wakeline-record check --json
echo 0 | tee $tracing/{,instances/theirs/}tracing_on >/dev/null
note_state
cat $tracing/trace >theirs.txt
record extract --extract
cat $tracing/trace >theirs-later.txt
cat $tracing/instances/theirs/trace >their-instance.txt
record consume --extract --instance theirs --consume
rmdir $tracing/instances/theirs
: >$tracing/set_event
: >$tracing/kprobe_events
: >$tracing/trace
echo 1 >$tracing/tracing_on
note_state

interrupt() { sleep 0.2 && kill -INT "$client" "$server"; }
while_recording interrupt interrupt -e sched_switch -- sleep 100

kill_client() { sleep 0.2 && kill -KILL "$client"; }
while_recording client-killed kill_client -e sched_switch

kill_server() { kill -KILL "$server"; }
while_recording server-killed kill_server -e sched_switch --kprobe do_sys_openat2 \
  --set tracing_thresh=77
record after-kill --preset none -d 0.1

starve() { kill -STOP "$server" && workload calls 3000 && kill -CONT "$server" && interrupt; }
while_recording lost starve -e sys_enter_getppid -b 8

mkdir /tmp/small
mount -t tmpfs -o size=600k small /tmp/small
TMPDIR=/tmp/small run full wakeline-record record -o /tmp/small/full.dat -e raw_syscalls -b 128 -- \
  workload calls 100000000
mv /tmp/small/* .
mount -o remount,size=100k /tmp/small
run fits wakeline-record record -o /tmp/small/fits.dat -e sys_enter_getppid -- workload calls 5
mv /tmp/small/* .
mkdir /tmp/roomy
TMPDIR=/tmp/roomy run no-room wakeline-record record -o /tmp/small/no-room.dat --json \
  -e raw_syscalls -- workload calls 30000
mv /tmp/roomy/* no-room.dat
TMPDIR=/tmp/small run nowhere wakeline-record record -o /tmp/small/nowhere.dat -e raw_syscalls -- \
  workload calls 100000000
mv /tmp/small/* nowhere.cut

cp /tmp/bin/workload program
run own-program wakeline-record record -o ./program -- ./program calls 1
cp fits.dat again.dat
record again --extract
run namespace unshare -pf --mount-proc wakeline-record record -o namespace.dat -F -- workload calls 1
run whole-namespace unshare -pf --mount-proc wakeline-record record -o whole-namespace.dat \
  --preset scheduler -d 0.1
echo 0 >/sys/devices/system/cpu/cpu1/online
note_state
record offline --cpus 1 -d 0.1
record one-online --preset scheduler -d 0.1
echo 1 >/sys/devices/system/cpu/cpu1/online
note_state

# Nobody reads this pipe.
mkfifo /tmp/unread
exec 8<>/tmp/unread
unread() { "$@" >/tmp/unread; }
run unread unread timeout -s KILL 30 wakeline-record record -o unread.dat -e raw_syscalls --print \
  -d 0.3 -- workload calls 5000
run unread-term unread timeout -s KILL 30 sh -c 'exec "$@" 2>&1' sh wakeline-record record \
  -o unread-term.dat --preset scheduler --print -- sh -c 'sleep 0.3; kill $PPID; exec sleep 60'
exec 8>&-

record spike --preset scheduler --stop-over 400ms --task victim -b 64 -d 20 --json -- \
  workload spike 600
record stop-marker --preset none --stop-marker xrun -d 20 --json -- sh -c \
  'echo fine >"$WAKELINE_MARKER"; echo "an xrun!" >"$WAKELINE_MARKER"; exec sleep 20'
record cyclictest-break -e sched_switch --flight --json -- \
  cyclictest -q -t1 -p50 -i1000 -D20 -b1 --tracemark

sleep 100 &
end_attached() { kill "$attached"; }
attached=$!
while_recording attach end_attached --attach $attached -F -e sched_process_exit -d 20

fill_ring() { workload calls 3000 && kill -USR1 "$client"; }
while_recording ring fill_ring -e sys_enter_getppid --flight -b 8

record graph -p function_graph -l 'do_sys_openat2' -l 'getname*' -l 'do_fil?_open' \
  -g do_sys_openat2 --max-graph-depth 2 -F -- workload calls 1
for tracer in wakeup wakeup_rt; do
  record $tracer -p $tracer -O nofunction-trace --json -- chrt -f 50 sleep 0.1
done
record wakeup_dl -p wakeup_dl -O nofunction-trace --json -- \
  chrt -d -T 5000000 -P 10000000 0 sleep 0.1
record timerlat -p timerlat --cpus 1 --set osnoise/timerlat_period_us=20000 -d 0.4
record osnoise -p osnoise --cpus 1 --set osnoise/runtime_us=20000 --set osnoise/period_us=100000 \
  -d 0.5
record hwlat -p hwlat --set hwlat_detector/width=100000 --set hwlat_detector/window=200000 \
  --set tracing_thresh=1 -d 0.7
record irqsoff -p irqsoff

record selection -e sched_switch -f 'prev_comm == "sleep"' --stack sched_switch \
  -e 'sched:sched_process_e*' --exclude sched_process_exit -M 2 -C boot -- \
  sh -c 'taskset 1 workload calls 1; taskset 2 sleep 0.05'
record trigger -e sys_enter_getppid -R traceoff -T -d 20 --json -- \
  sh -c 'workload calls 5; exec sleep 20'
record print -e sys_enter_getppid --print -F -c --tgids -- sh -c 'workload threads; workload calls 3'
record bad-filter -e sched_switch -f 'prev_pie == 1'
record bad-event -e sched_swich

mkdir $tracing/instances/moving
echo raw_syscalls:sys_enter >$tracing/instances/moving/set_event
note_state
record extract-moving --extract --instance moving
rmdir $tracing/instances/moving
note_state

run caller /usr/bin/python3 -BS "${0%/*}/caller.py"
run shared-folder wakeline-record record -o "$results/shared-folder.dat" -e sched_switch -- sleep 0.1
record shared-option --preset none -O func_stack_trace -d 0.01
run closed-streams sh -c 'wakeline-record record -o closed-streams.dat --json -e sched_switch \
  -d 0.3 <&- >&- 2>&-'
