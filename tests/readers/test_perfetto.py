"""Perfetto's protobuf: against its own engine, against the trace.dat of the same events, and by hand."""
import gzip
from collections import Counter
from functools import cache

import pytest
from pftrace import (bundle, compressed, event, field, packet, program, recorded, rows_of,
                     snapshot, switch, system, track_event, waking)
from reading import events, latencies, load_all, output, perfetto_sql, spans, stacks, warnings
from support import BUILD, TRACES, WAKELINE, report, trace

MS = 10**6
IDLE, AUDIO, HOG, OTHER = (0, "swapper", 120), (7, "audio", 49), (8, "hog", 19), (9, "other", 120)
ANDROID = "microsoft/cpu_sampling.pftrace"
both_encodings = pytest.mark.parametrize("compact", [True, False], ids=["compact", "plain"])


@pytest.fixture
def save(tmp_path):
    def write(*packets):
        (tmp_path / "trace").write_bytes(b"".join(packets))
        return tmp_path / "trace"
    return write


@cache
def rows(name):
    return rows_of(WAKELINE, TRACES / name)


def waits(path, kind):
    """The pid, start and end of those that were measured."""
    lines = map(str.split, output(BUILD / "tests/analysis/print-waits", path).splitlines())
    return {tuple(map(int, line[2:5])) for line in lines if line[:2] == ["wait", kind] and line[5] == "1"}


def counts(path, pid=7):
    found = latencies(path)[pid]
    return found["count"], found["uncertain"]


def test_the_compressed_sample():
    path = trace("compact-zlib.pftrace")
    assert latencies(path)[222]["max_ns"] == 36890127 and warnings(path) == ""
    found = report("explain", path, "--task", 222)
    assert (found["reason"], found["culprit"]["name"]) == ("higher-priority", "sensor-fusion")


def test_the_android_recording():
    path = trace(ANDROID)
    info = report("info", path)
    assert (info["format"], info["clock"], info["cpus"]) == ("Perfetto", "boot", 4)
    assert info["kernel"].startswith("Linux 5.10.43") and info["kernel"].endswith("x86_64")
    assert [info["event_counts"][name] for name in ("sched_switch", "sched_waking", "sched_wakeup", "cpu-clock")] \
        == [24698, 15470, 15470, 742 - 58]
    assert "Samples: 58." in warnings(path)
    assert ["632", "582"] in load_all(path)["thread"]


def agrees_with_the_engine(path, *more):
    switches, states, samples, *answers = perfetto_sql(
        path, "select ts, cpu, tid from sched join thread using (utid)",
        "select tid, ts, ts + dur, state, waker_utid is not null, lead(state) over (partition by utid order by ts) "
        "from thread_state join thread using (utid) where tid != 0",
        "select ts, cpu, tid from perf_sample join thread using (utid)", *more)
    listed = events(path)
    # The engine drops each CPU's first compact switch.
    assert Counter(switches) == Counter((e["time_ns"], e["cpu"], e["fields"]["next_pid"])
                                        for e in listed if "prev_comm" in e["fields"])
    assert Counter(samples) == Counter((e["time_ns"], e["cpu"], e["pid"]) for e in listed if e["system"] == "perf")
    for kind, by_waker in ("wakeup", 1), ("preempt", 0):
        theirs = {row[:3] for row in states if row[3] in ("R", "R+") and row[4:] == (by_waker, "Running")}
        ours = waits(path, kind)
        # The engine ignores a waking that comes before the task has left its CPU, and starts a new
        # task's wait at its fork. It also measures the last waits, which here are uncertain.
        starts = {(pid, end): start for pid, start, end in theirs}
        forks = {e["fields"]["pid"] for e in listed if e["event"] == "task_newtask"}
        assert all(starts.get((pid, end), start) == start or pid in forks for pid, start, end in ours)
        assert len(theirs & ours) > 0.98 * len(theirs) > 5
    running = Counter()
    for pid, start, end, state, *_ in states:
        running[pid] += end - start if state == "Running" and end > start else 0
    ours = {row["pid"]: row["total_ns"] for row in report("stats", path, "--by", "task")["rows"]}
    # The engine does not count a run that either end of the trace cuts.
    differing = [pid for pid, total in running.items() if total and ours[pid] != total]
    assert len(differing) <= 3 * report("info", path)["cpus"] and all(ours[pid] > running[pid] for pid in differing)
    return answers


def test_the_android_recording_against_the_engine():
    agrees_with_the_engine(trace(ANDROID))


def test_compact_events_and_track_events_against_the_engine(save):
    path = save(system(), compressed(recorded(rows("rt-preempted.dat")) + program(9 * 10**9)))
    slices, readings, errors = agrees_with_the_engine(
        path, "select slice.name, count(*), sum(dur) from slice join track on track.id = track_id "
              "where dur > 0 and coalesce(category, '') != 'irq' group by 1",
        "select cast(value as int) from counter join counter_track t on t.id = track_id where name = 'queued'",
        "select name from stats where value > 0 and severity = 'error'")
    assert {name: (count, total) for name, count, total in slices} == spans(path)
    assert readings == [(6,), (14,)] and errors == []


@both_encodings
@pytest.mark.parametrize("name", ["rt-preempted.dat", "planted-pipes.dat"])
def test_waits_and_wakers_are_those_of_the_trace_dat(save, name, compact):
    path = save(system(), recorded(rows(name), compact))
    assert waits(path, "wakeup") == waits(TRACES / name, "wakeup")
    told, truth = (set(map(tuple, load_all(each)["wake"])) for each in (path, TRACES / name))
    assert told and told <= truth and (not compact or len(truth - told) <= 2)
    worst = [{pid: row["max_ns"] for pid, row in latencies(each, "--kind", "timer").items() if pid == 222}
             for each in (path, TRACES / name)]
    assert worst[0] == worst[1]


@both_encodings
@pytest.mark.parametrize("name", ["barrier", "mutex-inversion", "timer-slack", "compaction", "pipe"])
def test_explanations_are_those_of_the_trace_dat(save, name, compact):
    ours, truth = ([found[key] for key in ("task", "start_ns", "duration_ns", "reason", "culprit")]
                   for path in (save(system(), recorded(rows(f"reasons/{name}.dat"), compact)),
                                TRACES / f"reasons/{name}.dat")
                   for found in report("incidents", path)["incidents"][:1])
    assert ours == truth


def late_wake(start, by=0, flags=0):
    return [switch(start, IDLE, AUDIO, 0), switch(start + 10, AUDIO, HOG), waking(start + 20, 8, AUDIO, 0, flags),
            switch(start + 5 * MS, HOG, AUDIO), switch(start + 6 * MS, AUDIO, IDLE)]


@pytest.mark.parametrize("compact, flags, named", [(True, 0, True), (True, 8, False), (False, 0, False)])
def test_a_task_is_the_waker_only_by_the_flags(save, compact, flags, named):
    path = save(packet(bundle(0, late_wake(1000, flags=flags), compact)))
    assert load_all(path)["wake"] == [["1020", "7", "8"]] * named


def test_the_first_compact_switch_ends_a_wait_but_names_nobody(save):
    path = save(packet(bundle(0, [switch(10, IDLE, HOG, 0), waking(20, 8, AUDIO, 1), switch(900, HOG, IDLE)])),
                packet(bundle(1, [switch(500, OTHER, AUDIO), switch(600, AUDIO, IDLE)])))
    assert latencies(path)[7]["max_ns"] == 480 and counts(path) == (1, 0)
    assert [(e["pid"], e["fields"].get("prev_comm")) for e in events(path) if e["cpu"] == 1] \
        == [(-1, None), (7, "audio")]


@both_encodings
@pytest.mark.parametrize("extra, dropped, is_blind", [
    ({}, 0, False), ({10: 1020}, 0, False), ({10: 1020}, 1, False),
    ({3: 1}, 0, True), ({10: 2000}, 0, True), ({}, 1, True), ({8: {1: 0, 2: 4}}, 0, True)])
def test_a_wait_across_a_loss_is_uncertain(save, compact, extra, dropped, is_blind):
    whole = late_wake(1000)
    path = save(packet({**bundle(0, whole[:3], compact), 42: 1}),
                packet({**bundle(0, whole[3:], compact, extra), 42: dropped}))
    assert counts(path) == ((0, 1) if is_blind else (1, 0))
    assert bool(warnings(path)) == (is_blind or bool(dropped))


def test_after_a_loss_nobody_is_taken_to_run_on(save):
    path = save(packet(bundle(0, [switch(10, IDLE, HOG, 0)])),
                packet(bundle(0, [waking(5000, 9, AUDIO, 0), switch(9000, OTHER, AUDIO), switch(9900, AUDIO, IDLE)],
                              extra={3: 1})),
                packet({34: {1: 1, 2: {1: 0, 3: 5}}}), packet({34: {1: 2, 2: {1: 0, 3: 47}}}))
    assert load_all(path)["wake"] == [] and counts(path) == (0, 1)
    assert report("info", path)["lost_events"] == 42


@pytest.mark.parametrize("extra, stats, is_blind", [
    ({10: 0}, {3: 9}, False), ({}, {}, False), ({10: 7 * MS}, {}, True), ({9: 7 * MS}, {}, True), ({}, {3: 9}, True)])
def test_a_cpu_is_blind_until_its_ring_begins(save, extra, stats, is_blind):
    path = save(packet(bundle(0, late_wake(1000), extra={10: 0})),
                packet(bundle(1, [switch(8 * MS, IDLE, OTHER, 0)], extra=extra)), packet({35: {1: stats}}))
    assert counts(path) == ((0, 1) if is_blind else (1, 0))


def test_a_cpu_that_was_read_first_leaves_no_open_wait(save):
    path = save(packet({34: {1: 1}}), packet(bundle(0, late_wake(1000))),
                packet(bundle(1, [switch(MS, IDLE, OTHER, 0), waking(7 * MS, 9, AUDIO, 0), switch(20 * MS, OTHER, IDLE)])))
    assert counts(path) == (1, 1)


def test_under_a_filter_other_tasks_are_not_taken_to_run_on(save):
    path = save(packet({33: {2: {1: {100: {35: 7}}}}}), packet(bundle(0, late_wake(1000))))
    assert load_all(path)["wake"] == [] and latencies(path)[7]["max_ns"] == 5 * MS - 20
    assert report("explain", path, "--task", 7)["culprit"] is None


def test_a_priority_set_while_running_counts_for_that_run(save):
    before = (8, "hog", 120)
    path = save(packet(bundle(0, [
        switch(10, IDLE, AUDIO, 0), switch(20, AUDIO, before), waking(MS, 8, AUDIO, 0, 8),
        switch(30 * MS, HOG, AUDIO), switch(31 * MS, AUDIO, IDLE), waking(40 * MS, 0, HOG, 0, 8)])))
    assert report("explain", path, "--task", 7)["reason"] == "higher-priority"


@pytest.mark.parametrize("release, preempted, asleep", [("6.1.0", 256, 128), ("4.9.2", 4096, 512), ("4.4.0", 2048, 1026)])
def test_states_are_the_kernels_own(save, release, preempted, asleep):
    path = save(system(release), packet(bundle(0, [
        switch(10, IDLE, AUDIO, 0), switch(20, AUDIO, HOG, preempted), switch(50, HOG, AUDIO, asleep),
        switch(90, AUDIO, HOG)])))
    assert waits(path, "preempt") == {(7, 20, 50)}


def test_a_timers_number_means_nothing_in_the_next_bundle(save):
    def drain(rows, symbols):
        return packet({**bundle(0, rows), 13: 1, 12: {26: symbols}})

    def start(time, pid, number, due):
        return event(time, pid, "hrtimer_start", hrtimer=number, function=2, expires=due, softexpires=due)

    symbols = {1: 2, 2: "hrtimer_wakeup"}
    path = save(drain([switch(10, IDLE, OTHER, 0), start(20, 9, 1, 2000), switch(30, OTHER, AUDIO),
                       start(40, 7, 3, 9000), switch(50, AUDIO, IDLE)], symbols),
                drain([event(9100, 0, "hrtimer_expire_entry", hrtimer=1, function=2, now=9100),
                       waking(9100, 0, AUDIO, 0, 8), event(9100, 0, "hrtimer_expire_exit", hrtimer=1),
                       switch(9500, IDLE, AUDIO, 0)], symbols))
    assert latencies(path, "--kind", "timer")[7]["max_ns"] == 500


def test_fields_of_known_generic_described_and_unknown_events(save):
    descriptor = {1: 65536, 3: "power", 2: {1: "boost", 2: [{1: "level", 3: 1, 5: 3}, {1: "why", 3: 2, 5: 9}]}}
    known = bundle(0, [event(1, 7, "print", ip=5, buf="B|7|mix\n"), event(2, 7, "sys_enter", id=202, args=[1, 2**63]),
                       event(3, 7, "sched_blocked_reason", pid=8, caller=1, io_wait=1),
                       event(4, 7, "block_rq_issue", dev=259 << 8 | 1, rwbs="WS"),
                       event(5, 7, "own_event", level=-3, name="a b"),
                       event(6, 7, "sched_wakeup", pid=8, comm="hog", prio=19, target_cpu=0)], False)
    path = save(packet({**known, 12: {26: {1: 1, 2: "io_schedule"}}}),
                packet({1: {1: 0, 2: [{1: 7, 2: 7, 65536: {1: -2, 2: "touch"}}, {1: 8, 2: 7, 600: {1: 4, 3: "x"}}],
                            11: descriptor}}))
    assert [(e["event"], e["text"]) for e in events(path)] == [
        ("print", "B|7|mix"), ("sys_enter", f"id=202 args=[1, {2**63}]"),
        ("sched_blocked_reason", "pid=8 caller=io_schedule io_wait=1"),
        ("block_rq_issue", f"dev={259 << 20 | 1} sector=0 nr_sector=0 bytes=0 rwbs=WS comm= cmd="),
        ("own_event", "level=-3 name=a b"), ("sched_wakeup", "comm=hog pid=8 prio=19 target_cpu=0"),
        ("boost", "level=-2 why=touch"), ("event_600", "field_1=4 field_3=x")]


def test_track_events(save):
    path = save(program())
    assert warnings(path) == ""
    assert spans(path) == {"mix": (1, 100_000), "filter": (1, 20_000), "fetch": (1, 7000), "draw": (1, 400)}
    listed = {(e["time_ns"] - MS, e["task"], e["text"]) for e in events(path)}
    assert listed >= {(10_000, "mixer", "B|700|mix  frames=-256 gain=0.5"), (40_000, "mixer", "I|700|underrun"),
                      (36_000, "player", "C|700|queued|6"), (37_000, "player", "C|700|queued|14")}
    assert ["GPU", "draw", "400"] in load_all(path)["span"]


def test_stack_samples(save):
    path = save(program())
    assert [stack for stack in stacks(path) if len(stack) > 1] == [
        ["cpu-clock", "schedule|", "player+0x30|player", "inlined|player", "outer|player", "main|player"]]
    assert [(e["time_ns"], e["cpu"], e["fields"]) for e in events(path) if e["system"] == "perf"] \
        == [(MS + 12_000, 1, {"period": 4 * MS})]
    path = save(packet({8: 5, 135: {1: {2: 7, 3: 8}, 9: {2: "wall"}, 11: 30,
                                    5: {1: [{1: "main", 2: "/app/a.py"}, {1: "work", 2: "b.py"}]}}}))
    assert stacks(path) == [["wall", "work|b.py", "main|a.py"]]


def test_programs_move_to_the_kernels_clock_and_cpu(save):
    thread = packet({60: {1: 1, 4: {1: 7, 2: 7}}})
    path = save(snapshot({3: 100, 6: 50_100}), thread,
                packet(bundle(2, late_wake(1000), extra={5: 3, 6: 9000, 7: 69_000})),
                packet({8: 5 * MS + 12_000, 58: 3, 11: {9: 3, 11: 1, 23: "here"}}))
    assert report("info", path)["clock"] == "local"
    assert [(e["time_ns"], e["cpu"]) for e in events(path) if e["event"] == "print"] == [(5 * MS + 2000, 2)]


def test_programs_share_neither_the_kernels_losses_nor_its_end(save):
    path = save(packet({60: {1: 1, 4: {1: 9, 2: 9}}}), track_event(500, "B", 1, "long"), track_event(900 * MS, "E", 1),
                packet(bundle(0, late_wake(1000))),
                packet(bundle(0, late_wake(10 * MS)[:3] + [waking(11 * MS, 8, OTHER, 0)], extra={3: 1})))
    assert spans(path) == {"long": (1, 900 * MS - 500)}
    assert all(found["duration_ns"] < 6 * MS for found in report("incidents", path, "--task", 7)["incidents"])


def test_no_span_pairs_across_lost_packets(save):
    path = save(packet({60: {1: 1, 4: {1: 9, 2: 9}}}, 5), track_event(100, "B", 1, "first"),
                packet({42: 1, 13: 2, 8: 150, 11: {9: 3, 10: 1}}, 5), track_event(900, "E", 1),
                track_event(1000, "B", 1, "whole"), track_event(1100, "E", 1))
    assert spans(path) == {"whole": (1, 100)}
    assert "lost packets" in warnings(path) and "were lost are left out. Packets: 1." in warnings(path)


def test_what_is_not_read_is_counted(save):
    path = save(packet({7: {1: 1}}), packet({9999: b"x"}), packet({98: 5, **bundle(3, late_wake(1000))}),
                packet({36: bytes(16)}), packet(bundle(0, late_wake(1000))))
    assert "were skipped. Packets: 2." in warnings(path) and "machines recorded is left out. Packets: 1." in warnings(path)
    assert report("info", path)["cpus"] == 1


@pytest.mark.parametrize("pack", [compressed, lambda data: compressed(data, "zstd"), gzip.compress])
def test_compression_makes_no_difference(save, pack):
    data = recorded({0: late_wake(1000) + late_wake(200 * MS)}) + program()
    assert events(save(data)) == events(save(pack(data))) and warnings(save(pack(data))) == ""


@pytest.mark.parametrize("spoil", [lambda one: b"\xff" + one[1:], lambda one: one[:9], lambda one: field(1, {50: one})])
def test_reading_resumes_after_damage(save, spoil):
    parts = [packet(bundle(0, late_wake(10 * MS * i + 1000))) for i in range(7)]
    path = save(*parts[:3], spoil(parts[3]), *parts[4:])
    assert "Damaged packets" in warnings(path) and counts(path)[0] in (5, 6)
