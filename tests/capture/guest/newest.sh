#!/bin/bash
# The cases for the newest kernel, on each architecture. $2 is the register of a first argument.
# shellcheck disable=SC2154,SC2016,SC2086,SC2317 source=/dev/null
source "${0%/*}/common.sh"

uname -m >machine.txt
record default --user-stacks --uprobe "workload:request id=%$2:s64" --json -- sh -c \
  'echo old-way >/sys/kernel/debug/tracing/trace_marker; workload calls 3; workload spike 400 &
   sleep 2; kill $!; workload spikes 1'
dmesg >dmesg.txt

modprobe loop
truncate -s 1M /tmp/disk
losetup /dev/loop0 /tmp/disk
note_state
record blk -p blk --block-device loop0 -- \
  dd if=/dev/loop0 of=/dev/null bs=4k count=7 iflag=direct status=none
