"""The command line's contract: statuses, keys and formats."""
import csv
import io
import json
import os
import subprocess

import pytest
from PIL import Image
from support import WAKELINE, report, trace, wakeline

COMMANDS = ["info", "events", "latency", "incidents", "explain", "stats", "compare", "export", "cut",
            "query"]


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_and_version(command):
    assert " ".join(["wakeline", *command]) in wakeline(*command, "--help").stdout
    assert wakeline(*command, "--version").stdout.startswith("wakeline 0.")


@pytest.mark.parametrize("args", [
    ["info"], ["info", "a", "b"], ["info", "a", "--bogus"], ["infos"], ["--bogus"],
    ["latency", "a", "--kind", "x"], ["latency", "a", "--fail-over", "5"], ["events", "a", "--format", "x"],
    ["events", "a", "--cpu", "3-1"], ["info", "a", "--from", "2", "--to", "1"], ["info", "a", "--to", "1s"],
    ["export", "a"], ["export", "a", "-o", "b.png", "--size", "1x1"], ["a.dat", "--at", "soon"]], ids=" ".join)
def test_wrong_usage(args):
    done = wakeline(*args, status=2)
    assert done.stdout == "" and "--help" in done.stderr


def test_failures_name_the_file_and_the_cause(tmp_path):
    assert "gone.dat: No such file" in wakeline("info", tmp_path / "gone.dat", status=1).stderr
    assert "\\x1b[2J" in wakeline("info", tmp_path / "\x1b[2J", status=1).stderr
    assert "“nobody”" in wakeline("latency", trace("rt-preempted.dat"), "--task", "nobody", status=1).stderr
    assert "no display" in wakeline(trace("rt-preempted.dat"), status=1).stderr
    with open("/dev/full", "w") as full:
        done = subprocess.run([WAKELINE, "events", trace("rt-preempted.dat")], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"Cannot write" in done.stderr


def test_json_has_the_promised_keys():
    path = trace("rt-preempted.dat")
    assert set(report("info", path)) >= {"format", "events", "cpus", "start_ns", "end_ns", "lost_events",
                                         "event_counts", "warnings"}
    latency = report("latency", path, "--task", "audio-engine", "--task", "223")
    assert latency["kind"] == "wakeup" and [task["pid"] for task in latency["tasks"]] == [222, 223]
    assert set(latency["tasks"][0]) >= {"pid", "name", "count", "uncertain", "mean_ns", "p50_ns", "p99_ns",
                                        "max_ns", "max_at_ns"}


def test_fail_over():
    path = trace("rt-preempted.dat")
    wakeline("latency", path, "--fail-over", "36890127ns")
    assert "audio-engine (222)" in wakeline("latency", path, "--fail-over", "36890.126us", status=3).stderr
    wakeline("latency", path, "--task", "audio-engine", "--fail-over", "1ms", "--to", "10")
    # Having measured nothing is no pass.
    wakeline("latency", trace("rt-instance-16k.dat"), "--fail-over", "1ms", status=1)


def test_formats_and_ranges_agree():
    path = trace("rt-same-priority.dat")
    narrow = ["--from", "21.177304709", "--to", "21.3"]
    events = [e for e in report("events", path)["events"] if 21177304709 <= e["time_ns"] <= 21_300_000_000]
    assert report("events", path, *narrow)["events"] == events
    assert report("info", path, *narrow)["events"] == len(events) > 100
    assert len(wakeline("events", path, *narrow).stdout.splitlines()) == len(events)
    rows = csv.DictReader(io.StringIO(wakeline("events", path, "--format", "csv", *narrow).stdout))
    assert [(int(r["time_ns"]), r["task"], r["text"]) for r in rows] == \
        [(e["time_ns"], e["task"], e["text"]) for e in events]
    own = report("events", path, "--task", "mix: main [1]", "--cpu", "1", *narrow)["events"]
    assert own == [e for e in events if e["pid"] == 225 and e["cpu"] == 1] != []


def test_standard_input_and_any_thread_count():
    path = trace("rt-dropped.dat")
    piped = subprocess.run([WAKELINE, "latency", "-", "--json"], input=path.read_bytes(), capture_output=True,
                           env={**os.environ, "WAKELINE_THREADS": "7"})
    single = wakeline("latency", path, "--json", env={"WAKELINE_THREADS": "1"})
    assert json.loads(piped.stdout) == json.loads(single.stdout)


def test_overlay_adds_a_scripts_lines(tmp_path):
    (tmp_path / "lines.txt").write_text("10073579171 1 223 B|223|fuse\n10083579171 1 223 E|223\n")
    rows = report("stats", trace("rt-preempted.dat"), "--overlay", tmp_path / "lines.txt", "--by", "marker")["rows"]
    assert {row["name"]: row["total_ns"] for row in rows}["fuse"] == 10_000_000


def test_losses_that_no_page_counts_come_from_the_kernels_statistics():
    # trace-cmd report --stat gives these overruns; CPU 0's page has no room for its count.
    assert report("info", trace("rt-wrapped.dat"))["lost_events"] == 909 + 7833 + 295 + 296


def test_export_draws_the_wait(tmp_path):
    wakeline("export", trace("rt-preempted.dat"), "-o", tmp_path / "a.png", "--task", "audio-engine",
             "--from", "10.08", "--to", "10.1", "--size", "1200x600")
    image = Image.open(tmp_path / "a.png").convert("RGB")
    assert image.size == (1200, 600)
    # The wait reaches past both edges of the view, and must still be there.
    warm = [sum(r > b + 50 for r, _, b in image.crop((0, y, 1200, y + 1)).getdata()) for y in range(600)]
    assert max(warm) > 800
