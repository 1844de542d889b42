"""Each reason, its culprit and its remedy.

Most recordings in traces/reasons come from tools/score, and cases.tsv holds what each victim measured by
its own clock. What an emulator cannot bring about is made up here.
"""
import csv
import re

import pytest
from readers.datfile import Dat
from support import ROOT, TRACES, report, trace, wakeline

US, MS = 10**3, 10**6
IDLE, AUDIO = (0, "swapper"), (7, "audio", 49)
CASES = {row["file"].removesuffix(".dat"): row
         for row in csv.DictReader((TRACES / "reasons/cases.tsv").open(), delimiter="\t")}
REMEDIES = {
    "quota": r"Cgroup /\S+ may use \d+ ms in \d+ ms; raise its cpu.max", "memory-high": "raise its memory.high",
    "memory-max": "raise its memory.max", "minor-faults": r"\d\sMB.*mlockall", "swap-in": "mlockall",
    "major-faults": "mlockall", "mutex-inversion": "PTHREAD_PRIO_INHERIT", "irq-thread": "Give irq/.*chrt -f -p",
    "pinned": "taskset -pc", "weight": "cpu.weight of", "nice": "renice", "deadline": "sched_runtime",
    "timer-slack": "PR_SET_TIMERSLACK", "rt-throttling": "sched_rt_runtime_us", "pipe": "O_NONBLOCK",
    "fair-server": "fair_server/cpu", "mutex-sleep": "release the lock before", "hotplug": "CPUs offline",
    "copy-on-write": "other.* forked.*posix_spawn", "idle-policy": "SCHED_IDLE", "child": "another thread than ctrl start"}


def first(path, *options):
    return report("incidents", path, *options)["incidents"][0]


def words(found):
    return " ".join([found["summary"], found["remedy"] or "", *found["notes"]])


@pytest.mark.parametrize("name", CASES)
def test_the_victims_worst_cycle_leads_with_its_true_reason(name):
    truth, found = CASES[name], first(TRACES / f"reasons/{name}.dat")
    start, length = int(truth["start_ns"]), int(truth["duration_ns"])
    shared = min(start + length, found["start_ns"] + found["duration_ns"]) - max(start, found["start_ns"])
    assert found["task"]["pid"] == int(truth["victim_pid"]) and shared > 0.75 * length
    assert found["reason"] in truth["reason"].split("|")
    assert str((found["culprit"] or {"pid": "-"})["pid"]) == truth["culprit_pid"]
    assert re.search(REMEDIES.get(name, "."), found["remedy"])
    assert ("PRIO_INHERIT" in words(found)) == (name == "mutex-inversion")
    assert sum(part["ns"] for part in found["parts"]) == found["duration_ns"]


def test_the_manual_has_every_reason():
    page = (ROOT / "docs/causes.md").read_text()
    sources = "".join(path.read_text() for path in (ROOT / "model/explain/causes").glob("*.c"))
    assert set(re.findall(r"^\| `([a-z-]+)` \|", page, re.M)) == set(re.findall(r'\.reason = "(.*)"', sources))


def loop(dat, late, *, cpu=0, cycles=40, settings=""):
    """audio works for 1 ms of every 10. `late(time)` writes its 20th cycle, and the next few are left out."""
    for n in (n for n in range(1, cycles) if not 20 < n < 26):
        time = n * 10 * MS
        dat.event(time - 2 * US, cpu, "irq_handler_entry", 0, 8, irq=25, name="sound")
        dat.waking(time, cpu, *AUDIO, flags=8)
        dat.waking(time + US, cpu, *AUDIO, flags=8, name="sched_wakeup")
        dat.event(time + 2 * US, cpu, "irq_handler_exit", 0, 8, irq=25)
        if n == 20:
            late(time)
        else:
            dat.switch(time + 10 * US, cpu, IDLE, AUDIO)
            dat.switch(time + MS, cpu, AUDIO, IDLE)
    if settings:
        dat.options.append((0x5702, f"wakeline-settings 1\n{settings}\n\0".replace(" ", "\t").replace("\t1\n", " 1\n", 1).encode()))
    return dat


def run_late(dat, delay, length=MS):
    def late(time):
        dat.switch(time + delay, 0, IDLE, AUDIO)
        dat.switch(time + delay + length, 0, AUDIO, IDLE)
    return late


@pytest.mark.parametrize("stolen, reason", [(50 * MS, "steal"), (MS, "idle-exit")])
def test_steal_is_named_only_if_the_kernel_counted_enough(stolen, reason, tmp_path):
    dat = Dat()
    found = first(loop(dat, run_late(dat, 30 * MS), settings=f"cpu 0 steal_ns={stolen}").write(tmp_path / "t.dat"))
    assert (found["reason"], found["inferred"], found["culprit"]) == (reason, True, None)
    assert (found["remedy"] is None) == (reason != "steal")


@pytest.mark.parametrize("exit_ns, has_remedy", [(400 * US, True), (2 * US, False)])
def test_an_idle_state_is_blamed_only_if_it_is_that_slow(exit_ns, has_remedy, tmp_path):
    dat = Dat()

    def late(time):
        dat.records["", 0].insert(-4, (time - MS, dat.payload("cpu_idle", state=3, cpu_id=0)))
        dat.event(time + 380 * US, 0, "cpu_idle", state=2**32 - 1, cpu_id=0)
        run_late(dat, 400 * US)(time)
    found = first(loop(dat, late, settings=f"cpu 0 idle3_name=C6 idle3_exit_ns={exit_ns}").write(tmp_path / "t.dat"))
    assert found["reason"] == "idle-exit" and "idle state C6" in found["summary"]
    assert found["remedy"] is None if not has_remedy else "cpu0/cpuidle/state3/disable" in found["remedy"]
    assert "cpu_idle" not in words(found)


@pytest.mark.parametrize("length, reason", [(6 * MS, "slow-cpu"), (40 * MS, "own-work")])
def test_a_low_frequency_is_the_reason_only_if_it_explains_the_excess(length, reason, tmp_path):
    dat = Dat()
    dat.formats["power/cpu_frequency"] = (["u32 state", "u32 cpu_id"], '"state=%u cpu_id=%u"')
    dat.event(1, 0, "cpu_frequency", state=2_400_000, cpu_id=0)

    def late(time):
        dat.event(time + 5 * US, 0, "cpu_frequency", state=400_000, cpu_id=0)
        run_late(dat, 10 * US, length)(time)
        dat.event(time + length + MS, 0, "cpu_frequency", state=2_400_000, cpu_id=0)
    found = first(loop(dat, late, settings="cpu 0 capacity=380\ncpu 1 capacity=1024").write(tmp_path / "t.dat"))
    assert found["reason"] == reason
    assert "CPU 0 is a little core. CPU 0 ran at 400 MHz, of up to 2400." in found["summary"]


def test_reclaim_is_not_own_work(tmp_path):
    dat = Dat()
    for end in "begin", "end":
        dat.formats[f"vmscan/mm_vmscan_direct_reclaim_{end}"] = (["int order"], '"order=%d"')

    def late(time):
        dat.switch(time + 10 * US, 0, IDLE, AUDIO)
        dat.event(time + MS, 0, "mm_vmscan_direct_reclaim_begin", AUDIO[0])
        dat.event(time + 31 * MS, 0, "mm_vmscan_direct_reclaim_end", AUDIO[0])
        dat.switch(time + 32 * MS, 0, AUDIO, IDLE)
    found = first(loop(dat, late).write(tmp_path / "t.dat"))
    assert (found["reason"], found["parts"][0]["ns"], found["inferred"]) == ("reclaim", 30 * MS, False)


def test_own_work_and_a_bare_block_say_what_to_record(tmp_path):
    dat = Dat()
    found = first(loop(dat, run_late(dat, 10 * US, 40 * MS)).write(tmp_path / "work.dat"))
    assert found["reason"] == "own-work" and "-e 'vmscan:" in words(found)
    dat = Dat()

    def late(time):
        run_late(dat, 10 * US)(time)
        dat.records["", 0].pop()
        dat.switch(time + MS, 0, AUDIO, IDLE, "D")
        dat.waking(time + 41 * MS, 0, *AUDIO, flags=8)
        run_late(dat, 10 * US)(time + 41 * MS)
    found = first(loop(dat, late).write(tmp_path / "block.dat"))
    assert (found["cause"], found["reason"], found["remedy"]) == ("blocked", "unexplained", None)
    assert "--blocking-stacks" in words(found)


def test_a_device_is_named_by_its_interrupt(tmp_path):
    dat = Dat()

    def late(time):
        dat.switch(time + 10 * US, 0, IDLE, AUDIO)
        dat.switch(time + MS, 0, AUDIO, IDLE, "D")
        dat.event(time + 41 * MS, 0, "irq_handler_entry", 0, 8, irq=30, name="i2c")
        dat.waking(time + 41 * MS + US, 0, *AUDIO, flags=8)
        dat.event(time + 41 * MS + 2 * US, 0, "irq_handler_exit", 0, 8, irq=30)
        run_late(dat, 10 * US)(time + 41 * MS)
    found = first(loop(dat, late).write(tmp_path / "t.dat"))
    assert (found["reason"], found["culprit"]) == ("waiting-for-device", None) and "i2c" in found["summary"]


def test_a_device_s_storm_says_which_irq_to_move(tmp_path):
    dat = Dat()

    def late(time):
        for n in range(100):
            dat.event(time + 10 * US + n * 300 * US, 0, "irq_handler_entry", 0, 8, irq=31, name="eth0")
            dat.event(time + 9 * US + (n + 1) * 300 * US, 0, "irq_handler_exit", 0, 8, irq=31)
        run_late(dat, 31 * MS)(time)
    found = first(loop(dat, late).write(tmp_path / "t.dat"))
    assert (found["reason"], found["remedy"]) == ("hard-interrupt", "Take CPU 0 out of /proc/irq/31/smp_affinity_list.")


@pytest.mark.parametrize("rival, settings, reason", [
    ((9, "trace-cmd"), "", "recorder"), (IDLE, "machine  sched_ext=lavd", "sched-ext"), (IDLE, "", "unexplained")])
def test_an_ordinary_thread_that_is_left_waiting(rival, settings, reason, tmp_path):
    dat, app = Dat(), (7, "app")
    dat.switch(MS, 0, IDLE, app)
    dat.switch(2 * MS, 0, app, rival, "R")
    dat.switch(302 * MS, 0, rival, app)
    if settings:
        loop(dat, None, cycles=0, settings=settings)
    found = report("explain", dat.write(tmp_path / "t.dat"), "--task", "app", "--kind", "preempt")
    assert found["reason"] == reason and (found["remedy"] is None) == (reason == "unexplained")


@pytest.mark.parametrize("name, phrase", [("sched_ext-stall.perf.txt.xz", "sched_ext"), ("proxy-exec.txt", "proxy execution")])
def test_what_cannot_be_proved_is_named_as_possible(name, phrase):
    found = first(trace(name))
    assert (found["cause"], found["reason"], found["culprit"], found["remedy"]) == ("throttled", "unexplained", None, None)
    assert phrase in found["summary"]


def test_the_stopper_outranks_a_deadline_task_and_is_no_culprit():
    found = report("explain", trace("dl-stopper.txt"), "--task", "ctl", "--kind", "preempt")
    assert (found["reason"], found["culprit"], found["headline"]) == ("higher-priority", None, "behind migration/0")


def test_one_deadline_task_behind_another_is_not_of_equal_priority(tmp_path):
    dat, one, other = Dat(), (7, "one", -1), (8, "other", -1)
    dat.switch(MS, 0, IDLE, one)
    dat.switch(2 * MS, 0, one, other, "R")
    dat.switch(9 * MS, 0, other, one)
    found = report("explain", dat.write(tmp_path / "t.dat"), "--task", "one", "--kind", "preempt")
    assert found["reason"] == "higher-priority" and "earlier deadline" in found["summary"]


def test_filtered_interrupts_are_not_called_idle():
    found = report("explain", trace("only-one-pid.dat"), "--task", 135, "--at", "28.745")
    assert found["reason"] == "unexplained" and "idle" not in found["summary"]


@pytest.mark.parametrize("name, length, reason, culprit, share, phrase", [
    ("wakeup_rt-no-events.txt.xz", 30 * MS, "non-preemptible", "display", 29980 * US, "bus_xfer"),
    ("timerlat-worker.txt.xz", 1035 * US, "non-preemptible", "kworker/0:2", 1007 * US, "gpu_wait_for_register"),
    ("osnoise-worker.txt", 450 * US, "fair-share", "kworker/2:3", 447 * US, "gpu_delayed_power_gate"),
    ("irqsoff.txt.xz", 280 * MS, "interrupts-off", "copier", 280 * MS, "find_fallback"),
    ("breaktrace.txt.xz", 84 * US, "hard-interrupt", None, 46 * US, "why the trace was stopped")])
def test_what_a_tool_stopped_for_is_the_first_incident(name, length, reason, culprit, share, phrase):
    found = first(trace(name))
    assert (found["duration_ns"], found["reason"], found["parts"][0]["ns"]) == (length, reason, share)
    assert (found["culprit"] or {}).get("name") == culprit and phrase in found["summary"]


def test_a_stall_of_all_cpus_is_one_incident():
    (found,) = report("incidents", trace("all-cpus-stall.txt.xz"))["incidents"]
    assert (found["reason"], found["culprit"], len(found["others"])) == ("machine-stall", None, 2)
    assert found["parts"][0]["ns"] == 4500 * US


RESUMED = 2100 * MS


def stalled(folder, irq, first_tick, silent_from, n_markers=0):
    dat, app, hog = Dat(), (7, "app"), (8, "hog")

    def ticks(cpu, pid, start, end):
        for time in range(start, end, 4 * MS):
            dat.event(time, cpu, "irq_handler_entry", pid, 8, irq=11, name=irq)
            dat.event(time + 5 * US, cpu, "irq_handler_exit", pid, 8, irq=11)
    dat.switch(MS, 0, IDLE, app)
    dat.switch(MS, 1, IDLE, (9, "other"))
    dat.switch(2 * MS, 0, app, hog, "R")
    for cpu in (0, 1):
        ticks(cpu, 8 + cpu, 4 * MS, silent_from[cpu])
        ticks(cpu, 8 + cpu, RESUMED + first_tick, RESUMED + 20 * MS)
    for index in range(n_markers):
        dat.marker(3 * MS + index * 10 * US, 0, 8, "busy")
    dat.marker(RESUMED, 0, 8, "back")
    dat.marker(RESUMED, 1, 9, "back")
    dat.switch(RESUMED + 21 * MS, 0, hog, app, "R")
    for events in dat.records.values():
        events.sort(key=lambda event: event[0])
    return dat.write(folder / "t.dat")


@pytest.mark.parametrize("irq, first_tick, other_silent_from, reason, culprit", [
    ("arch_timer", 10 * US, 100 * MS, "machine-stall", None), ("arch_timer", 3 * MS, 100 * MS, "unexplained", None),
    ("arch_timer", 3 * MS, RESUMED, "fair-share", "hog"), ("eth0", 3 * MS, 100 * MS, "fair-share", "hog")])
def test_no_task_is_blamed_for_a_time_in_which_no_cpu_ticked(irq, first_tick, other_silent_from, reason, culprit, tmp_path):
    found = report("explain", stalled(tmp_path, irq, first_tick, (100 * MS, other_silent_from)),
                   "--task", "app", "--kind", "preempt")
    assert (found["reason"], (found["culprit"] or {}).get("name")) == (reason, culprit)


def test_a_stall_is_found_after_any_number_of_events(tmp_path):
    path = stalled(tmp_path, "arch_timer", 10 * US, (100 * MS, 100 * MS), n_markers=5000)
    found = report("explain", path, "--task", "app", "--kind", "preempt")
    assert (found["reason"], found["culprit"]) == ("machine-stall", None)


@pytest.mark.parametrize("first_tick, reason", [(10 * US, "machine-stall"), (3 * MS, "unexplained")])
def test_a_stall_that_reaches_another_cpu_later_is_told_as_a_bound(first_tick, reason, tmp_path):
    found = report("explain", stalled(tmp_path, "arch_timer", first_tick, (100 * MS, 500 * MS)),
                   "--task", "app", "--kind", "preempt")
    last_sign = 96 * MS + 5 * US
    assert (found["reason"], found["parts"][0]["ns"]) == (reason, RESUMED - last_sign)
    assert "for up to 2" in found["summary"]


def test_android_s_blocked_reason_stands_in_for_a_stack():
    path = trace("android-blog/game.html.xz")
    assert "qdf_wait_for_event_completion" in report("explain", path, "--task", 716, "--at", "1643529.415")["summary"]
    assert report("explain", path, "--task", 24180, "--at", "1643531.2865")["reason"] == "file-io"


def test_advice_never_asks_for_what_was_recorded_or_cannot_be():
    for found in report("incidents", trace("synth-after.dat"))["incidents"]:
        assert "cpu_idle" not in words(found)
    for found in report("incidents", trace("android-blog/game.html.xz"))["incidents"]:
        assert "irq_vectors" not in words(found) and "exceptions:" not in words(found)


def test_a_sentence_and_its_table_agree():
    found = report("explain", trace("synth-dropouts.dat"), "--task", "audio", "--at", "31.8")
    figures = {round(ns / MS) for ns in [found["duration_ns"], *(part["ns"] for part in found["parts"])]}
    said = [int(number) for number in re.findall(r"\b(\d{3}) ms", found["summary"])]
    assert said and set(said) <= figures


def test_a_timerlat_stop_agrees_with_rtlas_own_analysis():
    """The figures are those that `rtla timerlat top -a` printed for this trace, on Linux 7.3 PREEMPT_RT."""
    why = report("explain", trace("rtla-timerlat.txt.xz"))
    parts = {part["task"]["name"] if part["task"] else part["kind"]: part["ns"] for part in why["parts"]}
    assert (why["reason"], why["culprit"]["name"]) == ("higher-priority", "spinner")
    assert [why["duration_ns"], parts["spinner"], parts["hard-interrupt"], parts["migration/1"]] == pytest.approx(
        [118_922_690, 4_928_950 + 110_831_720, 1_195_100 + 1_419_430, 128_790], abs=20)


@pytest.mark.parametrize("number, reason, sites", [
    (1, "minor-faults", {"victim": 43}), (2, "user-lock", {"victim": 26, "waker": 35, "culprit": 11}),
    (3, "priority-inversion", {"victim": 48, "culprit": 119})])
def test_a_stored_recording_with_user_stacks_names_its_lines(number, reason, sites):
    why = report("explain", trace("mixer.dat"), "--incident", number)
    assert why["reason"] == reason
    assert {stack["role"]: stack["site"]["line"] for stack in why["stacks"]} == sites


def test_a_cpu_that_is_slow_to_act_on_a_request_is_not_throttled():
    why = report("explain", TRACES / "reasons/barrier.dat", "--task", "dsp2", "--at", "39.1")
    assert why["duration_ns"] > 8 * MS and why["cause"] != "throttled" and why["culprit"] is None


def test_a_wait_for_a_lock_that_outlasts_the_trace(tmp_path):
    wakeline("cut", TRACES / "reasons/holder-exits.dat", "--to", "11.96", "-o", tmp_path / "cut.dat")
    found = first(tmp_path / "cut.dat")
    assert (found["task"]["pid"], found["reason"], found["culprit"]) == (136, "user-lock", None)
    assert found["duration_ns"] > 110 * MS


def test_a_thread_that_sleeps_at_random_has_no_period_to_miss():
    listed = report("incidents", TRACES / "reasons/server-lock.dat", "--task", "client")["incidents"]
    assert listed and not any("period" in found["summary"] for found in listed)


@pytest.mark.parametrize("since", [0, 53.9])
def test_a_quota_is_no_slow_idle_exit_even_with_only_switches_and_wakings(tmp_path, since):
    lines = wakeline("events", TRACES / "reasons/server-quota.dat", "--from", since).stdout.splitlines(True)
    (tmp_path / "t").write_text("".join(line for line in lines if re.search("sched_(switch|waking):", line)))
    found = first(tmp_path / "t")
    assert (found["task"]["pid"], found["reason"], found["culprit"]) == (254, "unexplained", None)
    assert (found["cause"] == "throttled") == (since > 0)  # By then it keeps to one CPU.
