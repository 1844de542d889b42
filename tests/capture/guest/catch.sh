#!/bin/bash
# The cases of --catch, on one CPU whose clock counts instructions, so that only the planted spikes
# pass the limit. Counting is slow, so all the recorders watch one run of the workload.
# shellcheck disable=SC2154,SC2016,SC2086,SC2317 source=/dev/null
source "${0%/*}/common.sh"

# Each recorder would read all of them.
LC_ALL=C grep --no-group-separator -A1 -wF -e hrtimer_wakeup -e tracing_mark_write /proc/kallsyms >/tmp/kallsyms
mount --bind /tmp/kallsyms /proc/kallsyms

# beside NAME OPTION...: records until descriptor 8 is closed.
beside() {
  (wakeline-record record --watch-stdin --json -o "$@" >"$1.out" 2>"$1.err"
    echo $? >"$1.status") </tmp/hold 8>&- &
  until [[ -s $1.out || -s $1.status ]]; do read -rt 0.02 -u 8; done
}
mkfifo /tmp/hold
exec 8<>/tmp/hold
victim=(--task victim -b 256 --preset scheduler --stop-over 1500us)
timers=(-e hrtimer_start -e 'hrtimer_expire_*')
beside span --catch 1 --span 'per*' --stop-over 6500us -b 256 --preset scheduler
span_marker=$(echo $tracing/instances/*/trace_marker)
beside runqueue --catch 1 --kind runqueue "${victim[@]}"
beside timer --catch 1 --kind timer "${victim[@]}" "${timers[@]}"
beside cycle --catch 1 --kind cycle "${victim[@]}" "${timers[@]}" -b 64
beside storm --catch 2 --kind preempt --stop-over 1ns -b 64 --preset scheduler

folder='it'\''s $(touch run); "a" folder'
mkdir -m 777 "$folder" copies
echo mine | tee "$folder"/{notes.txt,trace.dat,catch-20260101-000000-001.dat} >/dev/null
cp /usr/bin/busybox /tmp/bin # Any other program would come from the host each time.
SUDO_UID=65534 SUDO_GID=65534 wakeline-record record --catch 10 "${victim[@]}" --json -o "$folder" \
  --on-catch 'busybox cp -t copies' -- workload spikes 20 "$span_marker" >spikes.out 2>spikes.err 8>&-
echo $? >spikes.status
exec 8>&-
wait
echo "$known_state" >spikes.before
state >spikes.after
stat -c '%U %a' "$folder"/catch-* copies/* >owners.txt
