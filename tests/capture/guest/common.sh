#!/bin/bash
# What the guest scripts share. They only run things: each case leaves NAME.dat, .out, .err and
# .status, and the kernel's tracing state .before and .after, for the tests to judge.
# shellcheck disable=SC2034 # The variables are for the scripts that source this.

[[ $(</proc/sys/kernel/hostname) == guest ]] || { echo "Only for tools/guest-run" >&2; exit 1; }
results=$PWD tracing=/sys/kernel/tracing
export LC_ALL=C.UTF-8 G_DEBUG=fatal-criticals

# Guest RAM is much faster than the shared folder, and open to every user.
mkdir -m 777 /tmp/work /tmp/bin
cp "$1"/{wakeline-record,tests/capture/workload{,-fixed}} /tmp/bin
PATH=/tmp/bin:$PATH
cd /tmp/work || exit 1
trap 'cp -r /tmp/work/. "$results"' EXIT

state() {
  (
    cd $tracing || exit 1
    echo instances/* /run/wakeline/*.undo
    grep -sH '' {,instances/*/}{current_tracer,tracing_on,trace_clock,tracing_cpumask} \
      {,instances/*/}{set_event,set_event_pid,buffer_size_kb,buffer_percent,trace_options} \
      set_ftrace_{filter,notrace,pid,notrace_pid} set_graph_function max_graph_depth \
      tracing_thresh tracing_max_latency dynamic_events error_log saved_cmdlines_size \
      options/func_stack_trace \
      events/sched/sched_switch/{filter,trigger} osnoise/{cpus,*_us} hwlat_detector/* \
      /sys/block/*/trace/enable /sys/devices/system/cpu/online /proc/sys/kernel/kptr_restrict
  )
}

# Whatever changes the state outside a case must call this afterwards.
note_state() {
  known_state=$(state)
}

# run NAME COMMAND...
run() {
  local name=$1 start=$EPOCHREALTIME
  shift
  echo "$known_state" >"$name.before"
  "$@" >"$name.out" 2>"$name.err"
  echo $? >"$name.status"
  note_state
  echo "$known_state" >"$name.after"
  echo "$name: $(((${EPOCHREALTIME/./} - ${start/./}) / 1000)) ms"
}

# record NAME OPTION...
record() {
  run "$1" wakeline-record record -o "$1.dat" "${@:2}"
}

# await TEXT FILE
await() {
  for _ in {1..600}; do
    [[ -e $2 && $(<"$2") == *"$1"* ]] && return
    sleep 0.05
  done
  echo "no \"$1\" in $2" >&2
  return 1
}

# while_recording NAME ACTION OPTION...: ACTION is a function, called once the recording runs, with
# the pids of its two halves in $client and $server. It must see that the recording ends.
while_recording() {
  run "$1" interfere "$@"
}

interfere() {
  local client server status
  wakeline-record record -o "$1.dat" "${@:3}" &
  client=$!
  if await Recording "$1.err"; then
    read -r server _ <"/proc/$client/task/$client/children"
    # An action that fails half way must not leave the recording to run for ever.
    $2 || { kill -CONT "$server"; kill $client; }
  else
    kill $client
  fi
  wait $client
  status=$?
  await_exit "$server"
  return $status
}

# Orphans stay zombies here, since the guest has no real init.
await_exit() {
  for _ in {1..600}; do
    [[ -e /proc/$1 && $(<"/proc/$1/stat") != *") Z "* ]] || return 0
    sleep 0.05
  done
}

note_state
