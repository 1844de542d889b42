"""Chrome's Trace Event Format, alone and over a kernel's trace, and our own export of it."""
import gzip
import json
import random

import pytest
from datfile import Dat
from reading import content, events, latencies, load_all, perfetto_sql, spans, warnings
from support import report, trace, wakeline


@pytest.fixture
def save(tmp_path):
    def write(value):
        text = value if isinstance(value, (str, bytes)) else json.dumps(value)
        (tmp_path / "app.json").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "app.json"
    return write


def entry(phase, time, name=None, **more):
    return {"ph": phase, "ts": time, "pid": 7, "tid": 8, **({"name": name} if name else {}), **more}


LISTED = [
    entry("X", 12, "inner", dur=3.5), entry("X", 10, "outer", dur=5.5, args={"n": 1, "deep": {"a": ["}", 2]}}),
    entry("X", 14, "straddling", dur=10), entry("B", 30, "pair"), entry("X", 30, "within", dur=2), entry("E", 32),
    entry("X", 31, "unfinished"),
    entry("b", 11, "load", id=1, cat="net"), entry("b", 12, "parse", id=1, cat="net"),
    entry("e", 15, "load", id=1, cat="net", tid=9), entry("e", 19, id=1, cat="net"),
    entry("C", 20, "heap", args={"used": 1.25, "free": 7}), entry("i", 21, "é \"😀\""),
    entry("M", 0, "thread_name", args={"name": "mixer"}), entry("M", 0, "process_name", args={"name": "player"}),
    entry("X", 40, "kernel", dur=1, pid="GPU", tid="stream 7")]
SPANS = {"inner": (1, 3500), "outer": (1, 5500), "straddling": (1, 10000), "pair": (1, 2000), "within": (1, 2000),
         "load": (1, 4000), "parse": (1, 7000), "kernel": (1, 1000)}


@pytest.mark.parametrize("written", [
    json.dumps(LISTED), json.dumps(LISTED)[:-1], json.dumps(LISTED)[:-1] + ",\n", json.dumps(LISTED)[:-1] + ", {}]",
    "\ufeff" + json.dumps({"other": ["x" * 9000], "traceEvents": LISTED, "end": None}, indent=1, ensure_ascii=False),
    gzip.compress(json.dumps(LISTED).encode())], ids=range(6))
def test_spans_counters_and_names(save, written):
    path = save(written)
    assert spans(path) == SPANS and warnings(path) == ""
    assert {(e["time_ns"], e["task"], e["text"]) for e in events(path)} >= {
        (10000, "mixer", 'B|7|outer  n=1 deep={"a":["}",2]}'), (21000, "mixer", 'I|7|é "😀"'),
        (20000, "mixer", "C|7|heap used|1.25"), (20000, "mixer", "C|7|heap free|7")}
    assert ["stream 7", "kernel", "1000"] in load_all(path)["span"]


def test_any_order_and_overlap_keeps_each_duration(save):
    rng = random.Random(1)
    listed = [entry("X", rng.randrange(300), f"s{i}", dur=rng.randrange(1, 40), tid=rng.randrange(3), pid=rng.randrange(2))
              for i in range(400)]
    assert spans(save(listed)) == {each["name"]: (1, each["dur"] * 1000) for each in listed}


def test_times_keep_their_nanoseconds(save):
    path = save('[{"ph":"i","ts":1700000000000000.123},{"ph":"i","ts":"2.5"},{"ph":"i","ts":1.5e3},{"ph":"i","ts":-1}]')
    assert [e["time_ns"] for e in events(path)] == [2500, 1500000, 1700000000000000123]
    assert "impossible time" in warnings(path)


def test_what_is_cut_damaged_or_not_read_is_told(save):
    text = json.dumps({"traceEvents": [entry("B", 1, "first"), entry("E", 2, "spoilt"), entry("E", 3), entry("s", 4),
                                       entry("X", 5, "whole", dur=1), entry("X", 7, "cut", dur=1)]})
    path = save(text.replace('"name": "spoilt"', '"name" ?')[:-20])
    assert spans(path) == {"whole": (1, 1000)}
    assert all(words in warnings(path) for words in ("lacks its end", "Places: 1.", "flows and objects"))


def test_the_kernels_text_within(save, tmp_path):
    text = content("rt-same-priority.txt").decode()
    (tmp_path / "text").write_text(text)
    last = events(tmp_path / "text")[-1]["time_ns"] // 1000
    sync = f"a-1 [000] ..... {last / 1e6:.6f}: tracing_mark_write: trace_event_clock_sync: parent_ts=500.0\n"
    path = save({"traceEvents": [entry("i", 500e6 - 3, "here")], "systemTraceEvents": text + sync})
    assert report("info", path)["format"] == "Chrome JSON"
    assert latencies(path) == latencies(tmp_path / "text")
    assert [e["time_ns"] for e in events(path) if e["text"] == "I|7|here"] == [(last - 3) * 1000]


def test_over_a_kernels_trace(save):
    base = trace("rt-preempted.dat")
    path = save(gzip.compress(json.dumps([entry("X", 10_073_000, "mix", dur=38_000, pid=221, tid=222)]).encode()))
    assert spans(base, "--overlay", path)["mix"] == (1, 38_000_000)
    assert latencies(base, "--overlay", path) == latencies(base)
    assert spans(base).items() <= spans(base, "--overlay", path).items()
    assert ["10073000000", "app.json", "S|221|mix|1"] in load_all(path, base)["event"]
    assert "do not overlap" in wakeline("info", base, "--overlay", save(LISTED)).stderr


def test_our_export_in_perfettos_engine_and_read_again(tmp_path):
    dat, target = Dat(), tmp_path / "part.json"
    dat.formats["task/task_newtask"] = (["int pid", "char comm[16]", "unsigned long clone_flags"], '"%d"')
    dat.event(10**18, 0, "task_newtask", 5, pid=6, comm="worker", clone_flags=0x10000)
    dat.switch(10**18 + 1, 0, (5, "player"), (6, "worker"))
    for n in range(1, 300):
        for time, text in ((0, "B|5|outer"), (0, "B|5|same"), (7, "S|5|load|1"), (1001 + n, "E"), (1001 + n, "E"),
                           (2000, "F|5|load|1"), (2001, "C|5|depth|1.25")):
            dat.marker(10**18 + n * 10_000 + time, 0, 6, text)
    path = dat.write(tmp_path / "nested.dat")
    wakeline("cut", path, "-o", target)
    assert spans(path).items() <= spans(target).items()
    faults, slices, owners, readings = perfetto_sql(
        target, "select name from stats where value > 0 and severity != 'info'",
        "select name, count(*), sum(dur) from slice group by 1",
        "select distinct depth, tid, pid from slice s join thread_track t on t.id = track_id join thread using (utid) "
        "join process using (upid) where s.name = 'same'", "select count(*), max(value) from counter")
    assert faults == [] and owners == [(1, 6, 5)] and readings == [(299, "1.25")]
    assert spans(path).items() <= {name: (count, total) for name, count, total in slices}.items()
