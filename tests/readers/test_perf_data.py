"""perf.data and `perf script` text, against perf itself and an independent writer."""
import random
import re
from collections import Counter

import pytest
from perffile import Perf
from reading import (content, damage, essence, events, latencies, load_all, output, stacks, survives,
                     unpacked, warnings)
from support import BUILD, report, trace, wakeline

RECORDINGS = ["stock-sched.perf.data", "stock-samples.perf.data", "stock-pipe.perf.data",
              "linuxtracepoints/pipe.data",
              "quipper/perf.data.armv7.perf_3.14-3.8", "quipper/perf.data.ctx_switch_namespaces-4.14"]


def script(path, *options):
    text = path.with_suffix(".txt")
    text.write_text(output("perf", "script", "--force", "--ns", *options, "-i", path))
    return text


@pytest.mark.parametrize("name", RECORDINGS)
def test_events_are_those_of_perf(tmp_path, name):
    path = unpacked(name, tmp_path)
    theirs = re.findall(r"(?:\[(\d+)\])? +(\d+)\.(\d{9}): +(?:\d+ +)?(?:\w+:)?([\w-]+)\S*:",
                        script(path, "-G").read_text())
    assert Counter((e["cpu"], e["time_ns"], e["event"]) for e in events(path)) == Counter(
        (int(cpu or 0), int(seconds + fraction), event) for cpu, seconds, fraction, event in theirs)
    assert report("info", path)["event_counts"] == report("info", script(path))["event_counts"]


def test_data_and_text_give_the_same_waits(tmp_path):
    path = unpacked("stock-sched.perf.data", tmp_path)
    text = script(path)
    assert latencies(path) == latencies(text)
    assert (latencies(path)[145]["max_ns"], latencies(path)[145]["max_at_ns"]) == (32883916, 6317851104)
    ours, theirs = report("explain", path), report("explain", text)
    assert ours["culprit"] == theirs["culprit"] == {"pid": 146, "name": "sensor-fusion"}
    assert ours["cause"] == theirs["cause"] == "higher-priority"


def test_call_chains_are_as_deep_as_perfs(tmp_path):
    path = unpacked("stock-samples.perf.data", tmp_path)
    ours, theirs = stacks(path), stacks(script(path, "--no-inline"))
    assert [len(stack) for stack in ours] == [len(stack) for stack in theirs]
    modules = [(mine.split("|")[1], twin.split("|")[1]) for stack, other in zip(ours, theirs)
               for mine, twin in zip(stack[1:], other[1:]) if twin.split("|")[1]]
    # perf keeps a process's old maps across exec, and so names one frame more.
    assert len(modules) > 400
    assert [pair for pair in modules if pair[0] != pair[1]] == [("", "libc.so.6")]


def waits(perf, rounds=3):
    """Each round has CPU 1's events before the wake-ups from CPU 0 that caused them."""
    for base in range(10**9, 10**9 + rounds * 10**6, 10**6):
        perf.tracepoint(base + 900, 1, "sched_switch", 7, prev_pid=7, prev_comm="w", prev_state=1)
        perf.tracepoint(base + 700, 1, "sched_switch", 0, next_pid=7, next_comm="w")
        perf.tracepoint(base, 0, "sched_waking", 0, pid=7, comm="w", prio=120)
        perf.sample(base + 800, 1, 7, [0x1000])
        perf.end_round()
    return perf


@pytest.mark.parametrize("layout", [
    {}, {"pipe": True}, {"order": ">"}, {"order": ">", "long_size": 4, "attr_size": 64},
    {"long_size": 4, "attr_size": 96, "identifier": False}, {"attr_size": 200},
    {"compress": True}, {"compress": True, "pipe": True},
], ids=str)
def test_layouts(tmp_path, layout):
    rounds = 3000 if layout.get("compress") else 3
    path = waits(Perf(**layout), rounds).write(tmp_path / "perf.data")
    assert report("info", path)["event_counts"] == {"sched_switch": 2 * rounds, "cpu-clock": rounds,
                                                    "sched_waking": rounds}
    task = latencies(path)[7]
    assert (task["count"], task["mean_ns"], task["max_ns"], warnings(path)) == (rounds, 700, 700, "")
    if layout in ({}, {"pipe": True}):
        assert latencies(script(path)) == latencies(path)


def test_lost_records(tmp_path):
    perf = waits(Perf(), 1)
    perf.note(2, perf.pack("QQ", 1, 57), 2 * 10**9, cpu=1)
    perf.tracepoint(2 * 10**9, 0, "sched_waking", 0, pid=7, comm="w")
    perf.tracepoint(3 * 10**9, 1, "sched_switch", 0, next_pid=7, next_comm="w")
    path = perf.write(tmp_path / "perf.data")
    for form in path, script(path, "--show-lost-events"):
        assert report("info", form)["lost_events"] == 57
        assert (latencies(form)[7]["max_ns"], latencies(form)[7]["uncertain"]) == (700, 1)


def test_switch_records_stand_in_for_the_tracepoint(tmp_path):
    perf = Perf(tracepoints=[])
    perf.comm(0, 7, "worker")
    for time, out, into, preempted in (1000, 0, 7, 0), (2000, 7, 8, 1), (2600, 8, 7, 0):
        perf.note(15, perf.pack("ii", into, into), time, 1, out, misc=1 << 13 | preempted << 14)
        perf.note(15, perf.pack("ii", out, out), time + 5, 1, into)
    path = perf.write(tmp_path / "perf.data")
    for form in path, script(path, "--show-switch-events"):
        assert report("info", form)["event_counts"] == {"sched_switch": 3}
        task = latencies(form, "--kind", "preempt")[7]
        assert (task["name"], task["max_ns"]) == ("worker", 600)


def test_a_commands_switch_and_exit_records_complete_the_tracepoint(tmp_path):
    perf = Perf()
    perf.comm(0, 7, "worker")
    perf.note(14, b"", 1000, 1, 7)
    perf.tracepoint(2000, 1, "sched_switch", 7, prev_pid=7, prev_comm="worker", prev_state=2,
                    next_comm="swapper/1")
    perf.note(14, b"", 2005, 1, 7, misc=1 << 13)
    perf.note(14, b"", 2600, 1, 7)
    perf.note(4, perf.pack("iiiiQ", 7, 1, 7, 1, 2900), 2900, 1, 7)
    perf.sample(9000, 0, 8, [0x1000])
    path = perf.write(tmp_path / "perf.data")
    for form in path, script(path, "--show-switch-events", "--show-task-events"):
        assert report("info", form)["event_counts"]["sched_switch"] == 4
        row, = report("stats", form, "--task", 7)["rows"]
        assert (row["total_ns"], row["blocked_ns"]) == (1300, 600)
        assert row["switches"] == 2
        cpu, = (row for row in report("stats", form, "--by", "cpu")["rows"] if row["name"] == "CPU 1")
        assert (cpu["total_ns"], cpu["unknown_ns"]) == (1300, 6700)


def test_threads_of_a_recorded_command_end_when_they_exit():
    rows = {row.get("pid"): row
            for row in report("stats", trace("perfparser/parallel.perf.data"))["rows"]}
    assert (rows[56091]["blocked_ns"], rows[56094]["total_ns"]) == (20138, 161793)


@pytest.mark.parametrize("matches", [True, False])
def test_symbols_come_only_from_files_that_match(tmp_path, monkeypatch, matches):
    program = BUILD / "tests/readers/print-stacks"
    main = int(re.search(r"(\w+) [Tt] main\n", output("nm", program))[1], 16)
    offset, address = (int(number, 16) for number in re.search(
        r"LOAD +(\w+) (\w+) .* R E", output("readelf", "-lW", program)).groups())
    kernel_id = "ab" * 20
    cache = tmp_path / ".debug/.build-id/ab" / kernel_id[2:]
    cache.mkdir(parents=True)
    (cache / "kallsyms").write_text("ffffffff81000000 T _text\nffffffff81000400 T vfs_read\n"
                                    "ffffffff81009000 T _etext\n")
    monkeypatch.setenv("HOME", str(tmp_path))

    perf = Perf()
    perf.build_ids = {program: re.search(r"Build ID: (\w+)", output("readelf", "-n", program))[1],
                      "[kernel.kallsyms]": kernel_id}
    if not matches:
        perf.build_ids = dict.fromkeys(perf.build_ids, "cd" * 20)
    chain = [2**64 - 128, 0xFFFFFFFF9A000410, 2**64 - 512, 0x500000 + main - address + 4]
    perf.sample(300, 0, 8, chain)
    perf.sample(500, 0, 8, chain[2:])
    perf.comm(400, 8, "other", is_exec=True)
    perf.fork(200, 8, 7)
    perf.map(100, 7, 0x500000, 0x1000000, offset, program)
    perf.map(0, -1, 0xFFFFFFFF9A000000, 0x9000, 0xFFFFFFFF9A000000, "[kernel.kallsyms]_text")
    named = ["vfs_read|", "main|print-stacks"]
    unnamed = ["kernel+0x410|kernel", f"print-stacks+{main - address + offset + 4:#x}|print-stacks"]
    assert stacks(perf.write(tmp_path / "perf.data")) == [
        ["cpu-clock", *(named if matches else unnamed)], ["cpu-clock", f"{chain[3]:#x}|"]]


@pytest.mark.parametrize("pipe", [False, True])
def test_a_cut_file_keeps_its_start(tmp_path, pipe):
    path = waits(Perf(pipe=pipe), 100).write(tmp_path / "perf.data")
    data, times = path.read_bytes(), {row[:2] for row in essence(events(path))}
    for size in 50, len(data) // 2 + 1, len(data) * 3 // 4 + 1, len(data) - 20:
        path.write_bytes(data[:size])
        listed, said = survives(path)
        assert "cut off" in said and {row[:2] for row in essence(listed)} <= times
        assert size == 50 or len(listed) > 100


def test_reading_goes_on_after_a_damaged_record(tmp_path):
    perf = waits(Perf(), 10)
    perf.records[12] = bytes(8) + perf.records[12][8:]
    path = perf.write(tmp_path / "perf.data")
    assert report("info", path)["events"] == 39 and "Damaged records" in warnings(path)


@pytest.mark.parametrize("layout", [{}, {"pipe": True}, {"compress": True}, None], ids=str)
def test_changed_bytes_never_crash(tmp_path, layout):
    path, rng, opened = tmp_path / "perf.data", random.Random(4), 0
    data = (content("stock-sched.perf.data") if layout is None else
            waits(Perf(**layout), 20).write(path).read_bytes())
    for _ in range(20):
        path.write_bytes(damage(damage(data[:600], rng) + data[600:] if rng.random() < 0.3 else data, rng))
        opened += bool(survives(path)[0])
    assert opened > 5


def test_threads_know_their_process(tmp_path):
    perf = Perf()
    perf.note(7, perf.pack("iiiiQ", 7, 7, 8, 7, 5), 5)
    perf.sample(10, 0, 7, [1])
    perf.sample(20, 0, 8, [1])
    assert load_all(perf.write(tmp_path / "perf.data"))["thread"] == [["7", "7"], ["8", "7"]]


def test_the_kernel_is_named_with_its_machine(tmp_path):
    assert report("info", unpacked("stock-sched.perf.data", tmp_path))["kernel"].endswith("-amd64 x86_64")


def test_nothing_is_explained_after_a_threads_exit():
    path = trace("perfparser/parallel.perf.data")
    assert "nothing to explain" in wakeline("explain", path, "--task", 56091, "--at", "3909.102", status=1).stderr
    # By `perf script --show-switch-events`, from its last sched_switch to its switch-in.
    assert report("explain", path, "--task", 56091, "--at", "3909.10026")["duration_ns"] == 20_138
