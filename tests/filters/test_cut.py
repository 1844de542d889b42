"""`wakeline cut`: a cut holds the range and nothing else, for Wakeline and for trace-cmd."""
import json
import random
import re
import subprocess

import pytest
from readers.datfile import Dat
from readers.reading import essence, events, latencies, output, trace_cmd
from support import report, trace, wakeline


def cut(path, target, start, end):
    seconds = ["{}.{:09}".format(*divmod(time, 10**9)) for time in (start, end)]
    return report("cut", path, "-o", target, "--from", seconds[0], "--to", seconds[1])


@pytest.mark.parametrize("name", ["rt-preempted.dat", "rt-instance-16k.dat", "stock-stacks.dat"])
def test_recordings(name, tmp_path):
    path, part = trace(name), tmp_path / "part.dat"
    everything = events(path)
    start, end = (everything[len(everything) * share // 5]["time_ns"] for share in (2, 3))
    expected = [e for e in everything if start <= e["time_ns"] <= end]
    assert cut(path, part, start, end)["events"] == len(expected)
    assert essence(events(part)) == essence(expected)
    assert part.stat().st_size < path.stat().st_size / 5
    if "16k" not in name:  # Older versions of trace-cmd read no large pages.
        assert trace_cmd(part) == [row for row in trace_cmd(path) if start <= row[0] <= end]


@pytest.mark.parametrize("options", [{}, {"version": 6, "order": ">", "long_size": 4}])
def test_random_ranges(options, tmp_path):
    rng, dat = random.Random(7), Dat(**options)
    dat.options.append((7, b"5000\0"))
    for cpu in range(2):
        time = 1000
        for _ in range(300):
            time += rng.choice([0, 7, 2**27 - 1, 2**27, 2**33])
            dat.marker(time, cpu, 5, "x" * rng.choice([1, 94, 95, 300, 4020]),
                       buffer=["", "other"][cpu])
    path, part = dat.write(tmp_path / "whole.dat"), tmp_path / "part.dat"
    everything = events(path)
    for _ in range(6):
        start, end = sorted(rng.choice(everything)["time_ns"] for _ in range(2))
        cut(path, part, start, end)
        assert events(part) == [e for e in everything if start <= e["time_ns"] <= end]


def test_lost_events_stay_lost(tmp_path):
    dat = Dat()
    dat.switch(1000, 0, (0, "swapper/0"), (7, "worker"))
    dat.switch(2000, 0, (7, "worker"), (0, "swapper/0"))
    dat.marker(2500, 1, 9, "before")
    dat.waking(3000, 0, 7, "worker")
    dat.switch(4000, 0, (0, "swapper/0"), (7, "worker"))
    dat.marker(5000, 0, 7, "running")
    dat.lose(1, 12)
    dat.marker(9000, 1, 9, "after")
    path, part = dat.write(tmp_path / "whole.dat"), tmp_path / "part.dat"
    for start, end, lost in [(0, 9000, 12), (1500, 5000, 0), (2800, 9000, 0), (2800, 5000, 0)]:
        cut(path, part, start, end)
        assert (latencies(part)[7]["count"], latencies(part)[7]["uncertain"]) == (0, 1)
        assert report("info", part)["lost_events"] == lost
        assert len(trace_cmd(part)) == len(events(part))


def test_chrome_json(tmp_path):
    path, target = trace("rt-preempted.dat"), tmp_path / "part.json"
    wakeline("cut", path, "-o", target, "--from", 10, "--to", 10.2)
    entries = json.loads(target.read_text())["traceEvents"]
    assert sorted((round(e["ts"] * 1000), e["name"]) for e in entries if e["ph"] == "i") == sorted(
        (e["time_ns"], e["event"]) for e in events(path) if 10e9 <= e["time_ns"] <= 10.2e9)
    thread = next(e["tid"] for e in entries if e.get("args") == {"name": "audio-engine (222)"})
    spans = {(round(e["ts"] * 1000), round(e["dur"] * 1000))
             for e in entries if e["ph"] == "X" and e["tid"] == thread}
    worst = latencies(path)[222]
    assert (worst["max_at_ns"], worst["max_ns"]) in spans
    assert {"cycle", "queue depth", "sensor-fusion (223)"} <= {e["name"] for e in entries}


def test_chrome_json_keeps_the_rules_of_perfettos_importer(tmp_path):
    dat, target = Dat(), tmp_path / "part.json"
    for n in range(300):  # A span within another, where both end at once.
        start = n * 10_000
        for time, text in (0, "B|5|outer"), (7, "B|5|inner"), (1001 + n, "E|5"), (1001 + n, "E|5"):
            dat.marker(start + time, 0, 5, text)
    for path in dat.write(tmp_path / "nested.dat"), trace("rt-preempted.dat"):
        wakeline("cut", path, "-o", target)
        entries = json.loads(target.read_text())["traceEvents"]
        assert len({(e["tid"], e["pid"]) for e in entries}) == len({e["tid"] for e in entries})
        assert all(0 <= e[key] < 2**32 for e in entries for key in ("pid", "tid"))
        slices = sorted((e for e in entries if e["ph"] == "X"), key=lambda e: e["ts"])
        assert len(slices) >= 600
        open_ends = {e["tid"]: [] for e in slices}
        for entry in slices:
            start, length = (int(entry[key] * 1000.0) for key in ("ts", "dur"))
            assert (start, length) == (round(entry["ts"] * 1000), round(entry["dur"] * 1000))
            ends = open_ends[entry["tid"]]
            ends[:] = [end for end in ends if end > start]
            assert not ends or start + length <= ends[-1]
            ends.append(start + length)


def test_refusals_leave_files_alone(tmp_path):
    path, text, part = tmp_path / "own.dat", tmp_path / "trace.txt", tmp_path / "part.dat"
    path.write_bytes(trace("rt-preempted.dat").read_bytes())
    text.write_text(output("trace-cmd", "report", path))
    part.write_text("precious")
    for arguments, words in [((path, "-o", path), "trace itself"), ((text, "-o", part), "Only a"),
                             ((path, "-o", part, "--to", 1), "no events"),
                             ((path, "-o", tmp_path / "no/such.dat"), "No such file")]:
        assert re.search(words, wakeline("cut", *arguments, status=1).stderr)
    assert part.read_text() == "precious" and sorted(tmp_path.iterdir()) == [path, part, text]
    assert path.read_bytes() == trace("rt-preempted.dat").read_bytes()


def everything_in(path):
    """A cut's bytes, with each zstd frame unpacked."""
    data = path.read_bytes()
    frames = [data[m.start():][:int.from_bytes(data[m.start() - 8:][:4], "little")]
              for m in re.finditer(rb"\x28\xb5\x2f\xfd", data)]
    return data + b"".join(subprocess.check_output(["zstd", "-dc"], input=f) for f in frames)


@pytest.mark.parametrize("name", ["part.dat", "part.json"])
def test_names_and_markers_from_outside_stay_outside(name, tmp_path):
    cut(trace("names-outside-cut.dat"), tmp_path / name, 2 * 10**9, 21 * 10**8)
    content = everything_in(tmp_path / name)
    assert b"launcher" in content and b"secret" not in content


@pytest.mark.parametrize("name", ["part.dat", "part.json"])
def test_nothing_else_from_outside(name, tmp_path):
    dat = Dat(cpus=3)
    dat.symbols |= {0xC0002000: "inside_function", 0xC0002100: "secret_function"}
    dat.printk = {0xD0000000: "secret string", 0xD0000100: "inside string"}
    dat.formats["ftrace/secret_event"] = (["int x"], '"x=%d"')
    dat.switch(100, 1, (4, "secret-blocked"), (6, "secret-runner"), "D")
    dat.event(200, 2, "irq_handler_entry", irq=9, name="secret-device")
    dat.event(300, 0, "bputs", 5, ip=0xC0002104, str=0xD0000000)
    dat.marker(400, 0, 5, "S|5|secret-job|1")
    dat.marker(500, 0, 5, "x", buffer="secret-instance")
    dat.event(1100, 0, "bputs", 5, ip=0xC0002004, str=0xD0000100)
    dat.waking(1200, 0, 8, b"inside\0secret", by=5)
    dat.event(1300, 2, "irq_handler_exit", irq=9, ret=1)
    dat.switch(3000, 0, (5, "secret-later"), (0, "swapper/0"))
    cut(dat.write(tmp_path / "whole.dat"), tmp_path / name, 1000, 2000)
    content = everything_in(tmp_path / name)
    assert b"inside_function" in content and b"inside string" in content
    assert re.findall(rb"secret[\w -]*", content) == []
