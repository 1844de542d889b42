"""Real trace.dat files, against trace-cmd and against what their workloads were made to do."""
import pytest
from reading import events, latencies, output, squeezed, stacks, trace_cmd
from support import report, trace

COUNTS = {
    "rt-preempted.dat": (8897, 1009), "rt-same-priority.dat": (9711, 1269),
    "rt-inversion.dat": (8062, 915), "rt-pi-boost.dat": (13691, 1618),
    "rt-cyclictest-hackbench.dat": (111041, 24926), "rt-wrapped.dat": (7426, 1246),
    "rt-dropped.dat": (29033, 1892), "rt-subbuf16.dat": (8317, 1019),
    "rt-instance-16k.dat": (2000, 0), "rt-thread-exec.dat": (2346, 650),
    "rt-timerlat.dat": (10621, 3564), "rt-osnoise.dat": (2, 0), "rt-wakeup_rt.dat": (4701, None),
    "stock-hackbench.dat": (970562, 75426), "stock-instances.dat": (7133, 499),
    "stock-funcgraph.dat": (33000, 265), "stock-function.dat": (830, 454),
    "stock-probes-syscalls.dat": (746, 213), "stock-stacks.dat": (832, 277),
    "stock-block.dat": (2716, 729),
}
# test_public_traces.py counts these.
PUBLIC = ["trappy/trace.dat", "trappy/trace_stats.dat", "lisa/rtapp.dat", "langraph/trace.dat"]


@pytest.mark.parametrize("name", COUNTS)
def test_counts(name):
    info = report("info", trace(name))
    assert info["events"] == COUNTS[name][0]
    assert COUNTS[name][1] in (None, info["event_counts"].get("sched_switch", 0))
    assert not [text for text in info["warnings"] if "damaged" in text]


@pytest.mark.parametrize("name", [name for name in COUNTS if name != "rt-instance-16k.dat"
                                  and COUNTS[name][0] < 100000] + PUBLIC)
def test_events_are_those_of_trace_cmd(name):
    assert sorted(squeezed(events(trace(name)))) == sorted(trace_cmd(trace(name)))


@pytest.mark.parametrize("name", ["rt-same-priority.dat", "stock-instances.dat", "lisa/rtapp.dat"])
def test_fields_are_those_of_trace_cmd(name):
    theirs = {row[:4]: f" {row[4]} " for row in trace_cmd(trace(name), "-R")}
    compared = 0
    for event in events(trace(name)):
        if event["system"] in ("sched", "irq", "irq_vectors", "power"):
            text = theirs[event["time_ns"], event["cpu"], event["pid"], event["event"]]
            for field, value in event["fields"].items():
                spellings = [value] if isinstance(value, str) else [value, f"{value:03d}", hex(value)]
                assert any(f" {field}={spelling} " in text for spelling in spellings), (event, text)
                compared += 1
    assert compared > 10000


@pytest.mark.parametrize("name, pid, worst, start", [
    ("rt-preempted.dat", 222, 36890127, 10073579170),
    ("rt-same-priority.dat", 225, 42416836, 21177304709),
    ("rt-subbuf16.dat", 334, 12874614, None),
    ("stock-hackbench.dat", 153, 62075496, None),
    ("stock-instances.dat", 226, 21425426, None),
])
def test_worst_wake_up(name, pid, worst, start):
    task = latencies(trace(name))[pid]
    assert task["max_ns"] == worst
    assert start in (None, task["max_at_ns"])


def test_timer_latency_is_what_cyclictest_printed():
    tasks = latencies(trace("rt-cyclictest-hackbench.dat"), "--kind", "timer")
    for pid, printed_us in zip(range(274, 278), (15031, 13287, 15599, 13502)):
        assert abs(tasks[pid]["max_ns"] - 1000 * printed_us) < 60000


@pytest.mark.parametrize("kind", ["wakeup", "runqueue", "preempt"])
def test_a_wrapped_ring_invents_no_wait(kind):
    tasks = latencies(trace("rt-wrapped.dat"), "--kind", kind).values()
    assert 0 < max(task["max_ns"] or 0 for task in tasks) < 100_000_000


def test_dropped_events_are_counted():
    info = report("info", trace("rt-dropped.dat"))
    assert (info["gaps"], info["lost_events"]) == (19, 5037)


def test_stacks_are_whole():
    text = output("trace-cmd", "report", trace("stock-stacks.dat"))
    theirs = [line.split()[1] + "|" for line in text.splitlines() if line.startswith("=> ")]
    ours = stacks(trace("stock-stacks.dat"))
    assert [frame.split("|")[0] + "|" for stack in ours for frame in stack[1:]] == theirs
    assert max(map(len, ours)) > 9
