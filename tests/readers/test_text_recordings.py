"""Real text traces, against the binary files of the same recordings."""
from collections import Counter

import pytest
from reading import events, latencies, output, stacks, unpacked
from support import report, trace

COUNTS = {
    "rt-same-priority.txt": (9711, 1269), "rt-same-priority.latency.txt": (9711, 1269),
    "rt-wrapped.txt": (7426, 1246), "rt-timerlat.txt": (10621, 3564), "rt-osnoise.txt": (2, 0),
    "rt-wakeup_rt.txt": (18, 5), "stock-sched.perf.txt": (1151, 505),
    "stock-samples.perf.txt": (4513, 494), "stock-sysrq-z.dmesg.txt": (632, 312),
}


@pytest.mark.parametrize("name", COUNTS)
def test_counts(tmp_path, name):
    info = report("info", unpacked(name, tmp_path))
    assert (info["events"], info["event_counts"].get("sched_switch", 0)) == COUNTS[name]
    assert not [text for text in info["warnings"] if "could not be read" in text]
    assert info["end_ns"] - info["start_ns"] < 100 * 10**9


def assert_same_waits(text, binary, precision):
    for kind in "wakeup", "runqueue", "preempt":
        ours, theirs = latencies(text, "--kind", kind), latencies(binary, "--kind", kind)
        assert ours.keys() == theirs.keys() and ours
        for pid, task in theirs.items():
            assert [ours[pid][key] for key in ("name", "count", "uncertain")] == [
                task[key] for key in ("name", "count", "uncertain")]
            assert abs((ours[pid]["max_ns"] or 0) - (task["max_ns"] or 0)) <= precision
    ours, theirs = report("explain", text), report("explain", binary)
    assert [ours[key] for key in ("task", "cause", "culprit")] == [
        theirs[key] for key in ("task", "cause", "culprit")]


@pytest.mark.parametrize("layout", ["txt", "latency.txt", "noflags.txt", "tgid.txt"])
def test_the_kernels_layouts_give_the_same_waits(tmp_path, layout):
    text = unpacked(f"rt-same-priority.{layout}", tmp_path)
    assert_same_waits(text, trace("rt-same-priority.dat"), 1000)


@pytest.mark.parametrize("name, options", [
    *[("rt-same-priority.dat", options) for options in ("", "-N", "-R", "-l", "-t", "--ts-diff")],
    ("stock-instances.dat", "-t"), ("stock-instances.dat", "-l -t"), ("rt-dropped.dat", "-t"),
    ("trappy/trace_stats.dat", "-R -t"),
])
def test_reports_of_trace_cmd_give_the_same_waits(tmp_path, name, options):
    text = tmp_path / "report.txt"
    text.write_text(output("trace-cmd", "report", *options.split(), trace(name)))
    ours, theirs = report("info", text), report("info", trace(name))
    assert (ours["event_counts"], ours["gaps"]) == (theirs["event_counts"], theirs["gaps"])
    if "trappy" in name:  # It has no wake-ups, and numbers its states as Linux 3.10 did.
        assert latencies(text, "--kind", "preempt") == latencies(trace(name), "--kind", "preempt")
    else:
        assert_same_waits(text, trace(name), 0 if "-t" in options.split() else 1000)


@pytest.mark.parametrize("name, source", [
    ("rt-same-priority", "txt"), ("rt-timerlat", "txt"), ("rt-osnoise", "txt"),
    ("rt-hwlat", "txt"), ("rt-hwlat", "-N"),
    ("stock-instances", "-N"), ("stock-block", "-N"), ("stock-probes-syscalls", "-N"),
    ("stock-funcgraph", "-N"), ("rt-dropped", "-N"),
])
def test_fields_are_those_of_the_binary_twin(tmp_path, name, source):
    text = unpacked(f"{name}.txt", tmp_path) if source == "txt" else tmp_path / "report.txt"
    if source != "txt":
        text.write_text(output("trace-cmd", "report", "-t", source, trace(f"{name}.dat")))
    ours, theirs = (sorted(events(path), key=lambda event: (event["cpu"], event["buffer"]))
                    for path in (text, trace(f"{name}.dat")))
    assert len(ours) == len(theirs)
    # The text spells these out, or hides them.
    worded = {"prev_state", "function", "hrtimer", "ip", "func", "mode", "ret", "work", "buf",
              "__probe_ip", "__probe_func", "__probe_ret_ip", "workqueue"}
    compared = 0
    for mine, twin in zip(ours, theirs):
        assert (mine["event"], mine["pid"], mine["buffer"]) == (
            twin["event"], twin["pid"], twin["buffer"])
        assert mine["flags"] in ("", twin["flags"])
        for field in (mine["fields"].keys() & twin["fields"].keys()) - worded:
            value, expected = mine["fields"][field], twin["fields"][field]
            if isinstance(expected, str) and expected.startswith("0x") and isinstance(value, int):
                value = hex(value)
            assert value == expected, (field, mine, twin)
            compared += 1
    assert compared > len(ours)


@pytest.mark.parametrize("name", ["stock-stacks.dat", "stock-funcgraph.dat"])
def test_names_of_code_are_those_of_the_binary_twin(tmp_path, name):
    text = tmp_path / "report.txt"
    text.write_text(output("trace-cmd", "report", "-t", trace(name)))
    field = ["func"] if "graph" in name else []
    ours, theirs = (Counter(tuple(cell.split("|")[0] for cell in row) for row in stacks(path, *field))
                    for path in (text, trace(name)))
    # trace-cmd prints a bare brace for a return whose call it has not shown.
    assert ours - theirs == ({("funcgraph_exit", "?"): 1} if field else {})
    assert ours.total() == theirs.total() > 200


def test_a_wrapped_ring_invents_no_wait():
    tasks = latencies(trace("rt-wrapped.txt")).values()
    assert 0 < max(task["max_ns"] or 0 for task in tasks) < 100_000_000


def test_a_graph_without_times_keeps_its_durations(tmp_path):
    durations = []
    for name in "rt-funcgraph.txt", "rt-funcgraph.abstime.txt":
        path = unpacked(name, tmp_path)
        assert report("info", path)["nanoseconds"] == ("abstime" in name)
        exits = [event["fields"] for event in events(path) if event["event"] == "funcgraph_exit"]
        durations.append([(e["func"], e["depth"], e["rettime"] - e["calltime"]) for e in exits])
    assert durations[0] == durations[1]
    assert durations[0][:3] == [("kmem_cache_alloc_noprof", 3, 57316),
                                ("__check_object_size", 3, 6179),
                                ("getname_flags.part.0", 2, 186508)]
    assert [call[0] for call in durations[0]].count("do_sys_openat2") == 28


def test_a_latency_tracers_report(tmp_path):
    path = unpacked("rt-wakeup_rt.txt", tmp_path)
    assert "1855 µs for migration/2-41" in report("info", path)["format_detail"]
    assert events(path)[0]["fields"] == {"prev_pid": 288, "prev_prio": 120, "prev_state": "R",
                                         "next_cpu": 2, "next_pid": 41, "next_prio": 0,
                                         "next_state": "R"}
    assert stacks(path)[0][:3] == ["kernel_stack", "__ftrace_trace_stack|", "probe_wakeup|"]
