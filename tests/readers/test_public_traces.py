"""Every file of the optional public collection, against the values in its index."""
import csv
import re

import pytest
from reading import output
from support import SHARED, report, trace

INDEX = SHARED / "public/INDEX.tsv"
# What the index's formats begin with, and what Wakeline calls them.
FORMATS = {"dat": "trace.dat", "perf.data": "perf.data", "CTF": "CTF", "systrace": "ftrace text",
           "trace-cmd": "ftrace text", "atrace": "ftrace text", "tracefs": "ftrace text",
           "function_graph": "ftrace text"}
# The only warnings that these files deserve, each of which they must give.
WARNINGS = {
    "trappy/trace_surfaceflinger.html": ["The header counts 180350"],
    "tc-incubator/atrace-test.txt": ["The header counts 109218"],
    "tc-incubator/trace-func-graph.txt": ["ends in the middle of a line"],
    "corakwue/trace2.txt": ["lost events in 1 place"],
    "quipper/perf.data.ctx_switch_namespaces-4.14": ["shown on CPU 0. Events: 2", "Switches: 2"],
    "perfparser/parallel.perf.data": ["Only the recorded command’s switches"],
    "tc-test-traces/synctraces": ["several machines"],
}


def rows():
    lines = INDEX.read_text().splitlines() if INDEX.exists() else []
    return [pytest.param(row, kind, id=row["file"])
            for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
            if (kind := FORMATS.get(re.split("[ ,]", row["format"])[0]))]


@pytest.mark.parametrize("row, kind", rows())
def test_the_index_is_right(row, kind):
    path = trace(row["file"])
    info = report("info", path)
    assert info["format"] == kind
    assert 0 < info["end_ns"] - info["start_ns"] < 1000 * 10**9
    expected = WARNINGS.get(row["file"], [])
    assert len(info["warnings"]) == len(expected), info["warnings"]
    assert all(part in text for part, text in zip(expected, info["warnings"])), info["warnings"]
    if row["events"]:
        assert (info["events"], info["event_counts"].get("sched_switch", 0)) == (
            int(row["events"]), int(row["sched_switch"]))
    elif kind == "CTF":  # Several machines, whose counts are in the remarks.
        assert {report("info", host)["events"] for host in path.iterdir() if host.is_dir()} == set(
            map(int, re.findall(r"\d+", row["peculiarities"])))
    else:  # Switch records add to perf's own count of switches.
        names = output("perf", "script", "-i", path, "-F", "event", "-G").split()
        assert info["events"] - info["event_counts"]["sched_switch"] == len(names) - names.count(
            "sched:sched_switch:")
