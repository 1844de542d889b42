"""Totals and explanations of what the kernel was doing: planted cases, and other tools' answers."""
import lzma
import re
import shutil
import subprocess
from collections import Counter, defaultdict

import pytest
from planting import APP, IDLE, Plant, pick, totals
from support import report, trace, wakeline


def reference(path):
    """(pid, time, event, fields) of each event, as trace-cmd reads them."""
    if not shutil.which("trace-cmd"):
        pytest.skip("needs trace-cmd")
    text = subprocess.run(["trace-cmd", "report", "-N", "-t", "-R", path], check=True,
                          capture_output=True, text=True).stdout
    for pid, seconds, name, rest in re.findall(r"-(\d+) +\[\d+\] +([\d.]+): (\w+): +(.*)", text):
        yield int(pid), int(seconds.replace(".", "")), name, dict(re.findall(r"(\w+)=(\S*)", rest))


def assert_lengths(rows, lengths):
    assert lengths
    assert ({name: pick(row, "count", "total_ns", "max_ns") for name, row in rows.items() if row["count"]}
            == {name: [len(each), sum(each), max(each)] for name, each in lengths.items()})


def test_calls_across_a_switch_and_an_interrupt(tmp_path):
    dat = Plant()
    dat.switch(500, 0, IDLE, APP)
    dat.call(1000, "outer", 0)
    dat.call(1100, "inner", 1)
    dat.switch(1200, 0, APP, IDLE, "D")
    dat.switch(1700, 1, IDLE, APP)
    # The kernel has lowered the depth, but not yet written inner's exit.
    dat.call(1750, "handler", 1, cpu=1, flags=0x09)
    dat.back(1780, "handler", 1, 1750, cpu=1)
    dat.back(1800, "inner", 1, 1100, cpu=1)
    dat.back(2000, "outer", 0, 1000, cpu=1)
    path = dat.write(tmp_path / "trace.dat")
    rows, keys = totals(path, "function"), ("total_ns", "self_ns", "off_cpu_ns", "callers")
    assert pick(rows["outer"], *keys) == [1000, 300, 500, None]
    assert pick(rows["inner"], *keys) == [700, 170, 500, "outer (1)"]
    assert pick(rows["handler"], *keys) == [30, 30, 0, None]
    assert wakeline("stats", path, "--by", "function", "--folded").stdout.splitlines() == [
        "app;outer 300", "app;outer;inner 670", "app;outer;inner;handler 30"]
    late = ("--from", "0.00000105")
    assert totals(path, "function", *late).keys() == {"inner", "handler"}
    assert "app;outer 250\n" in wakeline("stats", path, "--by", "function", "--folded", *late).stdout


def test_missing_entries_and_exits_are_cut(tmp_path):
    dat = Plant()
    dat.back(1000, "outer", 0, 10)
    dat.call(2000, "outer", 0)
    dat.call(2100, "inner", 1)
    dat.back(2500, "outer", 0, 2000)
    dat.call(3000, "outer", 0)
    dat.lose(0, 5)
    dat.back(9000, "outer", 0, 8000)
    rows = totals(dat.write(tmp_path / "trace.dat"), "function")
    assert pick(rows["outer"], "count", "total_ns", "cut", "self_ns") == [1, 500, 3, None]
    assert pick(rows["inner"], "count", "cut") == [0, 1]


def test_calls_agree_with_trace_cmd():
    path, lengths = trace("stock-funcgraph.dat"), defaultdict(list)
    for _, _, name, fields in reference(path):
        if name == "funcgraph_exit":
            lengths[fields["func"]].append(int(fields["rettime"], 16) - int(fields["calltime"], 16))
    rows = totals(path, "function")
    assert_lengths(rows, lengths)
    assert rows["do_sys_openat2"]["count"] == 27


@pytest.mark.parametrize("name", ["rt-funcgraph.txt", "rt-funcgraph.abstime.txt"])
def test_calls_in_text(name):
    printed = re.findall(r"([\d.]+) us +\|  }", trace(name).read_text())
    row = totals(trace(name), "function")["do_sys_openat2"]
    assert pick(row, "count", "total_ns") == [28, sum(round(float(us) * 1000) for us in printed)]


def test_function_tracer_gives_counts():
    row = totals(trace("stock-function.dat"), "function")["vfs_read"]
    assert pick(row, "count", "total_ns", "mean_ns") == [15, 0, None]


def test_syscalls_and_probes_agree_with_trace_cmd():
    path, began = trace("stock-probes-syscalls.dat"), {}
    lengths = {"syscall": defaultdict(list), "probe": defaultdict(list)}
    for pid, time, name, _ in reference(path):
        began[pid, name.removeprefix("sys_enter_")] = time
        own = name.removeprefix("sys_exit_").removesuffix("_ret")
        if own != name and (pid, own) in began:
            lengths["probe" if name.endswith("_ret") else "syscall"][own].append(time - began[pid, own])
    for by, expected in lengths.items():
        assert_lengths(totals(path, by), expected)
    request = totals(path, "probe")["request"]
    assert request["count"] == 25 and request["longest_arguments"].startswith("id=17 ")


def test_block_requests_agree_with_trace_cmd():
    path, issued, lengths = trace("stock-block.dat"), {}, []
    for _, time, name, fields in reference(path):
        if name == "block_rq_issue":
            issued[fields["sector"]] = time
        elif name == "block_rq_complete":
            lengths.append(time - issued.pop(fields["sector"]))
    assert len(lengths) == 100
    assert_lengths(totals(path, "block"), {"7,0": lengths})
    assert totals(path, "work")["blk_mq_run_work_fn"]["count"] == 100


def test_block_requeues_parts_flushes_and_gaps(tmp_path):
    dat = Plant()
    dat.request(100, "issue", 0)
    dat.request(200, "requeue", 0)
    dat.request(300, "issue", 0)
    dat.request(310, "issue", 0, 0, "FF")
    dat.request(400, "complete", 0, 3)
    dat.request(500, "complete", 3, 5)
    dat.request(610, "complete", -1, 0, "FF")
    dat.request(700, "issue", 64)
    dat.lose(0)
    dat.request(9000, "complete", 64)
    row = totals(dat.write(tmp_path / "trace.dat"), "block")["8,0"]
    assert pick(row, "count", "total_ns", "reads", "bytes", "max_depth") == [2, 500, 1, 4096, 2]


def test_a_request_is_not_given_to_a_task_whose_own_was_merged_away(tmp_path):
    dat = Plant()
    for time, name, pid in (100, "bio_queue", 8), (900, "bio_queue", 9), (950, "rq_insert", 7):
        dat.event(time, 0, "block_" + name, pid, dev=8 << 20, sector=64, nr_sector=8, rwbs="R")
    dat.request(1000, "issue", 64)
    dat.request(1500, "complete", 64)
    assert totals(dat.write(tmp_path / "trace.dat"), "block")["8,0"]["pid"] == 9


def test_flushes_that_never_complete_do_not_fill_the_queue(tmp_path):
    dat = Plant()
    for time in range(1000, 9000, 1000):
        dat.request(time, "issue", -1, 0, "FWS")
        dat.request(time + 100, "issue", 64)
        dat.request(time + 500, "complete", 64)
    row = totals(dat.write(tmp_path / "trace.dat"), "block")["8,0"]
    assert pick(row, "count", "max_depth") == [8, 1]


def test_blk_tracer(tmp_path):
    dat = Plant()
    for time, action in (100, 1), (200, 7), (900, 8):
        dat.event(time, 0, "blktrace", 7, sector=16, bytes=4096, action=2 << 16 | action,
                  device=8 << 20 | 1)
    row = totals(dat.write(tmp_path / "trace.dat"), "block")["8,1"]
    assert pick(row, "count", "total_ns", "writes") == [1, 700, 1]


def test_blk_tracers_text():
    path, issued, lengths = trace("rt-blk.txt.xz"), None, []
    for time, action in re.findall(r"([\d.]+): +7,0 +([DC]) ", lzma.open(path, "rt").read()):
        time = int(time.replace(".", "")) * 1000
        # A flush completes a second time, for the empty write that asked for it.
        if action == "C" and issued:
            lengths.append(time - issued)
        issued = time if action == "D" else None
    rows = totals(path, "block")
    assert_lengths(rows, {"7,0": lengths})
    # Six direct writes of 64 KB, a flush, five reads of 4 KB and a discard.
    assert pick(rows["7,0"], "count", "writes", "reads", "bytes") == [13, 6, 5, 6 * 65536 + 5 * 4096]


def test_interrupts_delays_threads_and_wakes(tmp_path):
    dat, thread = Plant(), (9, "irq/25-disk", 49)
    dat.switch(0, 0, thread, APP)
    dat.switch(100, 0, APP, IDLE)
    dat.event(1000, 0, "irq_handler_entry", 0, 8, irq=25, name="disk")
    dat.waking(1010, 0, 9, "irq/25-disk", flags=8)
    dat.event(1020, 0, "softirq_raise", 0, 8, vec=4)
    dat.event(1030, 0, "softirq_raise", 0, 8, vec=4)
    dat.event(1100, 0, "irq_handler_exit", 0, 8, irq=25)
    dat.event(1220, 0, "softirq_entry", 0, 16, vec=4)
    dat.waking(1230, 0, *APP, flags=16)
    dat.event(1300, 0, "softirq_exit", 0, 16, vec=4)
    dat.switch(2000, 0, IDLE, thread)
    rows = totals(dat.write(tmp_path / "trace.dat"), "irq")
    keys = "per_second", "cpus", "max_delay_ns", "threads", "woke"
    assert pick(rows["disk (IRQ 25)"], *keys) == [500000, "0", 990, "irq/25-disk (1)", None]
    assert pick(rows["BLOCK softirq"], *keys) == [500000, "0", 200, None, "app (1)"]


def test_an_interrupts_thread_has_no_delay_where_a_filter_may_hide_its_switches(tmp_path):
    dat, thread = Plant(), (9, "irq/25-disk", 49)
    dat.switch(0, 0, IDLE, APP)
    for start in (1000, 11000):
        dat.switch(start, 0, thread, APP)
        dat.event(start + 100, 0, "irq_handler_entry", 7, 8, irq=25, name="disk")
        dat.waking(start + 110, 0, 9, "irq/25-disk", by=7, flags=8)
        dat.event(start + 200, 0, "irq_handler_exit", 7, 8, irq=25)
        dat.switch(start + 5000, 0, APP, thread)
        dat.switch(start + 6000, 0, (8, "other"), APP)
    path = dat.write(tmp_path / "trace.dat")
    waits = report("latency", path, "--task", 9)["tasks"][0]
    assert pick(waits, "count", "uncertain") == [0, 2]
    row = totals(path, "irq")["disk (IRQ 25)"]
    assert pick(row, "threads", "max_delay_ns") == ["irq/25-disk (2)", None]


def test_a_reused_pids_system_calls_go_to_their_own_task(tmp_path):
    dat = Plant()
    for start, task, length in ((1000, (7, "first"), 100), (5000, (7, "second"), 300)):
        dat.switch(start, 0, IDLE, task)
        dat.syscall(start + 10, 0)
        dat.syscall(start + 10 + length, 0, result=1)
        dat.switch(start + 1000, 0, task, IDLE, "X")
    path = dat.write(tmp_path / "trace.dat")
    for name, length in (("first", 100), ("second", 300)):
        assert pick(totals(path, "syscall", "--task", name)["read"], "count", "max_ns") == [1, length]


def test_an_interrupt_is_not_joined_across_lost_events(tmp_path):
    dat = Plant()
    dat.event(1000, 0, "softirq_entry", 7, 16, vec=3)
    dat.event(2000, 0, "softirq_exit", 7, 16, vec=3)
    dat.lose(0, 9)
    dat.waking(50000, 0, 8, "reader", by=7, flags=16)
    dat.event(53000, 0, "softirq_exit", 7, 16, vec=3)
    row = totals(dat.write(tmp_path / "trace.dat"), "irq")["NET_RX softirq"]
    assert pick(row, "count", "max_ns") == [1, 1000]


@pytest.mark.parametrize("name, measure, count, worst, incident", [
    ("rt-timerlat.dat", "timerlat thread", 996, 15527766, 15527766),
    ("rt-osnoise.txt", "osnoise", 2, 40354000, 12265000),
    ("rt-wakeup_rt.txt", "worst case", 1, 1855000, 1855000)])
def test_latency_tracers(name, measure, count, worst, incident):
    assert pick(totals(trace(name), "tracer")[measure], "count", "max_ns") == [count, worst]
    first = report("incidents", trace(name))["incidents"][0]
    assert pick(first, "kind", "duration_ns") == ["tracer", incident]
    assert sum(part["ns"] for part in first["parts"]) == incident


OFF_REPORT = """\
# tracer: {tracer}
#
# {tracer} latency trace v1.1.5 on 6.1.0
# latency: 412 us, #4/4, CPU#2 | (M:preempt VP:0, KP:0, SP:0 HP:0 #P:4)
#    | task: {task} (uid:0 nice:0 policy:0 rt_prio:0)
{lines}\
{task:>14} 2d..1.  430us : <stack trace>
 => end_write
"""
OFF_CALLS = """\
{task:>14} 2d....    0us!: _raw_spin_lock_irqsave <-start_write
{task:>14} 2d..1.  412us : _raw_spin_unlock_irqrestore <-end_write
{task:>14} 2d..1.  413us+: tracer_hardirqs_on <-end_write
"""
OFF_GRAPH = """\
        1 us |   2)  {task}   |  d..1. |               |  drain() {{
        2 us |   2)  {task}   |  d..1. | ! 400.250 us  |    udelay();
      410 us |   2)  {task}   |  d..1. | ! 409.107 us  |  }}
"""


@pytest.mark.parametrize("tracer, task, lines, function", [
    ("irqsoff", "writer-310", OFF_CALLS, "tracer_hardirqs_on"),
    ("preemptirqsoff", "<idle>-0", OFF_CALLS, "tracer_hardirqs_on"),
    ("preemptoff", "writer-310", OFF_GRAPH, "udelay")])
def test_reports_of_sections_with_interrupts_off(tmp_path, tracer, task, lines, function):
    """In the layouts of the kernel's ftrace manual; Debian's kernels lack these tracers."""
    path = tmp_path / "report.txt"
    path.write_text(OFF_REPORT.format(tracer=tracer, task=task, lines=lines.format(task=task)))
    assert report("info", path)["warnings"] == []
    assert totals(path, "function")[function]["count"] == 1
    first = report("incidents", path)["incidents"][0]
    assert pick(first, "start_ns", "duration_ns", "cpu") == [0, 412000, 2]
    assert first["culprit"] == (None if task == "<idle>-0" else {"pid": 310, "name": "writer"})
    assert first["reason"] == ("interrupts-off" if tracer == "irqsoff" else "non-preemptible")
    assert " off on CPU 2 for 412 µs." in first["summary"]
    assert ("began in start_write and ended in end_write" in first["summary"]) == (lines == OFF_CALLS)


def test_events_say_where_the_first_is():
    path = trace("stock-stacks.dat")
    first = {}
    for _, time, name, _ in reference(path):
        first.setdefault(name, time)
    assert {name: row["first_at_ns"] for name, row in totals(path, "event").items()} == first


def test_hwlat_takes_the_longer_gap(tmp_path):
    dat = Plant()
    dat.event(10**9, 1, "hwlat", 7, duration=12, outer_duration=30)
    assert totals(dat.write(tmp_path / "trace.dat"), "tracer")["hwlat"]["max_ns"] == 30000


def test_samples_agree_with_perf_report():
    path = trace("stock-samples.perf.data")
    if not shutil.which("perf"):
        pytest.skip("needs perf")
    text = subprocess.run(["perf", "report", "-f", "-i", path, "--stdio", "--no-children", "-g", "none",
                           "-s", "pid", "--show-total-period"], check=True, capture_output=True, text=True).stdout
    table = next(part for part in text.split("# Samples: ") if "cpu-clock" in part.split("\n")[0])
    theirs = Counter()
    for period, pid in re.findall(r"(?m)^ +[\d.]+% +(\d+) +(\d+):", table):
        theirs[pid] += int(period)
    assert theirs.pop("0") > 0, "there is idle time to leave out"

    def weight(*args):
        folded = wakeline("stats", path, "--by", "sample", "--folded", *args).stdout
        return sum(int(line.rsplit(" ", 1)[1]) for line in folded.splitlines())

    assert len(theirs) > 5
    assert {pid: weight("--task", pid) for pid in theirs} == theirs
    assert weight() == sum(theirs.values())


def test_shares_of_functions_agree_with_perf_report():
    """Both files are perf's, of one recording: `script`, and `report --children -g none -s sym`."""
    printed = re.findall(r"([\d.]+)% +([\d.]+)% +\[.\] (?!0x|0{8})(\S+)",
                         lzma.open(trace("rt-profile.report.txt.xz"), "rt").read())
    # perf keeps namesakes in different files apart.
    uses = Counter(name for _, _, name in printed)
    rows = totals(trace("rt-profile.perf.txt.xz"), "sample")
    assert len(uses) > 100
    for within, own, name in printed:
        if uses[name] == 1:
            assert pick(rows[name], "within_percent", "percent") == pytest.approx(
                [float(within), float(own)], abs=0.0051), name


def test_samples_by_innermost_frame():
    path = trace("stock-samples.perf.txt")
    leaves = Counter(re.findall(r"cpu-clock.*\n\s+\w+ (\w+)\+0x", path.read_text()))
    rows = totals(path, "sample")
    assert sum(row["count"] for row in rows.values()) == 3776
    for name, count in leaves.most_common(10):
        assert pick(rows[name], "count", "percent") == [count, pytest.approx(100 * count / 3776)]


def test_stacks_say_where_a_task_blocked(tmp_path):
    path = trace("stock-stacks.dat")
    row = totals(path, "off-cpu")["do_nanosleep"]
    assert row["count"] == 25
    at = f"{(row['max_at_ns'] + 1000) / 1e9:.9f}"
    assert " in clock_nanosleep (do_nanosleep)." in report("explain", path, "--task", row["pid"], "--at", at)["summary"]
    folded = wakeline("stats", path, "--by", "off-cpu", "--folded").stdout
    assert sum(map(int, re.findall(r"do_nanosleep;schedule;__schedule (\d+)", folded))) == row["total_ns"]
    for ending, magic in ("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF"):
        wakeline("stats", path, "--by", "off-cpu", "--flame-graph", tmp_path / f"flame.{ending}")
        assert (tmp_path / f"flame.{ending}").read_bytes().startswith(magic)


def test_explanations_name_system_calls(tmp_path):
    dat, hog, ms = Plant(), (8, "hog", 10), 10**6
    dat.switch(1 * ms, 0, IDLE, APP)
    dat.syscall(1 * ms + 10, 257)
    dat.switch(2 * ms, 0, APP, IDLE, "D")
    dat.switch(49 * ms, 0, IDLE, hog)
    dat.syscall(49 * ms + 10, 74, pid=8)
    dat.waking(50 * ms, 0, *APP, by=8, flags=8)
    dat.syscall(58 * ms, 74, 0, pid=8)
    dat.switch(60 * ms, 0, hog, APP)
    dat.syscall(61 * ms, 257, 3)
    path = dat.write(tmp_path / "trace.dat")
    summary = lambda at: report("explain", path, "--task", "app", "--at", at)["summary"]
    assert "It was blocked in openat." in summary("0.01")
    assert "hog was mostly in fsync: 8.00 ms of a run of 10.0 ms." in summary("0.055")


def test_a_kernel_stack_that_follows_the_user_stack_is_used():
    path = trace("synth-stacks.dat")
    assert "in futex 0x56207fb76c40 (" in report("explain", path)["summary"]
    folded = wakeline("stats", path, "--by", "off-cpu", "--folded", "--task", "audio").stdout
    assert re.search(r"^audio;0x7fc8\w+;.*;do_futex;.*;__schedule \d+$", folded, re.M)
    switches = sum(row["count"] for row in report("stats", path, "--by", "off-cpu")["rows"]
                   if row["name"] in ("sleeping", "blocked"))
    assert switches == 0
