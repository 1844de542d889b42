"""Several traces on one axis, and KernelShark's options."""
import json

from bench import (answer, choose_file, double_click, heading, leave, make_room, pick, row, switch,
                   titles, write_ftrace)
from desktop import until
from support import trace, wakeline


def test_a_menu_opens_only_at_the_release_so_that_the_next_click_counts(launch):
    window = launch(trace("rt-preempted.dat"))
    window.timeline()
    window.move(*heading(window, "CPU 1"))
    window.screen.xdotool("mousedown", 3)
    early = window.find_all(type="GtkPopoverMenu")
    window.screen.xdotool("mouseup", 3)
    assert window.find(type="GtkPopoverMenu") and not early


def test_host_and_guest_share_the_axis_and_can_be_shifted(launch, tmp_path):
    idle, thread, job = ("swapper", 0), ("qemu", 500), ("job", 7)
    host = write_ftrace(tmp_path / "host.txt", [
        switch(2, 1_000_000, idle, thread), (*thread, 2, 1_001_000, "kvm_entry", "vcpu_id=1"),
        (*thread, 2, 1_006_000, "kvm_exit", "reason=HLT"), switch(2, 1_010_000, thread, idle),
        switch(3, 1_002_000, idle, ("CPU 0/KVM", 501)), switch(3, 1_003_000, ("CPU 0/KVM", 501), idle)])
    guest = write_ftrace(tmp_path / "guest.txt", [
        switch(1, 1_002_000, idle, job), switch(1, 1_005_000, job, idle),
        switch(0, 1_002_500, idle, ("init", 1)), switch(0, 1_020_000, ("init", 1), idle)])
    window = launch("-i", host)
    window.timeline()
    choose_file(window, "ctrl+shift+a", guest)
    window.timeline(lambda t: "guest.txt" in titles(t))
    make_room(window)
    timeline = window.timeline(lambda t: t["rows"][-1]["in_view"])
    assert titles(timeline)[-5:] == [
        "guest.txt", "CPU 0", "vCPU 0 on the host", "CPU 1", "vCPU 1 on the host"]
    window.key("0")
    window.timeline(lambda t: t["view"][1] > 1_020_000_000)

    def measure(time, where, height, span):
        double_click(window, window.place(time, where, height=height))
        window.timeline(lambda t: t["marks"] == span)

    measure(1_004_000_000, {"title": "vCPU 1 on the host"}, 0.15, [1_001_000_000, 1_006_000_000])
    measure(1_003_000_000, {"title": "CPU 1", "source": 1}, 0.6, [1_002_000_000, 1_005_000_000])
    pick(window, heading(window, "guest.txt"), "Shift This Trace…")
    answer(window, "-1.5 ms")
    measure(1_002_000_000, {"title": "CPU 1", "source": 1}, 0.6, [1_000_500_000, 1_003_500_000])
    leave(window)

    window = launch("-l")
    assert row(window.timeline(), "guest.txt")["offset"] == -1_500_000
    pick(window, heading(window, "guest.txt"), "Analyse This Trace")
    window.timeline(lambda t: "host.txt" in titles(t, offset=1_500_000))
    pick(window, heading(window, "vCPU 0 on the host"), "Close This Trace")
    window.timeline(lambda t: not titles(t, source=1))


def test_one_list_filter_and_search_cover_all_traces(launch, tmp_path):
    idle, thread, job = ("swapper", 0), ("qemu", 500), ("job", 7)
    host = write_ftrace(tmp_path / "host.txt", [
        (*thread, 2, 1_001_000, "kvm_entry", "vcpu_id=0"), (*thread, 2, 1_006_000, "kvm_exit", "why=3")])
    guest = write_ftrace(tmp_path / "guest.txt", [
        switch(0, 1_002_000, idle, job), switch(0, 1_005_000, job, idle)])
    window = launch(host, "-a", guest)

    def listed(*expected):
        until(lambda: [(e[1], e[6], e[8]) for e in window.find(type="WlEventView")["events"]]
              == [(f"1.00{us}000", name, f"{file}.txt") for us, name, file in expected], expected)

    entry, leave = (1000, "kvm_entry", "host"), (6000, "kvm_exit", "host")
    listed(entry, (2000, "sched_switch", "guest"), (5000, "sched_switch", "guest"), leave)
    pick(window, heading(window, "guest.txt"), "Shift This Trace…")
    answer(window, "2 ms")
    listed(entry, (4000, "sched_switch", "guest"), leave, (7000, "sched_switch", "guest"))
    window.move(*window.place(1_004_000_000, {"title": "CPU 0", "source": 1}))
    until(lambda: (window.find(id="pointer_line")["inscription"] or "").split()[:6]
          == ["1.004000000", "CPU", "0", "<idle>", "d..2.", "sched_switch:"], "the pointer's line")

    window.key("ctrl+f")
    window.type("why == 3 || next_pid == 7")
    window.read("2 matches")
    window.key("Return")
    window.timeline(lambda t: t["cursor"] == 1_004_000_000)
    window.key("alt+Return")
    assert window.read("1.002000") and window.find(text="next_comm")
    window.key("ctrl+Return")
    window.read("2 of 4 events")
    listed((4000, "sched_switch", "guest"), leave)
    choose_file(window, "ctrl+shift+l", tmp_path / "list.csv", saving=True)
    window.read("Saved 2 events")
    assert [line.split(",")[:2] for line in (tmp_path / "list.csv").read_text().splitlines()] == [
        ["trace", "time_ns"], ["guest.txt", "1004000000"], ["host.txt", "1006000000"]]

    pick(window, heading(window, "CPU 0"), "Add All That Ran in View")
    view = window.timeline(lambda t: "job (7)" in titles(t, source=1))["view"]
    window.click(text="Analysing host.txt")
    window.click(text="Analyse guest.txt")
    window.find(text="Analysing guest.txt")
    listed((2000, "sched_switch", "guest"), (4000, "kvm_exit", "host"))
    timeline = window.timeline()
    assert timeline["view"] == [time - 2_000_000 for time in view]
    assert titles(timeline)[-5:] == ["CPU 0", "vCPU 0 on the host", "job (7)", "host.txt", "CPU 2"]


def test_kernelsharks_options_and_a_scripts_lines(launch, tmp_path):
    (tmp_path / "lines.txt").write_text("10073579171 1 222 underrun\n10073579172 1 222 underrun\n")
    window = launch("-i", trace("rt-preempted.dat"), tmp_path / "lines.txt",
                    "-a", trace("rt-inversion.dat"), "--cpu", "1", "--pid", "33-34",
                    "--task", "audio-engine,sensor-fusion", "-p", "sched_events", "-u", "kvm_combo")
    window.read("8899 events")
    window.read("shifted to start with the first")
    timeline = window.timeline()
    assert titles(timeline, kind="cpu", source=0) == ["CPU 1"]
    assert titles(timeline, kind="task") == [
        "audio-engine (222)", "sensor-fusion (223)", "rcuc/1 (33)", "ktimers/1 (34)"]
    assert titles(timeline, source=1) == ["rt-inversion.dat", "CPU 0", "CPU 1", "CPU 2", "CPU 3"]
    assert "built in" in window.errors()


def test_overlays_stay_with_their_trace_when_another_becomes_primary(launch, tmp_path):
    (tmp_path / "lines.txt").write_text("10073579171 1 222 underrun\n10073579172 1 222 underrun\n")
    window = launch("-i", trace("rt-preempted.dat"), tmp_path / "lines.txt", "-a", trace("rt-inversion.dat"))
    window.click(text="Analysing rt-preempted.dat")
    window.click(text="Analyse rt-inversion.dat")
    window.find(text="Analysing rt-inversion.dat")
    choose_file(window, "ctrl+s", tmp_path / "both.wakeline", saving=True)
    until((tmp_path / "both.wakeline").exists, "the session")
    leave(window)
    saved = json.loads((tmp_path / "both.wakeline").read_text())["traces"]
    assert [[layer["path"] for layer in t.get("layers", [])] for t in saved] == [[], ["lines.txt"]]

    window = launch(tmp_path / "both.wakeline")
    window.click(text="Analysing rt-inversion.dat")
    window.click(text="Analyse rt-preempted.dat")
    window.read("8899 events")
    leave(window)


def test_wrong_options_are_usage_errors():
    assert "“7-3” is not a list of thread ids" in wakeline("--pid", "7-3", status=2).stderr
    assert "cannot be used together" in wakeline("-l", "-s", "x", status=2).stderr
    assert wakeline("-v").stdout == wakeline("--version").stdout
