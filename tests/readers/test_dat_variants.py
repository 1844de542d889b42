"""Every layout and option of trace.dat, in files from an independent writer."""
import itertools
import struct

import pytest
from datfile import STATES, Dat
from reading import events, latencies, squeezed, stacks, trace_cmd, warnings
from support import report, wakeline

IDLE, WORKER = (0, "swapper/1"), (7, "worker")
CONTAINERS = [(6, "none"), (7, "none"), (7, "zstd"), (7, "zlib")]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "trace.dat"


@pytest.mark.parametrize("container, long_size, order, page_size",
                         [*itertools.product(CONTAINERS, (4, 8), "<>", [4096]),
                          *itertools.product(CONTAINERS, [8], "<", [65536])])
def test_layouts(path, container, long_size, order, page_size):
    dat = Dat(*container, long_size, order, page_size, cpus=3)
    dat.symbols[0xC0002000] = "probe"
    dat.printk = {0xD0000000: "count %d of %s", 0xD0000100: "plain words"}
    dat.names[9] = "writer"
    expected = []
    for i in range(300):
        time = 10**9 + i * 200_000_000  # Too far apart for a record's own delta.
        dat.waking(time, 1, *WORKER)
        dat.switch(time + 1000 + i, 1, IDLE, WORKER)
        dat.switch(time + 9000, 1, WORKER, IDLE)
        expected += [time, time + 1000 + i, time + 9000]
    dat.marker(5, 2, 9, "x" * 500)
    dat.event(6, 2, "bprint", 9, ip=0xC0002010, fmt=0xD0000000, buf=dat.pack("i", -3) + b"ten\0")
    dat.event(7, 2, "bputs", 9, ip=0xC0002010, str=0xD0000100)
    dat.event(8, 2, "irq_handler_entry", 9, irq=25, name="disk")
    listed = events(dat.write(path))

    assert [event["time_ns"] for event in listed] == [5, 6, 7, 8, *expected]
    assert [event["text"] for event in listed[:4]] == [
        "tracing_mark_write: " + "x" * 500, "probe: count -3 of ten", "probe: plain words",
        "irq=25 name=disk"]
    assert (listed[0]["task"], listed[0]["cpu"]) == ("writer", 2)
    assert listed[5]["fields"] == {"prev_comm": "swapper/1", "prev_pid": 0, "prev_prio": 120,
                                   "prev_state": 0, "next_comm": "worker", "next_pid": 7,
                                   "next_prio": 120}
    task = latencies(path)[7]
    assert (task["count"], task["max_ns"]) == (300, 1299)
    assert warnings(path) == ""
    # Debian's trace-cmd lacks zlib, and misreads a big-endian bputs.
    if container[1] != "zlib":
        assert [row for row in squeezed(listed) if row[3] != "bputs"] == [
            row for row in trace_cmd(path) if row[3] != "bputs"]


@pytest.mark.parametrize("container", CONTAINERS)
def test_instances_are_merged(path, container):
    dat = Dat(*container)
    if dat.version == 7:
        dat.page_sizes["large"] = 16384
    for i in range(900):
        dat.marker(1000 + i, i % 2, 5, f"line {i}", buffer=["", "large", "other"][i % 3])
    assert [(event["buffer"], event["text"]) for event in events(dat.write(path))] == [
        (["", "large", "other"][i % 3], f"tracing_mark_write: line {i}") for i in range(900)]


def time_shift(flags, *samples):
    """The same samples of (time, offset) for both CPUs."""
    columns = [*(time for time, _ in samples), *(offset for _, offset in samples), *[1] * len(samples)]
    return 12, struct.pack("<QII", 1, flags, 2) + 2 * struct.pack(f"<I{len(columns)}q",
                                                                  len(samples), *columns)


@pytest.mark.parametrize("version", [6, 7])
@pytest.mark.parametrize("options, expected", [
    ([(1, b"0x10\0")], 2_000_016_000),
    ([(7, b"-500\0")], 1_999_999_500),
    ([(14, struct.pack("<IIQ", 3, 2, 0))], 1_500_000_000),
    ([time_shift(0, (10**9, 70))], 2_000_000_070),
    ([time_shift(0, (10**9, 100), (3 * 10**9, 300))], 2_000_000_100),
    ([time_shift(1, (10**9, 100), (3 * 10**9, 300))], 2_000_000_200),
    ([(7, b"5\0"), (14, struct.pack("<IIQ", 1, 1, 0)), time_shift(0, (10**9, 70))], 1_000_000_040),
    ([(999, b"from the future"), (23, bytes(100))], 2_000_000_000),
])
def test_options(path, version, options, expected):
    dat = Dat(version)
    dat.options = options
    dat.marker(2_000_000_000, 1, 5, "now")
    assert events(dat.write(path))[0]["time_ns"] == expected
    assert trace_cmd(path)[0][0] == expected
    assert warnings(path) == ""


@pytest.mark.parametrize("version", [6, 7])
def test_a_counting_clock_gives_no_durations(path, version):
    dat = Dat(version, clock="x86-tsc")
    dat.marker(1, 0, 5, "tick")
    info = report("info", dat.write(path))
    assert (info["clock"], info["nanoseconds"]) == ("x86-tsc", False)


@pytest.mark.parametrize("long_size, order", [(4, ">"), (8, "<")])
@pytest.mark.parametrize("count", [None, 41])
def test_a_wait_across_lost_events_is_uncertain(path, long_size, order, count):
    dat = Dat(long_size=long_size, order=order)
    dat.marker(500, 0, 5, "before")
    dat.lose(0, count)
    dat.marker(3000, 0, 5, "after")
    for start, end in (1000, 9000), (20000, 20500):
        dat.waking(start, 1, *WORKER)
        dat.switch(end, 1, IDLE, WORKER)
        dat.switch(end + 100, 1, WORKER, IDLE)
    dat.waking(30000, 0, 8, "other")
    info, task = report("info", dat.write(path)), latencies(path)[7]
    assert (info["gaps"], info["lost_events"]) == (1, count or 0)
    assert (task["count"], task["uncertain"], task["max_ns"]) == (1, 1, 500)


@pytest.mark.parametrize("kernel", STATES)
def test_state_bits_of_each_kernel(path, kernel):
    dat = Dat(kernel=kernel)
    states = ["R+", "S", "D", "R", *(["D|N"] if "N" in STATES[kernel][0] else [])]
    dat.switch(1000, 1, IDLE, WORKER)
    for i, state in enumerate(states, 1):
        dat.switch(10000 * i, 1, WORKER, IDLE, state)
        if "R" not in state:
            dat.waking(10000 * i + 5, 1, *WORKER)
        dat.switch(10000 * i + 100 * i, 1, IDLE, WORKER)
    preempted = latencies(dat.write(path), "--kind", "preempt")[7]
    assert (preempted["count"], preempted["mean_ns"]) == (2, 250)
    assert latencies(path)[7]["count"] == len(states) - 2


@pytest.mark.parametrize("long_size, order", [(4, ">"), (8, "<")])
def test_stack_frames(path, long_size, order):
    dat = Dat(long_size=long_size, order=order)
    dat.symbols |= {0xC0002000: "inner", 0xC0003000: "outer\t[ext4]"}
    dat.event(1, 0, "kernel_stack", size=0, caller=dat.pack(
        "LLLLL", 0xC0002004, 0xC0003008, 0x1234, 256**long_size - 1, 0xC0002004))
    assert stacks(dat.write(path)) == [["kernel_stack", "inner|", "outer|ext4", "0x1234|"]]


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_trace_without_events_says_what_to_record(path, container):
    dat = Dat(*container)
    info = report("info", dat.write(path))
    assert (info["events"], info["warnings"]) == (0, [])
    assert "no events" in info["advice"]
    dat.marker(1, 0, 5, "only this")
    assert "record sched_switch" in wakeline("info", dat.write(path)).stdout


@pytest.mark.parametrize("content, message", [
    (b"", "empty"), (b"Dear reader,\nthis is a letter.\n", "not a trace"),
    (bytes(range(256)) * 50, "not a trace"), (b"\x17\x08\x44tracing9\0\0\x08\0\x10\0\0", "version 9"),
    (b"\x17\x08\x44tracing7\0\0\x08\0\x10\0\0lz4\0\0" + bytes(8), "lz4"),
])
def test_what_is_no_trace_is_refused(path, content, message):
    path.write_bytes(content)
    error = wakeline("info", path, status=1).stderr
    assert message in error and str(path) in error
