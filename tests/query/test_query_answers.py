"""Queries against the other commands, and against Perfetto's engine."""
import json
import lzma
import re
from collections import Counter

import pytest
from querying import QUESTIONS, SAMPLE, TABLES, rows, tuples
from readers.reading import perfetto_sql
from support import ROOT, TRACES, report, wakeline

PART = ("--from", "24.3", "--to", "25.25")
CASES = [pytest.param(SAMPLE, (), id="whole"), pytest.param(SAMPLE, PART, id="part"),
         pytest.param(TRACES / "rt-dropped.dat", (), id="lost-events")]


@pytest.mark.parametrize("path, options", CASES)
@pytest.mark.parametrize("kind", ["wakeup", "runqueue", "preempt", "timer", "cycle"])
def test_waits_agree_with_latency(path, options, kind):
    source = "cycles" if kind == "cycle" else f"waits where kind = '{kind}'"
    tasks = report("latency", path, "--kind", kind, *options)["tasks"]
    keys = ("pid", "name", "count", "p50_ns", "p99_ns", "p999_ns", "max_ns")
    assert tasks and sorted(tuples(path, f"""
        select pid, name, count(*), percentile(duration_ns, 50), percentile(duration_ns, 99),
        percentile(duration_ns, 99.9), max(duration_ns) from {source} group by task_id""", *options)) \
        == sorted(tuple(task[key] for key in keys) for task in tasks if task["count"])
    assert sorted(tuples(path, f"""select pid, sum(uncertain), sum(open), max(at_least_ns)
                               from uncertain_waits where kind = '{kind}' group by task_id""", *options)) \
        == sorted((t["pid"], t["uncertain"], t["open"], t["at_least_ns"])
                  for t in tasks if t["uncertain"] or t["open"])


TOTALS = "count(*), sum(duration_ns), max(duration_ns)"
STATS = [("task", f"select name, {TOTALS} from runs group by task_id"),
         ("task", f"select name, {TOTALS} from states where state = 'running' group by task_id"),
         ("cpu", f"select 'CPU ' || cpu, {TOTALS} from runs group by cpu"),
         ("marker", f"select name, {TOTALS} from spans where kind = 'marker' group by name"),
         ("timer", f"select name, {TOTALS} from spans where kind = 'timer' group by name"),
         ("irq", "select name, sum(not resumed), sum(own_ns) from interrupts where kind != 'timer' group by 1"),
         ("event", "select event, count(*) from events group by 1")]


def check_totals(path, by, sql, options=()):
    ours = sorted(tuples(path, sql, *options))
    theirs = report("stats", path, "--by", by, *options)["rows"]
    assert ours == sorted((row["name"], row["count"], row["total_ns"], row["max_ns"])[:len(ours[0])]
                          for row in theirs if row["count"])


@pytest.mark.parametrize("options", [(), PART], ids=["whole", "part"])
@pytest.mark.parametrize("by, sql", STATS, ids=[by for by, _ in STATS])
def test_totals_agree_with_stats(by, sql, options):
    check_totals(SAMPLE, by, sql, options)


def test_system_calls_agree_with_stats():
    check_totals(TRACES / "stock-probes-syscalls.dat", "syscall",
                 f"select name, {TOTALS} from spans where kind = 'syscall' group by name")


@pytest.mark.parametrize("path, options", [(SAMPLE, ("--from", "24", "--to", "24.2")),
                                           (TRACES / "stock-instances.dat", ())], ids=["part", "instances"])
def test_events_agree_with_the_listing(path, options):
    listed = report("events", path, *options)["events"]
    ours = rows(path, f"select {', '.join(listed[0])}, field(id, 'next_pid') as a, field(id, 'comm') as b "
                "from events", *options)
    assert [{**row, "fields": json.loads(row["fields"])} for row in ours] \
        == [{**event, "a": event["fields"].get("next_pid"), "b": event["fields"].get("comm")}
            for event in listed]


@pytest.mark.parametrize("path, options", CASES)
def test_incidents_agree_and_their_paths_add_up(path, options):
    listed = report("incidents", path, "--limit", 2000, *options)["incidents"]
    keys = ("kind", "start_ns", "duration_ns", "lost_ns", "cause", "reason", "inferred", "summary", "remedy")
    assert tuples(path, f"""select incident, pid, culprit_pid, {', '.join(keys)},
        (select sum(duration_ns) from path p where p.incident = i.incident) from incidents i""", *options) \
        == [(rank, i["task"]["pid"], i["culprit"] and i["culprit"]["pid"], *(i[key] for key in keys),
             i["duration_ns"]) for rank, i in enumerate(listed, 1)]


def test_preemptors_are_those_of_the_switches():
    switches = [event for event in report("events", SAMPLE, "--filter", "sched_switch")["events"]
                if re.search(r"prev_comm=audio-engine .*prev_state=R", event["text"])]
    expected = Counter((event["time_ns"] // 10**9 * 10**9, event["fields"]["next_comm"]) for event in switches)
    answer = rows(SAMPLE, QUESTIONS["Who preempted my thread, how often, per second?"])
    assert expected and {(row["time_ns"], row["preempted_by"]): row["times"] for row in answer} == expected


def test_counters_are_those_of_the_markers(tmp_path):
    (tmp_path / "t.txt").write_text("".join(
        f" app-7 [000] ..... 1.00000{i}: tracing_mark_write: C|7|{name}|{value}\n"
        for i, (name, value) in enumerate([("depth", 3), ("load", 0.25), ("depth", -1)])))
    assert tuples(tmp_path / "t.txt", "select * from counters order by time_ns") \
        == [("depth", 1000000000, 3, 7), ("load", 1000001000, 0.25, 7), ("depth", 1000002000, -1, 7)]


@pytest.mark.parametrize("question", QUESTIONS)
def test_each_worked_question_has_an_answer(question):
    assert rows(SAMPLE, QUESTIONS[question])


def test_the_manual_has_the_programs_questions_and_tables():
    source = re.sub(r'"\s+"', "", (ROOT / "model/query/examples.c").read_text())
    offered = re.findall(r'N_\("(.*?)"\),\s+"(.*?)"', source.replace("’", "'"))
    assert len(QUESTIONS) == 10 and {q: sql.replace("\\n", "\n") for q, sql in offered} == QUESTIONS
    listed = re.findall(r"(?m)^  (\w+)\((.*)\)$", wakeline("query", "--help").stdout)
    assert {name: columns.split(", ") for name, columns in listed} == TABLES


def test_perfetto_gives_the_same_rows(tmp_path):
    path = tmp_path / "trace.txt"
    path.write_bytes(lzma.decompress((TRACES / "rt-same-priority.txt.xz").read_bytes()))
    # Perfetto has no run before a CPU's first switch, and no length for what is open at the end.
    between_switches = """end_ns > (select min(time_ns) from events e where event = 'sched_switch' and e.cpu = r.cpu)
        and start_ns < (select max(time_ns) from events e where event = 'sched_switch' and e.cpu = r.cpu)"""
    pairs = {
        f"select start_ns, duration_ns, cpu, pid from runs r where {between_switches}":
            """select ts, dur, cpu, tid from sched s join thread using (utid) where tid != 0
            and ts < (select max(ts) from sched l where l.cpu = s.cpu)""",
        # It knows no sched_wakeup_new in text.
        """select start_ns, duration_ns, pid from waits where kind = 'wakeup' and (start_ns, pid) not in
        (select time_ns, field(id, 'pid') from events where event = 'sched_wakeup_new')""":
            """select ts, dur, tid from thread_state join thread using (utid)
            where state = 'R' and waker_utid is not null and dur >= 0""",
        """select start_ns, pid, preempted_by_pid from waits where kind = 'preempt'
        and start_ns not in (select min(time_ns) from events where event = 'sched_switch' group by cpu)""":
            """select s.ts + s.dur, t.tid, u.tid from sched s join thread t using (utid)
            join sched n on n.cpu = s.cpu and n.ts = s.ts + s.dur join thread u on u.utid = n.utid
            where t.tid != 0 and s.end_state in ('R', 'R+')
            and exists (select 1 from sched l where l.utid = s.utid and l.ts > s.ts)""",
        "select start_ns, duration_ns, name from spans where kind = 'marker'":
            "select ts, dur, s.name from slice s join thread_track t on t.id = track_id where dur >= 0",
        "select time_ns, cpu, field(id, 'next_pid') from events where event = 'sched_switch'":
            "select ts, cpu, extract_arg(arg_set_id, 'next_pid') from ftrace_event where name = 'sched_switch'",
    }
    for sql, theirs in zip(pairs, perfetto_sql(path, *pairs.values()), strict=True):
        assert theirs and sorted(map(tuple, tuples(path, sql))) == sorted(theirs), sql
