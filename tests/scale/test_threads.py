"""The number of threads changes no result. tools/check-races runs these under ThreadSanitizer."""
import hashlib
import json
import os
import subprocess

import pytest
from support import BUILD, ROOT, TRACES, WAKELINE, trace

COMMANDS = [
    "info --json", "latency --json", "latency --kind timer --json", "incidents --json",
    "explain --json", "stats --by task --json", "stats --by syscall --json", "stats --by irq --json",
    "events --filter sched_switch:prev_state!=0", "events --format json --cpu 1",
    "export -o OUT.png --size 1920x1000",
]
SHIM = BUILD / "tests/scale/tsan-glib.so"


def run(threads, *words):
    env = {**os.environ, "WAKELINE_THREADS": str(threads), "WAKELINE_TRACES": str(TRACES)}
    if SHIM.exists():
        env["TSAN_OPTIONS"] = f"exitcode=99 suppressions={ROOT}/tests/scale/races.supp"
        # It needs its own layout of the address space.
        words = ("setarch", "-R", "env", f"LD_PRELOAD={SHIM}", *words)
    done = subprocess.run(words, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[:6000]
    return done.stdout + done.stderr


def result(threads, command, path, folder):
    name, *options = command.replace("OUT", str(folder / "out")).split()
    output = run(threads, WAKELINE, name, path, *options)
    return hashlib.sha256(output + b"".join(f.read_bytes() for f in folder.iterdir())).hexdigest()


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["rt-cyclictest-hackbench.dat", "stock-probes-syscalls.dat"])
def test_a_recording(name, command, tmp_path):
    assert len({result(threads, command, trace(name), tmp_path) for threads in (1, 7)}) == 1


@pytest.mark.parametrize("command", ["incidents --json", "events --filter TASK=='late'"])
def test_a_wide_trace(wide_trace, command, tmp_path):
    assert len({result(threads, command, wide_trace, tmp_path) for threads in (1, 3, 64)}) == 1


def test_text(long_traces, tmp_path):
    assert len({result(n, "latency --json", long_traces["text"], tmp_path) for n in (1, 7)}) == 1


def test_painting():
    assert b"ok 1" in run(4, BUILD / "tests/unit/test-drawing", "-p", "/drawing/threads-paint-alike")


def test_the_planted_wait_leads_in_a_wide_trace(wide_trace):
    def report(command):
        return json.loads(run(4, WAKELINE, command, wide_trace, "--json"))

    info, incidents = report("info"), report("incidents")["incidents"]
    assert (info["cpus"], info["tasks"], info["events"]) == (512, 5000, 150_512)
    assert [(one["task"]["name"], one["duration_ns"]) for one in incidents] == [("late", 5_000_000)]
