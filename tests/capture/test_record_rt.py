"""The recorder on Linux 6.12 PREEMPT_RT. The cases are in guest/rt.sh."""
import json
import re
from collections import Counter

import pytest
from recordings import WORKLOAD, Guest, read_events, trace_cmd
from support import report, wakeline

pytestmark = [pytest.mark.guest, pytest.mark.xdist_group("guest"), pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return Guest(tmp_path_factory.mktemp("rt"), "rt", 2)


@pytest.fixture(scope="module")
def basic(guest):
    case = guest("basic")
    case.dat = guest.folder / 'it\'s a "trace".dat'
    return case


def waits(events, pid):
    """(start, duration) of each wait of a task whose wakings never race with its switch-outs."""
    start = None
    for event in events:
        if event.name == "sched_waking" and f" pid={pid} " in event.text:
            start = event.ns
        elif event.name == "sched_switch" and f"next_pid={pid} " in event.text and start:
            yield start, event.ns - start
            start = None


def test_every_case_leaves_the_kernel_as_it_was(guest):
    guest.check_state_is_kept(but=("server-killed", "after-kill"))


def test_trace_cmd_reads_every_file(guest):
    guest.check_files_are_whole()


def test_default_recording_has_scheduler_interrupts_timers_and_markers(basic):
    events = basic.events()
    assert {e.name for e in events} >= {
        "sched_switch", "sched_waking", "sched_wakeup", "sched_wakeup_new", "sched_process_fork",
        "sched_process_exec", "sched_process_exit", "task_rename", "softirq_entry",
        "local_timer_entry", "hrtimer_start", "hrtimer_expire_entry", "cpu_idle"}
    assert (basic.summary["events"], basic.summary["lost_events"]) == (len(events), 0)
    assert basic.markers() == ["B|1|two  'words'", "E"]
    assert basic.messages("saved")[0]["bytes"] == basic.dat.stat().st_size
    assert not [e for e in events if e.task == "<...>"]


def test_timers_have_symbols_and_the_clock_of_the_events(basic):
    expiries = basic.events("hrtimer_expire_entry")
    assert not [e for e in expiries if "function=0x" in e.text]
    (cycles,) = re.findall(r"C: *(\d+)", basic.err)
    assert sum("function=hrtimer_wakeup" in e.text for e in expiries) >= int(cycles)
    assert 0 <= min(e.ns - int(re.search(r"now=(\d+)", e.text)[1]) for e in expiries) < 1_000_000


def test_only_formats_and_symbols_in_use_are_kept(basic):
    formats = trace_cmd("dump", "--events", "-i", basic.dat)
    assert "name: sched_switch" in formats and "name: kmalloc" not in formats
    symbols = trace_cmd("dump", "--kallsyms", "-i", basic.dat)
    assert "hrtimer_wakeup" in symbols and "kernel_restart" not in symbols


def test_wakeline_and_trace_cmd_read_the_same_events(basic):
    ours = json.loads(wakeline("events", basic.dat, "--format", "json").stdout)["events"]
    assert len(ours) > 1000
    assert sorted((e["time_ns"], e["cpu"], e["pid"], e["event"], e["text"].strip()) for e in ours) \
        == sorted((e.ns, e.cpu, e.pid, e.name, e.text.strip()) for e in basic.events())


def test_live_latencies_are_those_of_the_saved_trace(basic):
    points = [p for m in basic.messages("progress") for p in m["latency"]]
    tasks = report("latency", basic.dat)["tasks"]
    worst = basic.summary["worst"]
    assert worst in points
    assert (worst["pid"], worst["start_ns"], worst["duration_ns"]) == (
        tasks[0]["pid"], tasks[0]["max_at_ns"], tasks[0]["max_ns"])
    longest = {task["pid"]: task["max_ns"] for task in tasks}
    assert len(points) > 20 and all(p["duration_ns"] <= longest[p["pid"]] for p in points)


def test_someone_elses_tracing_goes_on(guest, basic):
    theirs = (guest.folder / "theirs.txt").read_text()
    assert "filename=/usr/bin/cyclictest" in theirs
    assert "two  'words'" not in theirs
    assert "in use: its set_event holds sched:sched_process_exec" in guest("top-level-busy", 1).err


def test_check_tells_the_kernel_and_who_is_tracing(guest):
    facts = {m["name"]: m for m in guest("check").messages("fact")}
    assert facts["preemption"]["value"].startswith("PREEMPT_RT")
    assert facts["tracefs"]["value"] == "/sys/kernel/tracing"
    assert [facts[name]["value"] for name in ("rights", "kprobes", "uprobes", "BTF")] == ["yes"] * 4
    assert "timerlat" in facts["tracers"]["value"] and int(facts["events"]["value"]) > 1000
    assert (facts["instances"]["value"], facts["probes"]["value"]) == ("theirs", "p:theirs/open")
    assert facts["top-level buffer"]["value"].startswith("in use")
    assert facts["hardware counters"]["value"] == "no"
    assert all(fact["remedy"] for fact in facts.values() if fact["value"] in ("no", "unknown"))


def test_extract_takes_nothing_unless_allowed(guest):
    text = (guest.folder / "theirs.txt").read_text()
    assert text in trace_cmd("report", "-i", guest("extract").dat)
    assert (guest.folder / "theirs-later.txt").read_text() == text
    programs = re.findall(r"filename=\S+", (guest.folder / "their-instance.txt").read_text())
    assert programs and [e.text.split()[0] for e in guest("consume").events()] == programs


def test_ctrl_c_gives_a_whole_file(guest):
    case = guest("interrupt")
    assert f"Recorded {len(case.events('sched_switch'))} events" in case.err


def test_a_killed_client_leaves_a_whole_file_under_the_partial_name(guest):
    (partial,) = guest.folder.glob("client-killed.dat.part-*")
    assert f"Recorded {len(read_events(partial))} events" in guest("client-killed", 137).err


def test_the_next_run_clears_what_a_sigkill_left(guest):
    killed, following = guest("server-killed", 1), guest("after-kill")
    for leftover in ("instances/wakeline_", "dynamic_events:p:wakeline_", "tracing_thresh:77"):
        assert leftover in killed.state("after")
    assert following.state("after") == killed.state("before")
    assert not list(guest.folder.glob("server-killed.dat*"))


def test_lost_events_are_counted_and_marked(guest):
    case = guest("lost")
    (lost,) = map(int, re.findall(r"warning: (\d+) events were lost", case.err))
    assert lost > 0 and lost + len(case.events()) == 3000
    assert "EVENTS DROPPED" in trace_cmd("report", "-i", case.dat)


def test_a_full_disk_ends_the_recording_and_keeps_it(guest):
    case = guest("full", 1)
    assert "full.dat ends early: No space left on device" in case.err
    events = case.events()
    assert len(events) > 10_000 and f"Recorded {len(events)} events" in case.err


def test_with_100_kb_free_the_trace_is_saved_there_or_elsewhere(guest):
    assert len(guest("fits").events()) == 5 and "Saved /tmp/small/fits.dat" in guest("fits").err
    case = guest("no-room", 1)
    assert case.messages("saved")[0]["file"].startswith("/tmp/roomy/wakeline-")
    assert "No space left" in case.messages("error")[0]["message"]
    assert case.summary["events"] == len(case.events()) > 60_000


def test_with_no_room_anywhere_what_fits_is_kept(guest):
    assert "what could be written is in /tmp/small/nowhere.dat.part-" in guest("nowhere", 1).err
    info = json.loads(wakeline("info", "--json", guest.folder / "nowhere.cut").stdout)
    assert info["events"] > 0 and info["warnings"]


def test_no_file_is_lost(guest):
    assert "./program exists and is no trace.dat" in guest("own-program", 1).err
    assert (guest.folder / "program").read_bytes() == WORKLOAD.read_bytes()
    assert "The earlier trace is now again-1.dat" in guest("again").err
    assert (guest.folder / "again-1.dat").read_bytes() == guest("fits").dat.read_bytes()


def test_what_could_record_nothing_is_refused(guest):
    assert "cannot work in a pid namespace" in guest("namespace", 1).err
    assert "CPU 1 is offline" in guest("offline", 1).err


def test_an_unread_pipe_does_not_keep_the_recorder_from_ending(guest):
    assert "lines were not printed" in guest("unread").err
    assert guest("unread").events() and guest("unread-term").events("sched_switch")


def test_the_file_says_what_was_left_out(guest):
    assert guest("one-online").settings["recording", ""]["cpus"] == "0"
    chosen = guest("selection").settings
    assert chosen["recording", ""]["cpus"] == "1"
    assert chosen["event", "sched/sched_switch"]["filter"] == 'prev_comm == "sleep"'
    assert {name for kind, name in chosen if kind == "event"} == {
        "sched/sched_switch", "sched/sched_process_exec"}
    case = guest("print")
    assert case.settings["recording", ""]["follows"] == "children"
    assert len(case.tasks_with("followed")) == 1


def test_the_file_says_who_recorded_and_why_it_stopped(guest):
    case = guest("spike")
    ours = {e.pid for e in case.events() if e.task == "wakeline-record"}
    assert ours and ours <= case.tasks_with("recorder") and len(case.tasks_with("recorder")) == 2
    stop, worst = case.settings["recording", ""], case.summary["worst"]
    assert [int(stop[f"trigger_{key}"]) for key in ("pid", "ns", "duration_ns")] == [
        worst["pid"], worst["start_ns"], worst["duration_ns"]]
    case = guest("stop-marker")
    stop, marker = case.settings["recording", ""], case.events("print")[-1]
    assert (stop["stop"], int(stop["trigger_ns"])) == ("marker", marker.ns)
    # Its ids there are not those of the trace.
    assert not [name for kind, name in guest("whole-namespace").settings if kind == "task"]


def test_the_recorder_leaves_the_cpu_of_a_pinned_real_time_thread(guest):
    case = guest("spike")
    spike = case.summary["worst"]["start_ns"]  # A second after the hog pinned itself.
    (server,) = [pid for pid in case.tasks_with("recorder")
                 if case.settings["task", str(pid)].get("policy") == "batch"]
    assert {e.cpu for e in case.events() if e.pid == server and e.ns > spike} == {0}


def test_the_flight_recorder_catches_the_planted_spike(guest):
    case = guest("spike")
    events, worst = case.events(), case.summary["worst"]
    assert (case.summary["reason"], worst["name"]) == ("latency", "victim")
    assert (worst["start_ns"], worst["duration_ns"]) == max(waits(events, worst["pid"]),
                                                            key=lambda wait: wait[1])
    assert worst["duration_ns"] > 400_000_000
    assert report("latency", case.dat, "--task", "victim")["tasks"][0]["max_ns"] == worst["duration_ns"]
    assert any(e.task == "hog" for e in events)
    assert sum(e.ns < worst["start_ns"] for e in events) > 100
    assert case.summary["overwritten_events"] > 0 and case.summary["lost_events"] == 0
    assert "EVENTS DROPPED" in trace_cmd("report", "-i", case.dat)


def test_the_flight_recorder_stops_at_a_marker(guest):
    case = guest("stop-marker")
    assert (case.summary["reason"], case.markers()) == ("marker", ["fine", "an xrun!"])


def test_the_flight_recorder_stops_when_cyclictest_breaks(guest):
    case = guest("cyclictest-break")
    (value,) = re.findall(r"Break value: (\d+)", case.err)
    assert case.summary["reason"] == "tracing-off"
    assert case.markers() == [f"hit latency threshold ({value} > 1)"]


def test_the_flight_recorder_saves_the_ring_on_a_signal(guest):
    case = guest("ring")
    count = len(case.events())
    assert 0 < count < 3000 and f"Kept the last {count} events" in case.err
    assert "; 0 lost" in case.err


def test_function_graph_keeps_to_its_function_depth_and_command(guest):
    entries = guest("graph").events("funcgraph_entry")
    renamed_since = {"--> getname_flags (1)": "--> getname (1)", "--> do_file_open (1)": "--> do_filp_open (1)"}
    assert {renamed_since.get(e.text, e.text) for e in entries} == {
        "--> do_sys_openat2 (0)", "--> getname (1)", "--> do_filp_open (1)"}
    assert len({e.pid for e in entries}) == 1


@pytest.mark.parametrize("tracer", ["wakeup", "wakeup_rt", "wakeup_dl"])
def test_latency_tracers_save_their_worst_case(guest, tracer):
    case = guest(tracer)
    text = trace_cmd("report", "-i", case.dat)
    assert f"# {tracer} latency trace" in text and "==>" in text
    assert f"# latency: {case.summary['max_latency_ns'] // 1000} us" in text


def test_noise_tracers_run_with_their_settings(guest):
    samples = [e for e in guest("timerlat").events("timerlat") if "context:0" in e.text]
    gaps = sorted(b.ns - a.ns for a, b in zip(samples, samples[1:]))
    assert {e.cpu for e in samples} == {1} and gaps[len(gaps) // 2] > 10_000_000
    assert {e.cpu for e in guest("osnoise").events("osnoise")} == {1}
    assert guest("hwlat").events("hwlat")


def test_an_absent_tracer_is_refused_with_the_reason(guest):
    assert "without CONFIG_IRQSOFF_TRACER" in guest("irqsoff", 1).err


def test_filter_stack_exclusion_mask_and_clock(guest):
    case = guest("selection")
    events = case.events()
    counts = Counter(e.name for e in events)
    assert set(counts) == {"sched_switch", "kernel_stack", "sched_process_exec"}
    assert counts["kernel_stack"] == counts["sched_switch"]
    assert all("prev_comm=sleep " in e.text for e in events if e.name == "sched_switch")
    assert {e.cpu for e in events} == {1}
    assert "=> do_nanosleep" in trace_cmd("report", "-i", case.dat)
    assert "[boot]" in trace_cmd("dump", "--options", "-i", case.dat)


def test_a_trigger_can_end_the_recording(guest):
    case = guest("trigger")
    assert case.summary["reason"] == "tracing-off"
    assert [e.name for e in case.events()] == ["sys_enter_getppid", "kernel_stack"]


def test_print_shows_what_is_recorded_of_a_command_and_its_children(guest):
    case = guest("print")
    shown = re.findall(r"(\S+)-(\d+) +\[\d+\] (\d+)\.(\d+): sys_enter_getppid", case.out)
    events = case.events()
    assert [(int(pid), int(s + ns)) for _, pid, s, ns in shown] == [(e.pid, e.ns) for e in events]
    assert sum(task == "workload" for task, *_ in shown) == 4


def test_process_ids_of_threads_are_kept(guest):
    case = guest("print")
    (thread_and_process,) = re.findall(r"(?m)^\d+ \d+\n", case.out)
    assert thread_and_process.encode() in case.dat.read_bytes()


def test_refusals_say_why(guest):
    assert "Field not found" in guest("bad-filter", 1).err
    assert "Did you mean sched_switch?" in guest("bad-event", 1).err
    assert not list(guest.folder.glob("bad-*.dat*"))


@pytest.fixture(scope="module")
def caller(guest):
    """What the server made of each request of guest/caller.py."""
    outcomes = json.loads(guest("caller").out)
    assert outcomes["proper"]["status"] == 0
    return outcomes


@pytest.mark.parametrize("name, refusal", {
    "stalls-at-once": "no request came",
    "stalls-when-ready": "stopped before the recording began",
    "local-setting": "there is no setting",
    "second-line": "one line of text",
    "second-uprobe-line": "is malformed",
    "function-command": "take GLOB or GLOB:mod:MODULE",
    "hidden-function-command": "take GLOB or GLOB:mod:MODULE",
    "trigger-removal": "none can be removed",
    "other-file": "--set takes",
    "other-option": "-O takes",
    "other-instance": "a name, not a path",
    "other-device": "--block-device takes",
    "no-pid": "there is no process -1",
    "endless": "the request is too large",
    "unreadable-program": "a file that you can read",
    "kernel-file": "must be an ordinary file",
    "kernel-file-as-stdout": "must be an ordinary file",
    "set-id-file": "must be an ordinary file",
    "kernel-file-as-scratch": "must be an ordinary file",
}.items())
def test_the_server_checks_a_request_itself(caller, name, refusal):
    assert caller[name]["status"] in (1, 2) and refusal in caller[name]["err"]


def test_the_server_keeps_nothing_of_its_callers_process(caller):
    seen = caller["inherit"]
    assert seen["folder"] == "/" and "/tmp/caller/inherited" not in seen["held"]
    assert re.search("(?m)^perf ", seen["out"]) and "/tmp/caller" not in seen["out"]


def test_a_journal_that_anyone_could_have_left_is_not_followed(caller):
    assert caller["journal"]["victim"] == "kept"
    assert "cannot write to /run/wakeline" in caller["journal"]["err"]


def test_an_option_that_all_buffers_share_is_put_back(guest):
    assert "func_stack_trace:0" in guest("shared-option").state("after")


def test_it_records_onto_a_network_file_system(guest):
    assert guest("shared-folder").events("sched_switch")


def test_closed_standard_streams_do_not_spoil_the_trace(guest):
    assert guest("closed-streams").events("sched_switch")


def test_a_copy_of_a_running_buffer_ends_where_its_header_says(guest):
    info = report("info", guest("extract-moving").dat)
    assert info["events"] > 0 and not any("header counts" in text for text in info["warnings"])


def test_attach_ends_with_the_process(guest):
    case = guest("attach")
    assert case.settings["recording", ""]["stop"] == "request"
    assert [e.task for e in case.events("sched_process_exit")] == ["sleep"]
