#!/bin/bash
# The cases for Linux 6.1, on four CPUs.
# shellcheck disable=SC2154,SC2016,SC2028,SC2086,SC2317 source=/dev/null
source "${0%/*}/common.sh"
as_nobody=(setpriv --reuid nobody --regid nogroup --clear-groups)

run no-rights "${as_nobody[@]}" wakeline-record record -o no-rights.dat
run unmounted unshare -m sh -c 'umount -l /sys/kernel/tracing /sys/kernel/debug
  wakeline-record record -o unmounted.dat; echo $? $(grep -c tracefs /proc/mounts)'
run fields wakeline-record check --fields --tracers --json sched_wak
run functions wakeline-record check --functions 'vfs_rea*'
run overhead wakeline-record check --overhead -e raw_syscalls --json

modprobe loop
truncate -s 1M /tmp/disk
losetup /dev/loop0 /tmp/disk
note_state
read_disk=(dd if=/dev/loop0 of=/dev/null bs=4k count=7 iflag=direct status=none)
printf '[Wakeline Preset]\nversion=1\nevent=no_such_event;sys_enter_getppid\n' >mine.preset
record presets --preset={latency,interrupts,syscalls,block,power,mine.preset} --json -- \
  "${read_disk[@]}"
# A thread with every setting of its own, which is stopped, reads a disk and takes faults.
mount -t cgroup2 none /sys/fs/cgroup
echo +cpu +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir -p /sys/fs/cgroup/{shop/web,unused}
echo '400000 500000' >/sys/fs/cgroup/shop/cpu.max
echo 70 >/sys/fs/cgroup/shop/cpu.weight
echo 512M >/sys/fs/cgroup/shop/memory.high
SECRET=environment-secret record evidence --json -- bash -c 'taskset 2 chrt -f 7 sleep 60 &
  echo $! >/sys/fs/cgroup/shop/web/cgroup.procs; echo $! >sleeper.txt; echo 7000 >/proc/$$/timerslack_ns
  "$@"; workload faults 3000; workload threads >/dev/null; workload hold
  kill -STOP $!; sleep 0.1; kill -CONT $!; kill -WINCH $!; echo $$ >shell.txt; sleep 0.2
  ' argument-secret "${read_disk[@]}"
kill "$(<sleeper.txt)"
record everything --preset everything -F -- workload calls 2
record blk -p blk --block-device loop0 -- "${read_disk[@]}"
record mmiotrace -p mmiotrace -- sh -c 'cat /sys/devices/system/cpu/online'

mkfifo /tmp/go
(read -r </tmp/go && exec workload calls 4) &
chosen=$!
let_go() { workload calls 9 && echo >/tmp/go && wait $chosen && kill "$client"; }
while_recording function let_go -p function -l '__do_sys_getp*id' -n __do_sys_getpid -P $chosen
record top-level-graph -p function_graph -l __do_sys_getppid -e sched_switch -f 'prev_pid == 0' \
  -R 'stacktrace if prev_pid == 0' -- sh -c 'workload calls 3; echo hello >/sys/kernel/tracing/trace_marker'

mkdir 'my: bin'
cp /tmp/bin/workload 'my: bin/pie'
record probes --preset none --json --counters page-faults,cycles \
  --kprobe 'open=do_sys_openat2 path=+0(%si):ustring' --kretprobe '__do_sys_getppid $retval' \
  --kprobe loop:loop_queue_rq --kprobe dummy:dummy_setup \
  --uprobe 'my: bin/pie:request id=%di:s64' --uretprobe 'my: bin/pie:request result=$retval:s64' \
  --uprobe fixed=workload-fixed:request --uprobe libc.so.6:getppid \
  --uprobe "by_offset=workload:$2" --usdt 'my: bin/pie:shop:order' -- sh -c \
  '"my: bin/pie" calls 5; workload-fixed calls 2; workload calls 3; "$@"; modprobe dummy numdummies=1
   workload faults 20000' sh "${read_disk[@]}"
record bad-probe --kprobe do_sys_openat2 --kprobe 'vfs_read x=%nowhere'
record bad-function -p function -l vfs_raed

echo 'tracepoint:syscalls:sys_enter_getppid /comm == "workload"/ {
  printf("%llu parent wanted\n", nsecs); @calls = count(); }' >script.bt
record bpftrace -e sys_enter_getppid --preset bpf --bpftrace script.bt -- \
  sh -c 'workload calls 3; wakeline-record check --json'
echo 'kprobe:no_such_function { printf("x\n"); }' >bad.bt
record bad-bpftrace --preset none --bpftrace bad.bt -d 20
# Loading such a program makes the kernel enable the event at the top level too.
record bpf-printk --preset bpf -- sh -c 'workload bpf; cd $0; : >set_event; : >trace' $tracing

# A private /etc, with the accounts of sudo and ssh.
mkdir /tmp/etc
cp -a /etc/{passwd,group,nsswitch.conf,pam.d,security,login.defs,shells,ld.so.cache} /tmp/etc
cp -a /etc/{fonts,xdg} /tmp/etc
mount --bind /tmp/etc /etc
sed -i 's/^\(root\|nobody\):x:/\1:*:/' /etc/passwd
echo '127.0.0.1 localhost guest' >/etc/hosts
echo 'nobody ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers
run sudo "${as_nobody[@]}" sudo /tmp/bin/wakeline-record record -o sudo.dat \
  --preset none --user nobody --marker-fd -- sh -c 'id -un >&$WAKELINE_MARKER_FD'

mkdir -m 700 /root/.ssh
ssh-keygen -q -t ed25519 -N '' -f /root/.ssh/id_ed25519
cp /root/.ssh/{id_ed25519.pub,authorized_keys}
dropbearkey -t ed25519 -f /tmp/host-key >/dev/null 2>&1
dropbear -r /tmp/host-key -p 127.0.0.1:2222
ssh=(--ssh 127.0.0.1 --remote-recorder "$results/static-recorder" --ssh-command
  'ssh -p 2222 -o StrictHostKeyChecking=no -o LogLevel=error -o KexAlgorithms=curve25519-sha256')
await_marker() { await written /tmp/remote-state && kill -INT "$client"; }
while_recording ssh await_marker "${ssh[@]}" --user-stacks -e sched_switch -f 'prev_comm != "a b"' -- sh -c \
  'echo "$1 $SSH_CONNECTION" >"$WAKELINE_MARKER"; sleep 0.01; echo written >/tmp/remote-state
   exec sleep 99' \
  sh "it's \$HOME"
run ssh-catch wakeline-record record "${ssh[@]}" --catch 2 --stop-marker xrun --user-stacks --json \
  -e sched_switch -o ssh-catch -- busybox sh -c \
  'for n in 1 2 3; do usleep 200000; usleep 200000; echo "xrun $n" >"$WAKELINE_MARKER"; done'

mkdir -p /run/dbus /etc/polkit-1/rules.d
mount -t tmpfs actions /usr/share/polkit-1/actions
sed 's|>/.*/wakeline-record<|>/tmp/bin/wakeline-record<|' "$1"/data/org.*.policy \
  >/usr/share/polkit-1/actions/org.wakeline.Wakeline.policy
echo 'polkit.addRule(function (action, subject) {
  if (action.id == "org.wakeline.Wakeline.record" && subject.user == "nobody")
    return polkit.spawn(["/usr/bin/cat", "/tmp/verdict"]).trim();
});' >/etc/polkit-1/rules.d/test.rules
echo yes >/tmp/verdict
dbus-daemon --system --fork
/usr/lib/polkit-1/polkitd >polkitd.log 2>&1 &
await 'Acquired the name' polkitd.log

# A stand-in for the window holds the recorder's standard input, and dies.
window_dies() {
  mkfifo /tmp/control
  sleep 100 >/tmp/control &
  local window=$!
  "${as_nobody[@]}" wakeline-record record --supervised --preset scheduler -o 'polkit trace.dat' \
    --user-stacks -- sh -c 'id -un; while sleep 0.05; do :; done' </tmp/control &
  await '"latency": [{' polkit.out
  await nobody polkit.err
  kill -KILL $window
  wait $!
}
run polkit window_dies
run polkit-list "${as_nobody[@]}" wakeline-record check --pkexec --json --events sched_switch
run polkit-path "${as_nobody[@]}" wakeline-record record --pkexec -d 0.1 -o /root/forbidden.dat
run polkit-denied setpriv --reuid daemon --regid daemon --clear-groups \
  wakeline-record record --pkexec --json -o denied.dat

# The real window. window.py takes the name of a step, and answers with what it saw.
mkdir -p /tmp/bin/{meson-info,data} # So that it finds its data as in a build tree.
cp "$1/window-probe" /tmp/bin
cp "$1/data/gschemas.compiled" /tmp/bin/data
printf '#!/bin/sh\nexec %s /tmp/bin/window-probe\n' "${as_nobody[*]}" >/tmp/bin/window-as-nobody
printf '#!/bin/sh\necho >>/tmp/work/pkexec.log\nexec /usr/bin/pkexec "$@"\n' >/tmp/bin/pkexec
chmod +x /tmp/bin/{window-as-nobody,pkexec}
coproc driver { PYTHONPATH=${0%/*}/../.. /usr/bin/python3 -B "${0%/*}/window.py" 2>window.log; }
step() {
  local seen
  echo "$1" >&"${driver[1]}" && read -r seen <&"${driver[0]}" && echo "$seen" && return
  cat window.log >&2
  return 1
}
for name in opens lists refused records dies; do
  run window-$name step $name
done
stat -c '%U %n' ./*.dat >owners.txt
