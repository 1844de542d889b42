"""What the readers' tests share."""
import json
import lzma
import os
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from support import BUILD, ROOT, SHARED, TRACES, report, trace, wakeline


def events(path, **options):
    return json.loads(wakeline("events", path, "--format", "json", **options).stdout)["events"]


def essence(listed):
    return [(e["time_ns"], e["cpu"], e["pid"], e["event"], e["text"]) for e in listed]


def warnings(path):
    return " ".join(report("info", path)["warnings"])


def latencies(path, *args):
    return {task["pid"]: task for task in report("latency", path, *args)["tasks"]}


def output(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, check=True,
                          encoding="utf-8", errors="backslashreplace").stdout


def stacks(path, *field):
    """Each event's name and its frames as NAME|MODULE, or else the function in `field`."""
    lines = output(BUILD / "tests/readers/print-stacks", path, *field).splitlines()
    return [line.split("\t") for line in lines]


def trace_cmd(path, *options):
    """(time, cpu, pid, event, text) of each event, with the text's blanks squeezed."""
    text = output("trace-cmd", "report", "-N", "-t", *options, path)
    text = re.sub(r"^.*CPU:\d+ \[.*EVENTS DROPPED\]\n", "", text, flags=re.M)
    parts = re.split(r"^.*?-(\d+) +\[(\d+)\] +(\d+)\.(\d{9}): (\w+): ", text, flags=re.M)[1:]
    return [(int(seconds + fraction), int(cpu), int(pid), name, " ".join(rest.split()))
            for pid, cpu, seconds, fraction, name, rest in zip(*[iter(parts)] * 6)]


def perfetto_sql(path, *queries):
    """The rows of each query in Perfetto's own engine, without which the test skips."""
    engine = Path(os.environ.get("WAKELINE_PERFETTO", SHARED.parent / "perfetto-engine"))
    tool = SHARED.parent / "tools/perfetto-sql"
    if not (engine.exists() and tool.exists() and shutil.which("node")):
        pytest.skip("needs Perfetto's engine: see docs/architecture.md")
    text = output(tool, engine, path,
                  *(sql for query in queries for sql in ("select 1 as next_query", query)))
    assert "error:" not in text
    return [[tuple(int(cell) if re.fullmatch(r"-?\d+", cell) else cell for cell in line.split("\t"))
             for line in answer.splitlines()[1:]] for answer in text.split("next_query\n1\n")[1:]]


def spans(*arguments):
    """The count and total time of the markers of each name."""
    return {row["name"]: (row["count"], row["total_ns"])
            for row in report("stats", *arguments, "--by", "marker")["rows"]}


def squeezed(listed):
    return [(*row[:4], " ".join(row[4].split())) for row in essence(listed)]


def damage(data, rng, start=0):
    """A copy with a few bytes changed."""
    data = bytearray(data)
    for _ in range(rng.randint(1, 8)):
        data[rng.randrange(start, len(data))] = rng.choice([0, 255, rng.randrange(256)])
    return data


def survives(path):
    """Reads and prints every event; a refusal must name the file."""
    done = wakeline("events", path, "--format", "json", status=(0, 1), env={
        "LSAN_OPTIONS": f"suppressions={ROOT}/tests/readers/leaks.supp:print_suppressions=0"})
    if done.returncode:
        assert path.name in done.stderr
        return [], done.stderr
    return json.loads(done.stdout)["events"], done.stderr


def content(name):
    """The bytes of a trace, which we may keep compressed."""
    packed = TRACES / f"{name}.xz"
    return lzma.decompress(packed.read_bytes()) if packed.exists() else trace(name).read_bytes()


def unpacked(name, folder):
    path = folder / Path(name).name
    path.write_bytes(content(name))
    return path


def load_all(*paths):
    """What the files give when loaded as one: rows of error, warning, event, span, wake (time,
    task and the task that woke it) and thread (its id and its process's)."""
    rows = defaultdict(list)
    for line in output(BUILD / "tests/readers/load-all", *paths).splitlines():
        kind, *cells = line.split("\t")
        rows[kind].append(cells)
    return rows
