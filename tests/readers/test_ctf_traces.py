"""CTF folders, against babeltrace2: real ones, and ones written here as LTTng lays them out."""
import random
import re
import shutil
import subprocess
import tarfile
from collections import Counter

import pytest
from ctffile import KERNEL, USER, Ctf, cycle
from reading import damage, events, latencies, load_all, output, survives, warnings
from support import WAKELINE, report, trace, wakeline


def times_of_babeltrace(path):
    text = output("babeltrace2", "--clock-seconds", path)
    return sorted(int(a + b) for a, b in re.findall(r"^\[(\d+)\.(\d{9})\]", text, re.M))


@pytest.mark.parametrize("name", ["babeltrace/lttng-tracefile-rotation", "tracevizlab/wget-kernel",
                                  "tc-test-traces/perf-taskset2"])
def test_events_are_those_of_babeltrace(name):
    assert [event["time_ns"] for event in events(trace(name))] == times_of_babeltrace(trace(name))


@pytest.mark.parametrize("order", "<>")
def test_a_session_with_kernel_and_user_space(tmp_path, order):
    kernel = Ctf(tmp_path / "kernel", order)
    user = Ctf(tmp_path / "ust/uid/0/64-bit", order, USER)
    kernel.packet(0, [(10, "lttng_statedump_process_state", 7, "audio"), (20, "irq_softirq_entry", 1)])
    kernel.packet(1, cycle(1000), part="_0")
    kernel.packet(1, cycle(5000, 900), 1, part="_1")
    user.packet(1, [(1710, "lttng_ust_tracef:event", "B|7|mix"), (1790, "lttng_ust_tracef:event", "E")])
    listed = events(tmp_path)
    assert [event["time_ns"] for event in listed] == times_of_babeltrace(tmp_path)
    assert [(event["event"], event["pid"]) for event in listed[1:8]] == [
        ("softirq_entry", -1), ("sched_waking", -1), ("sched_switch", 0), ("print", 7),
        ("sys_enter_read", 7), ("print", 7), ("sched_switch", 7)]
    task = latencies(tmp_path)[7]
    assert (task["priority"], task["count"], task["max_ns"]) == ("RT 50", 2, 900)
    assert warnings(tmp_path) == ""
    assert report("info", tmp_path / "kernel/metadata")["events"] == 10

    (tmp_path / "lines").write_text("5910 1 7 B|7|script\n5950 1 7 E|7\n")
    assert load_all(tmp_path, tmp_path / "lines")["span"] == [["audio", "mix", "80"],
                                                              ["audio", "script", "40"]]


def test_a_recorded_session_with_kernel_and_user_space(tmp_path):
    with tarfile.open(trace("stock-lttng.tar.xz")) as archive:
        archive.extractall(tmp_path)
    listed = events(tmp_path)
    assert [event["time_ns"] for event in listed] == times_of_babeltrace(tmp_path)
    assert (len(listed), warnings(tmp_path)) == (13016, "")

    # On one axis, each marker falls where the kernel has its thread on that CPU.
    running, writers = {}, []
    for event in listed:
        if event["event"] == "sched_switch":
            running[event["cpu"]] = event["fields"]["next_pid"]
        elif event["buffer"] == "ust":
            writers.append((event["pid"], running[event["cpu"]]))
    assert Counter(writers) == {(196, 196): 120, (200, 200): 2}
    why = report("explain", tmp_path, "--task", "audio")
    assert (why["cause"], why["culprit"]["name"]) == ("higher-priority", "hog")
    assert ["200", "196"] in load_all(tmp_path)["thread"]


def test_the_state_dump_names_tasks(tmp_path):
    ctf = Ctf(tmp_path / "kernel")
    ctf.packet(0, [(10, "lttng_statedump_process_state", 9, "quiet"),
                   (20, "sched_switch", "", 0, 20, 0, "", 9, 20), (30, "syscall_entry_read", 0)])
    assert events(tmp_path)[-1]["task"] == "quiet"


def test_chunks_of_a_rotated_session_are_one_trace(tmp_path):
    for number in range(3):
        Ctf(tmp_path / f"archives/{number}/kernel").packet(1, cycle(1000 + 5000 * number), number)
    assert (latencies(tmp_path)[7]["count"], warnings(tmp_path)) == (3, "")


@pytest.mark.parametrize("release, states, preemptions", [
    ("6.1.0", (256, 128), 1), ("4.15.0", (4096, 258, 1026), 1), ("4.4.0", (2048, 130), 1)])
def test_states_of_each_kernel(tmp_path, release, states, preemptions):
    rows = [row for i, state in enumerate([*states, 1]) for row in cycle(1000 + 5000 * i, state=state)]
    Ctf(tmp_path / "kernel", release=release).packet(1, rows)
    assert latencies(tmp_path, "--kind", "preempt")[7]["count"] == preemptions
    assert latencies(tmp_path)[7]["count"] == len(states)


@pytest.mark.parametrize("number, discarded", [(1, 25), (4, 0)])
def test_no_wait_is_believed_across_discarded_events_or_packets(tmp_path, number, discarded):
    ctf = Ctf(tmp_path / "kernel")
    long = cycle(5000, 10**9)
    ctf.packet(1, cycle(1000) + long[:1] * (not discarded))
    ctf.packet(1, long[not discarded:], number, discarded)
    task = latencies(tmp_path)[7]
    assert (task["max_ns"], task["uncertain"]) == (700, 1)
    assert report("info", tmp_path)["lost_events"] == discarded


def test_a_snapshot_is_blind_where_it_overwrote(tmp_path):
    ctf = Ctf(tmp_path / "kernel")
    ctf.packet(0, cycle(1000)[:1])
    ctf.packet(1, cycle(10**9)[1:], 8)
    assert (latencies(tmp_path)[7]["count"], latencies(tmp_path)[7]["uncertain"]) == (0, 1)


def two_cpus(folder):
    ctf = Ctf(folder)
    for number in range(3):
        ctf.packet(0, [(1000 + 5000 * number, "irq_softirq_entry", 1)], number)
        ctf.packet(1, cycle(1000 + 5000 * number), number)
    return folder


def test_a_cut_stream_keeps_its_whole_packets(tmp_path):
    stream = two_cpus(tmp_path / "kernel") / "channel0_1"
    stream.write_bytes(stream.read_bytes()[:2200])
    (tmp_path / "kernel/notes.txt").write_text("Recorded on Monday, with the fan off.\n" * 9)
    assert report("info", tmp_path)["events"] == 3 + 8
    assert "channel0_1, notes.txt" in warnings(tmp_path)


def test_a_damaged_stream_does_not_end_the_others(tmp_path):
    stream = two_cpus(tmp_path / "kernel") / "channel0_0"
    data = bytearray(stream.read_bytes())
    data[1024 + 84] = 99  # An event's id.
    stream.write_bytes(data)
    assert latencies(tmp_path)[7]["count"] + latencies(tmp_path)[7]["uncertain"] == 3
    assert "damaged" in warnings(tmp_path)


def test_changed_bytes_never_crash(tmp_path):
    folder, rng, opened = two_cpus(tmp_path / "kernel"), random.Random(5), 0
    for name in ["metadata", "channel0_1", "channel0_1"] * 6:
        data = (folder / name).read_bytes()
        reach = len(data) if name == "metadata" else 200
        (folder / name).write_bytes(damage(data[:reach], rng) + data[reach:])
        listed, said = survives(folder)
        opened += bool(listed)
        (folder / name).write_bytes(data)
    assert opened > 6


def test_a_missing_decoder_is_named(tmp_path):
    shutil.copy(WAKELINE, tmp_path)
    done = subprocess.run([tmp_path / "wakeline", "info", two_cpus(tmp_path / "kernel")],
                          capture_output=True, text=True)
    assert done.returncode == 1 and "wakeline-ctf" in done.stderr


def test_a_folder_without_a_trace_is_refused(tmp_path):
    assert "no CTF metadata" in wakeline("info", tmp_path, status=1).stderr


def test_two_hosts_are_not_mixed():
    folder = trace("tc-test-traces/synctraces")
    row, = report("stats", folder, "--task", 1361)["rows"]
    assert round(row["total_ns"], -3) == 2_155_000
    assert events(folder) == events(folder / "scp_dest") and "scp_src" in warnings(folder)


@pytest.mark.parametrize("hosts, is_one", [
    ([("a", None), ("b", None)], False), ([("a", 1), ("a", 2)], False), ([("a", 1), ("b", 1)], True)])
def test_hosts_are_told_apart_by_boot_and_else_by_name(tmp_path, hosts, is_one):
    for index, (kinds, (name, boot)) in enumerate(zip([KERNEL, USER], hosts)):
        ctf = Ctf(tmp_path / f"host{index}/trace", kinds=kinds)
        ctf.packet(0, [(10, "lttng_ust_tracef:event", "x") if index else (5, "irq_softirq_entry", 1)])
        metadata = ctf.folder / "metadata"
        clock = f' uuid = "00000000-0000-0000-0000-{boot:012}";' if boot else ""
        text = metadata.read_text().replace("env {", f'env {{ hostname = "{name}";')
        metadata.write_text(re.sub(r'(name = "?monotonic"?;)', r"\1" + clock, text))
    assert len(events(tmp_path)) == 1 + is_one
    assert ("host1" in warnings(tmp_path)) != is_one
