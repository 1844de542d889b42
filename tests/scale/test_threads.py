"""Neither the number of threads nor the spill file, which the runs with seven use, changes a result.

tools/check-races runs these under ThreadSanitizer.
"""
import hashlib
import json
import os
import random
import subprocess

import pytest
from activity.planting import FUNCTIONS, Plant
from readers.datfile import Dat
from support import BUILD, ROOT, TRACES, WAKELINE, trace

COMMANDS = [
    "info --json", "latency --json", "latency --kind timer --json", "incidents --json",
    "explain --json", "stats --by task --json", "stats --by syscall --json", "stats --by irq --json",
    "events --filter sched_switch:prev_state!=0", "events --format json --cpu 1",
    "export -o OUT.png --size 1920x1000", "problems --json", "cut -o OUT.json --to 58",
]
SHIM = BUILD / "tests/scale/tsan-glib.so"


TRACKS = " union all ".join(f"select start_ns, end_ns, {columns}" for columns in [
    "task_id, state from states", "task_id, cpu from runs", "kind, woken_by from waits", "cpu, name from interrupts"])


def run(threads, *words):
    env = {**os.environ, **({"WAKELINE_MEMORY": "0"} if threads == 7 else {}), "WAKELINE_THREADS": str(threads), "WAKELINE_TRACES": str(TRACES)}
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


def test_calls_that_never_return_are_found_at_their_first_entry():
    path = trace("rt-dropped.dat")
    one, two, seven = (run(threads, WAKELINE, "stats", path, "--by", "syscall", "--json") for threads in (1, 2, 7))
    entries = run(1, WAKELINE, "events", path, "--filter", "sys_enter: id == 231", "--format", "json")
    rows, entries = (json.JSONDecoder().raw_decode(output.decode())[0] for output in (one, entries))
    (exits,) = (row for row in rows["rows"] if row["name"] == "exit_group")
    assert one == two == seven and exits["first_at_ns"] == entries["events"][0]["time_ns"]


def test_what_one_task_leaves_open_does_not_change_the_totals_of_another(tmp_path):
    plant = Plant()
    plant.event(1000, 1, "funcgraph_entry", 8, func=FUNCTIONS["handler"], depth=0)
    plant.call(2000, "inner", 1)
    plant.back(3000, "inner", 1, 2000)
    plant.back(6000, "outer", 0, 0)
    plant.event(9000, 1, "funcgraph_exit", 8, func=FUNCTIONS["handler"], depth=0, calltime=1000, rettime=9000)
    words = WAKELINE, "stats", plant.write(tmp_path / "t.dat"), "--by", "function", "--to", "0.000005", "--json"
    one, two = (run(threads, *words) for threads in (1, 2))
    assert one == two and b"handler" in one and b"inner" in one


@pytest.mark.parametrize("command", ["incidents --json", "events --filter TASK=='late'"])
def test_a_wide_trace(wide_trace, command, tmp_path):
    assert len({result(threads, command, wide_trace, tmp_path) for threads in (1, 3, 64)}) == 1


@pytest.mark.parametrize("name", ["rt-dropped.dat", "rt-wrapped.dat", "rt-thread-exec.dat", "rt-pi-boost.dat",
                                  "only-one-pid.dat", "only-cpu0.dat", "stock-instances.dat",
                                  "compact-zlib.pftrace", "rt-same-priority.txt"])
def test_the_trackers_agree_with_their_serial_twin(name):
    serial, parallel = (run(threads, WAKELINE, "query", trace(name), TRACKS, "--format", "csv") for threads in (1, 7))
    assert serial == parallel and serial.count(b"\n") > 100


@pytest.mark.parametrize("seed", range(6))
def test_the_trackers_agree_on_nonsense(seed, tmp_path):
    """Events at random contradict each other all the time, so the rare paths are the common ones."""
    chance, dat = random.Random(seed), Dat(cpus=5)
    running = [(0, "swapper")] * 5
    for time in range(10**6, 10**6 + 3000):
        cpu, pid = chance.randrange(5), chance.randrange(70)
        task, draw = (pid, chance.choice(["a", "b"]), chance.choice([49, 120])), chance.random()
        if draw < 0.5:
            leaving = running[cpu] if chance.random() < 0.97 else (chance.randrange(70), "c")
            dat.switch(time // 3 * 1000, cpu, leaving, task, chance.choice("RRSSSSDX"))
            running[cpu] = task
        elif draw < 0.995:
            dat.waking(time // 3 * 1000, cpu, *task, by=running[cpu][0], flags=chance.choice([0, 0, 8]),
                       name=chance.choice(["sched_waking", "sched_wakeup"]))
        else:
            dat.lose(cpu, 1)
    path = dat.write(tmp_path / "t.dat")
    serial, parallel = (run(threads, WAKELINE, "query", path, TRACKS, "--format", "csv") for threads in (1, 7))
    assert serial == parallel and serial.count(b"\n") > 3000


@pytest.mark.parametrize("seed", range(6))
def test_one_stream_reads_the_same_in_pieces(seed, tmp_path):
    """So many pages have lost events, a wrong time or nothing in them that some lie at a joint."""
    chance, dat = random.Random(seed), Dat(version=6, cpus=1, page_size=1024)
    running, time = (7, "a"), 5 * 10**9
    for _ in range(3000):
        time += 2 * 10**9 if chance.random() < 0.03 else 1000
        task = (chance.randrange(9), "a")
        if chance.random() < 0.5:
            dat.switch(time, 0, running, task, chance.choice("RS"))
            running = task
        else:
            dat.waking(time, 0, *task, by=running[0])
        if chance.random() < 0.01:
            dat.lose(0, chance.choice([None, 3]))
    path = dat.write(tmp_path / "t.dat")
    content = bytearray(path.read_bytes())
    for page in range(content.index(dat.pages("", 0)), len(content), 1024):
        stamp, draw = int.from_bytes(content[page:page + 8], "little"), chance.random()
        if draw < 0.2:
            content[page:page + 8] = (stamp + chance.choice([-2 * 10**9 - 50_000, -50_000, 50_000])).to_bytes(8, "little")
        elif draw < 0.25:
            content[page:page + 1024] = bytes(1024)
    path.write_bytes(content)
    query = TRACKS + " union all select time_ns, cpu, pid, event from events"
    for words in (["info", path, "--json"], ["query", path, query, "--format", "csv"], ["events", path]):
        serial, *others = (run(threads, WAKELINE, *words) for threads in (1, 2, 7, 13, 20))
        assert others == [serial] * 4
    assert serial.count(b"\n") > 1500


def test_painting():
    assert b"ok 1" in run(4, BUILD / "tests/unit/test-drawing", "-p", "/drawing/threads-paint-alike")


def test_the_planted_wait_leads_in_a_wide_trace(wide_trace):
    def report(command):
        return json.loads(run(4, WAKELINE, command, wide_trace, "--json"))

    info, incidents = report("info"), report("incidents")["incidents"]
    assert (info["cpus"], info["tasks"], info["events"]) == (512, 5000, 150_512)
    assert [(one["task"]["name"], one["duration_ns"]) for one in incidents] == [("late", 5_000_000)]
