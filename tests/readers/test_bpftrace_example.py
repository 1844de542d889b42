"""The example script, run by real bpftrace in a guest while trace-cmd records the same calls."""
import shutil
import subprocess

import pytest
from reading import events, load_all
from support import ROOT

pytestmark = [pytest.mark.guest, pytest.mark.slow]

JOB = """
trace-cmd start -C mono -e syscalls:sys_enter_write -e sched_switch
bpftrace -c '/usr/bin/dd if=/dev/zero of=/dev/null bs=777 count=20 status=none' \\
    syscall-spans.bt dd > lines.txt
trace-cmd stop && cp /sys/kernel/tracing/trace trace.txt
"""


def test_its_lines_open_alone_and_over_a_trace(tmp_path):
    shutil.copy(ROOT / "data/examples/syscall-spans.bt", tmp_path)
    done = subprocess.run([ROOT / "tools/guest-run", "--kernel", "stock", "--cpus", "1", tmp_path, JOB],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    lines, kernel = tmp_path / "lines.txt", tmp_path / "trace.txt"

    begins = [event for event in events(lines) if event["text"].endswith("|write")]
    writes = [event for event in events(kernel) if event["fields"].get("count") == 777]
    assert len(begins) == len(writes) == 20
    assert all(ours["pid"] == theirs["pid"] and abs(ours["time_ns"] - theirs["time_ns"]) < 50_000_000
               for ours, theirs in zip(begins, writes))
    both = load_all(kernel, lines)
    assert [span[:2] for span in both["span"]].count(["dd", "write"]) == 20
    assert not [warning for warning in both["warning"] if "lines.txt" in warning[0]]
