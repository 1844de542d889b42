"""The recorder on Linux 6.1. The cases are in guest/stock.sh."""
import json
import re
import subprocess
from collections import Counter

import pytest
from recordings import NEWEST_ROOT, WORKLOAD, Guest, read_events
from support import ROOT, wakeline

pytestmark = [pytest.mark.guest, pytest.mark.xdist_group("guest"), pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    subprocess.run(["env", "CFLAGS=-O0", ROOT / "capture" / "build-static",
                    folder / "static-recorder"], check=True)
    listing = subprocess.check_output(["objdump", "-F", "--disassemble=request", WORKLOAD], text=True)
    offset = re.search(r"<request> \(File Offset: (0x\w+)\):", listing)[1]
    return Guest(folder, "stock", 4, offset)


def owner(guest, file):
    return dict(line.split(" ./")[::-1]
                for line in (guest.folder / "owners.txt").read_text().splitlines())[file]


def test_every_case_leaves_the_kernel_as_it_was(guest):
    guest.check_state_is_kept()


def test_trace_cmd_reads_every_file(guest):
    guest.check_files_are_whole()


def test_lacking_rights_or_tracefs_comes_with_the_remedy(guest):
    assert "Run this with sudo" in guest("no-rights", 1).err
    unmounted = guest("unmounted")
    assert "mount -t tracefs" in unmounted.err
    assert unmounted.out.split() == ["1", "0"]  # It failed, and mounted nothing.


def test_listings(guest):
    case = guest("fields")
    fields = {m["name"]: m["fields"] for m in case.messages("event")}
    assert fields["sched_waking"] == ["char comm[16]", "pid_t pid", "int prio", "int target_cpu"]
    assert all(name.startswith("sched_wak") for name in fields)
    tracers = {m["name"]: m for m in case.messages("tracer")}
    assert tracers["function"]["available"] and not tracers["timerlat"]["available"]
    assert "CONFIG_TIMERLAT_TRACER" in tracers["timerlat"]["remedy"]
    assert sorted(guest("functions").out.split()) == ["vfs_read", "vfs_readlink", "vfs_readv"]


def test_overhead_counts_the_events_of_each_loop(guest):
    case = guest("overhead")
    (machine,) = case.messages("machine")
    assert machine["virtual"] and "QEMU" in machine["cpu"]
    assert machine["kernel"].startswith("6.1.") != bool(NEWEST_ROOT)
    loops = {m["loop"]: m for m in case.messages("overhead")}
    # An entry and an exit for one system call, and for four.
    assert loops["getppid"]["events_per_pass"] == pytest.approx(2, abs=0.05)
    assert loops["context-switch"]["events_per_pass"] == pytest.approx(8, abs=0.05)
    for loop in loops.values():
        added = loop["traced_ns"]["median"] - loop["plain_ns"]["median"]
        assert loop["ns_per_event"]["median"] == pytest.approx(
            added / loop["events_per_pass"], rel=0.01, abs=1)


def test_presets_add_up_and_an_absent_event_is_a_warning(guest):
    case = guest("presets")
    events = case.events()
    assert {e.name for e in events} >= {
        "sched_switch", "softirq_raise", "sys_enter", "block_rq_issue", "cpu_idle"}
    assert sum(e.name == "block_rq_issue" for e in events) == 7
    assert [m["message"] for m in case.messages("warning")] == [
        "the preset names no_such_event, which this kernel does not have"]
    assert case.summary["events"] == len(events)


def pid_in(guest, file):
    return (guest.folder / file).read_text().strip()


def test_the_default_has_the_evidence_for_causes(guest):
    case = guest("evidence")
    assert not case.messages("warning")
    assert 3000 <= sum(e.task == "faults" for e in case.events("page_fault_user")) < 3300
    assert len(case.events("block_rq_issue")) == 7
    assert case.events("workqueue_execute_start") and case.events("sys_enter_futex")
    assert [e.text.split()[0] for e in case.events("signal_generate")] == ["sig=19", "sig=18"]
    assert "dst_path=/shop/web" in case.events("cgroup_attach_task")[0].text


def test_stacks_are_taken_where_a_thread_blocks_or_keeps_the_cpu(guest):
    stacks = guest("evidence").stacks()

    def functions(task, event):
        return {name for e, stack in stacks if (e.task, e.name) == (task, event) for name in stack}

    assert "do_signal_stop" in functions("sleep", "sched_switch")
    assert "hrtimer_nanosleep" in functions("victim", "sched_switch")
    assert "do_sys_poll" in functions("holder", "local_timer_entry")
    assert not [stack for _, stack in stacks if "do_wait" in stack]  # An ordinary thread's sleep.


def test_the_machines_state_is_saved_and_shown(guest):
    case = guest("evidence")
    shown = json.loads(wakeline("info", case.dat, "--json").stdout)["settings"]
    sleeper = pid_in(guest, "sleeper.txt")
    assert shown["tasks"][sleeper].items() >= {
        "process": int(sleeper), "kernel_thread": 0, "policy": "fifo", "affinity": "1",
        "cgroup": "/shop/web"}.items()
    # It had ended by then.
    assert shown["tasks"][pid_in(guest, "shell.txt")]["timer_slack_ns"] == 7000
    workers = {str(e.pid) for e in case.events("workqueue_execute_start")}
    assert {shown["tasks"][pid]["kernel_thread"] for pid in workers} == {1}
    assert shown["cgroups"]["/shop"].items() >= {
        "cpu_quota_ns": 400_000_000, "cpu_period_ns": 500_000_000, "cpu_weight": 70,
        "memory_high": 512 << 20, "memory_max": "max"}.items()
    assert "/unused" not in shown["cgroups"]
    preemption, rt_runtime_ns = ("lazy", 10**9) if NEWEST_ROOT else ("voluntary", 950_000_000)
    assert shown["machine"].items() >= {
        "preemption": preemption, "rt_runtime_ns": rt_runtime_ns, "rt_period_ns": 10**9}.items()
    assert shown["cpus"]["2"].items() >= {"siblings": "2", "steal_ns": 0}.items()
    assert shown["irqs"]["4"]["affinity"] == "0-3"
    assert re.search(r"Cgroup /shop .*cpu quota 400\sms", wakeline("info", case.dat).stdout)
    assert "secret" not in wakeline("events", case.dat).stdout + str(case.settings)


def test_a_cut_keeps_the_state_of_its_own_tasks(guest, tmp_path):
    case = guest("evidence")
    stop, resume = (e.ns / 1e9 for e in case.events("signal_generate"))
    wakeline("cut", case.dat, "--from", f"{stop:.6f}", "--to", f"{resume:.6f}", "-o", tmp_path / "c.dat")
    shown = json.loads(wakeline("info", tmp_path / "c.dat", "--json").stdout)["settings"]
    assert shown["tasks"][pid_in(guest, "sleeper.txt")]["cgroup"] == "/shop/web"
    assert shown["cgroups"]["/shop"]["cpu_weight"] == 70 and shown["machine"]["preemption"]
    holder = next(str(e.pid) for e in case.events() if e.task == "holder")
    assert ("task", holder) in case.settings and holder not in shown["tasks"]


def test_everything(guest):
    counts = Counter(e.name for e in guest("everything").events())
    assert len(counts) > 40 and counts["sys_enter_getppid"] == 2 and counts["kmalloc"] > 0


def test_top_level_tracers(guest):
    # The lowest bits of an action are 7 where the request is issued.
    requests = re.findall(r"7,0 action=0x\w+0007 sector=(\d+) bytes=4096",
                          wakeline("events", guest("blk").dat).stdout)
    assert requests == [str(8 * n) for n in range(7)]
    assert guest("mmiotrace").out == "0\n"  # The other CPUs were offline, and are back.
    graph = guest("top-level-graph")
    assert [e.task for e in graph.events("funcgraph_entry")].count("workload") == 3
    assert {e.pid for e in graph.events("sched_switch")} == {0}
    assert {e.pid for e in graph.events("kernel_stack")} == {0}
    assert graph.markers() == ["hello"]


def test_function_tracer_keeps_to_its_functions_and_pid(guest):
    calls = guest("function").events("function")
    assert [e.text.split()[0].endswith("_sys_getppid") for e in calls] == [True] * 4


def test_kprobes(guest):
    case = guest("probes")
    assert any('path="/dev/loop0"' in e.text for e in case.events("open"))
    assert all(re.search(r"arg1=(0x|[1-9])", e.text) for e in case.events("__do_sys_getppid_ret"))
    assert len(case.events("loop_queue_rq")) == 7
    assert len(case.events("dummy_setup")) == 1
    assert any("dummy is not loaded" in m["message"] for m in case.messages("warning"))


def test_uprobes_and_usdt(guest):
    case = guest("probes")

    def arguments(name):
        return [e.text.split(") ")[1] for e in case.events(name)]

    assert arguments("request") == [f"id={n}" for n in range(1, 6)]
    assert arguments("request_ret") == [f"result={2 * n}" for n in range(1, 6)]
    assert arguments("shop_order") == [f"arg1={n} arg2={-n}" for n in range(1, 6)]
    assert (len(case.events("fixed")), len(case.events("by_offset"))) == (2, 3)
    assert sum(e.task not in ("sh", "wakeline-record") for e in case.events("getppid")) == 5 + 2 + 3


def test_reported_hits_are_those_in_the_trace(guest):
    case = guest("probes")
    counts = Counter(e.name for e in case.events())
    hits = {m["name"]: m["hits"] for m in case.messages("probe") if m["misses"] == 0}
    # The recorder opens files itself, just outside the recording.
    assert 0 <= hits.pop("open") - counts["open"] < 10
    assert len(hits) == 9 and hits == {name: counts[name] for name in hits}


def test_a_refused_probe_or_function_says_why(guest):
    assert "Invalid register name" in guest("bad-probe", 1).err
    assert "Did you mean vfs_read?" in guest("bad-function", 1).err


def test_counters_are_rates_for_each_cpu(guest):
    case = guest("probes")
    samples = [(e.ns, re.search(r"C\|\d+\|page-faults/s cpu(\d)\|(\d+)$", e.text))
               for e in case.events("print")]
    assert {m[1] for _, m in samples} == set("0123")
    ours = [(ns, int(m[2])) for ns, m in samples if m[1] == "1"]
    faults = sum((ns - before) * rate / 1e9 for (before, _), (ns, rate) in zip(ours, ours[1:]))
    # The workload makes 20,000. A marker lags its reading by as long as the other CPUs' turns.
    assert 10_000 < faults < 40_000
    assert any("no counter for cycles" in m["message"] for m in case.messages("warning"))


def test_bpftrace_lines_land_at_their_own_time(guest):
    case = guest("bpftrace")
    calls = [e.ns for e in case.events("sys_enter_getppid") if e.task == "workload"]
    lines = [e.ns for e in case.events("print") if e.text == "tracing_mark_write: parent wanted"]
    # Both probes fire within the same system call, in either order.
    assert len(calls) == len(lines) == 3
    order = sorted([(ns, i) for times in (calls, lines) for i, ns in enumerate(times)])
    assert [i for _, i in order] == [0, 0, 1, 1, 2, 2]
    assert "@calls: 3" in case.markers()
    facts = {m["name"]: m["value"] for m in case.messages("fact")}
    assert "sys_enter_getpp" in facts["BPF programs"]
    assert "Error attaching probe" in guest("bad-bpftrace", 1).err


def test_bpf_trace_printk_is_a_preset(guest):
    assert [e.text for e in guest("bpf-printk").events("bpf_trace_printk")] == ["n=42"]


def test_under_sudo_the_file_is_the_callers(guest):
    assert guest("sudo").markers() == ["nobody"]
    assert owner(guest, "sudo.dat") == "nobody"


def test_ssh_runs_the_static_recorder_there_and_stops_on_ctrl_c(guest):
    case = guest("ssh")
    (marker,) = case.markers()
    assert re.fullmatch(r"it's \$HOME 127.0.0.1 \d+ 127.0.0.1 2222", marker)
    assert {e.name for e in case.events()} - {"cpu_clock", "waking_frames"} == {
        "print", "sched_switch", "switch_frames"}
    assert any("clock_nanosleep" in e.text for e in case.events("switch_frames"))
    assert b"ld-linux" not in (guest.folder / "static-recorder").read_bytes()[:4096]


def test_the_windows_path_through_polkit(guest):
    case = guest("polkit")
    case.dat = guest.folder / "polkit trace.dat"
    kinds = [json.loads(line)["type"] for line in case.out.splitlines()]
    assert re.fullmatch("started( progress)+ summary saved", " ".join(kinds))
    assert case.summary["events"] == len(case.events()) > 0
    assert any(m["latency"] for m in case.messages("progress"))
    assert case.err.startswith("nobody\n")  # The command's output, and its user.
    assert owner(guest, case.dat.name) == "nobody"
    assert any("libc.so.6" in e.text for e in case.events("switch_frames"))
    assert [m["name"] for m in guest("polkit-list").messages("event")] == ["sched_switch"]


def test_polkit_gives_no_more_than_tracing_and_can_refuse(guest):
    assert "cannot write /root/forbidden.dat: Permission denied" in guest("polkit-path", 1).err
    assert "polkit did not grant" in guest("polkit-denied", 1).messages("error")[0]["message"]
    assert not list(guest.folder.glob("denied.dat*"))


def seen(guest, step):
    (observations,) = guest(f"window-{step}").messages("seen")
    return observations


def test_the_dialog_asks_for_rights_only_to_list_events(guest):
    opened, listed = seen(guest, "opens"), seen(guest, "lists")
    assert (opened["uid"], opened["authorisations"], listed["authorisations"]) == (65534, 0, 1)
    assert [text for text in listed["found"] if text.startswith("sys_")] == ["sys_enter_getppid"]
    assert "--exclude power:cpu_idle -e syscalls:sys_enter_getppid -o" in listed["line"]


def test_the_dialog_shows_a_refusal_with_its_remedy(guest):
    refused = seen(guest, "refused")
    assert any("did not grant" in text and "sudo" in text for text in refused["texts"])
    assert refused["files"] == []


def test_the_dialog_records_through_polkit_and_opens_the_trace(guest):
    case, saw = guest("window-records"), seen(guest, "records")
    case.dat = guest.folder / 'the window\'s "trace".dat'
    assert case.dat.name in saw["question"] and (saw["unasked"], saw["meanwhile"]) == (0, "old")
    assert re.fullmatch(r"Worst: [\d.]+\s\S?s, .+", saw["worst"])
    assert saw["elapsed"] != "0:00.0" and saw["lost"] == "0"
    assert saw["output"].split("\n") == ["nobody", "<b>it's  so"]

    counts = Counter(e.name for e in case.events())
    assert counts["sys_enter_getppid"] >= 2 and counts["cpu_idle"] == 0
    assert f"Recorded {counts.total()} events" in saw["summary"]
    assert saw["dialogs"] == 0 and saw["rows"].count("cpu") == 4 and case.dat.name in saw["texts"]
    assert owner(guest, case.dat.name) == "nobody"


def test_the_windows_death_ends_the_recording_and_saves_it(guest):
    case = guest("window-dies")
    case.dat = guest.folder / "orphan.dat"
    assert seen(guest, "dies")["running"] >= 3  # The recorder's two halves, and the command.
    assert case.events("sched_switch")


def test_catches_come_over_ssh_each_with_its_own_user_stacks(guest):
    case = guest("ssh-catch")
    first, second = map(read_events, sorted((guest.folder / "ssh-catch").iterdir()))
    assert case.summary["spikes"] == 3 and first[-1].ns < second[0].ns
    for number, events in enumerate([first, second], 1):
        assert [e.text.split()[-1] for e in events if e.name == "print"] == [str(number)]
        assert any("nanosleep" in e.text for e in events if e.name == "switch_frames")
