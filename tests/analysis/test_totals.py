"""`stats` and `compare`, against sums made from the list of events."""
import re
from collections import Counter, defaultdict

import pytest
from support import report, trace, wakeline

PATH = trace("rt-preempted.dat")


@pytest.fixture(scope="module", name="events")
def events_fixture():
    """(time, CPU, type, text) for each event."""
    pattern = re.compile(r"\[(\d+)\].*? (\d+)\.(\d{9}): +(\w+): *(.*)")
    found = map(pattern.search, wakeline("events", PATH).stdout.splitlines())
    return [(int(m[2] + m[3]), int(m[1]), m[4], m[5]) for m in found if m]


def rows(kind, *args):
    return {row["name"]: row for row in report("stats", PATH, "--by", kind, *args)["rows"]}


def totals(row):
    return row["count"], row["total_ns"], row["max_ns"]


def sums(lengths):
    return len(lengths), sum(lengths), max(lengths)


def spans(events, begins, ends):
    lengths, since = [], {}
    for time, cpu, kind, text in events:
        if ends(kind, text) and cpu in since:
            lengths.append(time - since.pop(cpu))
        elif begins(kind, text):
            since[cpu] = time
    return lengths


def test_by_event(events):
    assert {name: row["count"] for name, row in rows("event").items()} == Counter(e[2] for e in events)
    narrowed = Counter(e[2] for e in events if e[1] == 1 and 9e9 <= e[0] <= 10e9)
    found = rows("event", "--cpu", 1, "--from", 9, "--to", 10)
    assert {name: row["count"] for name, row in found.items()} == narrowed


def test_by_task(events):
    runs = spans(events, lambda kind, text: "next_pid=222 " in text,
                 lambda kind, text: "prev_pid=222 " in text)
    row = rows("task")["audio-engine"]
    assert totals(row) == sums(runs) and row["switches"] == len(runs)
    assert row["migrations"] == sum(e[2] == "sched_migrate_task" and "pid=222 " in e[3] for e in events)


def test_states_fill_the_range():
    row = rows("task", "--from", 9, "--to", "10.5")["audio-engine"]
    keys = ("total", "woken", "preempted", "sleeping", "blocked", "stopped", "unknown")
    assert sum(row[f"{key}_ns"] for key in keys) == 1.5e9


def test_by_cpu(events):
    busy, since = defaultdict(int), {}
    for time, cpu, kind, text in [e for e in events if e[2] == "sched_switch"]:
        if cpu in since and "prev_pid=0 " not in text:
            busy[f"CPU {cpu}"] += max(0, min(time, 10200000000) - max(since[cpu], 9000000000))
        since[cpu] = time
    found = rows("cpu", "--from", 9, "--to", "10.2")
    assert {name: row["total_ns"] for name, row in found.items()} == {k: v for k, v in busy.items() if v}


def test_by_marker(events):
    cycles = spans(events, lambda kind, text: "B|" in text, lambda kind, text: "E|" in text)
    assert totals(rows("marker")["cycle"]) == sums(cycles) and len(cycles) == 200


def test_by_irq(events):
    inside = [e for e in events if e[0] >= 9e9]
    ticks = spans(inside, lambda kind, text: kind == "local_timer_entry",
                  lambda kind, text: kind == "local_timer_exit")
    assert totals(rows("irq", "--from", 9)["local_timer"]) == sums(ticks)


@pytest.mark.parametrize("kind, word", [("task", "audio-engine"), ("cpu", "CPU 1"), ("marker", "cycle"),
                                        ("irq", "local_timer"), ("event", "sched_switch")])
def test_tables_for_people(kind, word):
    assert word in wakeline("stats", PATH, "--by", kind).stdout


def test_compare_matches_by_name():
    paths = trace("rt-inversion.dat"), trace("rt-pi-boost.dat")
    found = {row["name"]: row for row in report("compare", *paths)["tasks"]}
    for side, path in zip(("before", "after"), paths):
        alone = report("latency", path, "--task", "control-loop")["tasks"][0]
        for key in ("count", "p50_ns", "p99_ns", "max_ns"):
            assert found["control-loop"][side][key] == alone[key]


def test_compare_pools_namesakes_and_shows_who_is_missing():
    paths = PATH, trace("rt-cyclictest-hackbench.dat")
    found = report("compare", *paths, "--task", "cyclictest", "--task", "audio-engine")["tasks"]
    threads = report("latency", paths[1], "--task", "cyclictest")["tasks"]
    assert [(row["name"], row["before"] is None, row["after"] is None) for row in found] == [
        ("cyclictest", True, False), ("audio-engine", False, True)]
    assert found[0]["after"]["count"] == sum(thread["count"] for thread in threads)
    assert "only before" in wakeline("compare", *paths).stdout
