"""The newest kernel, against Debian 13's trace-cmd, perf and rtla. tools/check-newest runs this,
since it downloads and boots too much for the suite. The cases are in guest/newest.sh and
guest/references.sh."""
import json
import os
import re
import subprocess
from collections import Counter

import pytest
from recordings import NEWEST_ROOT, Guest, read_events, trace_cmd
from support import ROOT, report, wakeline

pytestmark = [pytest.mark.guest, pytest.mark.timeout(1800)]


def arm64_build(folder):
    """As much of a build tree as the guest takes."""
    programs = folder / "tests" / "capture"
    programs.mkdir(parents=True)
    tool = ROOT / "tools" / "build-arm64"
    subprocess.run([tool, folder / "wakeline-record"], check=True)
    subprocess.run([tool, "--cc", "-O2", "-g", "-D_GNU_SOURCE", "-o", programs / "workload",
                    ROOT / "tests/capture/workload.c"], check=True)
    (programs / "workload-fixed").symlink_to("workload")
    return folder


@pytest.fixture(scope="module", params=["x86_64", "aarch64"])
def guest(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "x86_64":
        return Guest(folder, "stock", 2, "di", cases="newest")
    return Guest(folder, "stock", 2, "x0", cases="newest",
                 build=arm64_build(tmp_path_factory.mktemp("build")),
                 options=["--root", os.path.join(os.path.dirname(NEWEST_ROOT), "root-arm64")])


@pytest.fixture(scope="module")
def references(tmp_path_factory):
    return Guest(tmp_path_factory.mktemp("references"), "rt", 1, cases="references", options=[
        "--root", NEWEST_ROOT, "--reboots", "yes", "--append",
        "memmap=12M$0x40000000 trace_instance=kept^traceoff@0x40000000:12M"])


def our_events(path):
    return json.loads(wakeline("events", path, "--format", "json").stdout)["events"]


def check_same_events(path):
    """The text of the others differs in how pointers and stacks are written."""
    def row(ns, cpu, pid, name, text):
        return ns, cpu, pid, name, text.strip() if name.startswith(("sched_", "irq_", "softirq_")) else ""
    ours = Counter(row(e["time_ns"], e["cpu"], e["pid"], e["event"], e["text"]) for e in our_events(path))
    theirs = Counter(row(e.ns, e.cpu, e.pid, e.name, e.text) for e in read_events(path))
    assert sum(ours.values()) > 1000
    assert (list(ours - theirs)[:5], list(theirs - ours)[:5]) == ([], [])


def test_wakeline_and_trace_cmd_read_the_same_events(guest, request):
    assert (guest.folder / "machine.txt").read_text().strip() in request.node.name
    case = guest("default")
    assert case.summary["lost_events"] == 0 and not case.messages("warning")
    check_same_events(case.dat)


def test_markers_and_a_uprobe_arrive(guest):
    case = guest("default")
    assert case.markers()[0] == "old-way" and sum("|period " in m for m in case.markers()) == 60
    assert [e.text.split()[-1] for e in case.events("request")] == ["id=1", "id=2", "id=3"]


def test_the_spike_is_explained_down_to_the_culprits_function(guest):
    found = report("explain", guest("default").dat, "--task", "victim")
    assert (found["reason"], found["culprit"]["name"]) == ("higher-priority", "hog")
    assert found["duration_ns"] > 390_000_000
    assert any(frame["function"] == "hog" for stack in found["stacks"] if stack["role"] == "culprit"
               for frame in stack["frames"])


def test_the_kernel_is_left_as_it_was_and_logs_nothing_deprecated(guest):
    for case in guest("default"), guest("blk"):
        assert case.state("before") == case.state("after")
    log = (guest.folder / "dmesg.txt").read_text()
    assert "Linux version" in log and not re.search("tracing.*deprecated", log)


def test_block_records_have_the_running_kernels_layout(guest):
    queued = [e["fields"] for e in our_events(guest("blk").dat)
              if e["event"] == "blktrace" and int(str(e["fields"]["action"]), 0) & 0xffff == 1]
    assert [(f["device"], f["sector"], f["bytes"]) for f in queued] == [
        (7 << 20, 8 * i, 4096) for i in range(7)]


def test_trace_cmds_recording_reads_the_same(references):
    check_same_events(references("trace-cmd").dat)


def test_perfs_recording_gives_its_events_and_its_worst_wait(references):
    references("perf")
    data = references.folder / "perf.data"
    theirs = Counter(re.findall(r"sched:(\w+):", (references.folder / "perf-script.txt").read_text()))
    ours = report("info", data)["event_counts"]
    assert theirs["sched_switch"] > 100 and theirs == {name: ours[name] for name in theirs}
    worst_ms = re.search(r"victim:(?:[^|]*\|){4} *([\d.]+) ms", (references.folder / "perf-latency.txt").read_text())
    ours_ns = max(row["max_ns"] for kind in ("wakeup", "preempt")
                  for row in report("latency", data, "--task", "victim", "--kind", kind)["tasks"])
    assert ours_ns == pytest.approx(float(worst_ms[1]) * 1e6, abs=1000)


def test_rtlas_verdict_is_wakelines(references):
    said = references("rtla", 2).out
    theirs_us = float(re.search(r"Thread latency: +([\d.]+) us", said)[1])
    assert re.search(r"Blocking thread.*\n +hog:\d+", said)
    found = report("explain", references.folder / "rtla.txt")
    assert found["culprit"]["name"] == "hog"
    assert found["duration_ns"] == pytest.approx(theirs_us * 1000, abs=1000)


def test_an_earlier_boots_buffer_has_that_boots_functions_and_names(references):
    def functions(text):
        return Counter(re.findall(r"function=(\S+)", text))
    assert "[kernel]" in (references.folder / "last-boot-info.txt").read_text()
    then = functions((references.folder / "earlier.txt").read_text())
    events = references("last-boot").events()
    assert "hrtimer_wakeup" in then and functions("\n".join(e.text for e in events)) == then
    pid = int((references.folder / "sleeper.txt").read_text())
    assert {e.task for e in events if e.pid == pid} == {"earlier-boot"}
    text = trace_cmd("report", "-i", references("last-boot-text").dat)
    assert set(re.findall(r"(?m)^ *(\S+)-[1-9]\d* +\[", text)) == {"<...>"}
