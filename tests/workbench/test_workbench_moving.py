"""History, going to a time, stepping through a task, wakers, and markers."""
from bench import (WORST, answer, double_click, events, heading, length, settle, switch, titles,
                   write_ftrace)
from support import trace


def test_history_times_and_steps_along_a_task(launch):
    path = trace("rt-preempted.dat")
    window = settle(launch(path))
    first = window.timeline(lambda t: t["view"][0] < WORST[0] and length(t["view"]) < 1e8)["view"]
    window.key("0")
    whole = window.timeline(lambda t: length(t["view"]) > 2e9)["view"]
    window.key("g")
    answer(window, "9.5")
    there = window.timeline(lambda t: t["cursor"] == 9_500_000_000)["view"]
    assert sum(there) // 2 == 9_500_000_000
    window.key("alt+Left")
    window.timeline(lambda t: t["view"] == whole)
    window.click(id="back")
    window.timeline(lambda t: t["view"] == first)
    window.key("alt+Right", "alt+Right")
    window.timeline(lambda t: t["view"] == there)

    own = [e["time_ns"] for e in events(path, "PID == 222")]
    later = [time for time in own if time > 9_500_000_000]
    window.key("period", "period", "period", "comma")
    window.timeline(lambda t: t["cursor"] == later[1])

    wakings = [e["time_ns"] for e in events(path, "sched_waking: pid == 222")]
    window.key("g")
    answer(window, "10.0735")
    window.key("braceright")
    window.read("audio-engine: waiting for 36.89 ms")
    assert window.timeline()["cursor"] == WORST[0]
    window.key("bracketright")
    window.read("audio-engine: running for")
    assert window.timeline()["cursor"] == WORST[1]
    window.key("u")
    window.read("audio-engine was woken by an interrupt on CPU 1: hrtimer_wakeup")
    window.key("braceleft")
    window.timeline(lambda t: t["cursor"] == wakings[wakings.index(WORST[0]) - 1])


def test_wakers_snapping_and_relative_time(launch, tmp_path):
    idle, giver, taker = ("swapper", 0), ("giver", 10), ("taker", 20)
    path = write_ftrace(tmp_path / "pair.txt", [
        switch(0, 1_000_000, idle, giver), switch(1, 1_000_000, idle, taker),
        switch(1, 1_001_000, taker, idle),
        (*giver, 0, 1_004_000, "sched_waking", "comm=taker pid=20 prio=120 target_cpu=001"),
        switch(1, 1_005_000, idle, taker), switch(1, 1_008_000, taker, idle),
        switch(0, 1_010_000, giver, idle)])
    window = settle(launch(path, "--task", "taker"))
    x, y = window.place(1_005_000_000, {"title": "CPU 1"})
    window.move(x + 3, y)
    window.key("1")
    x, y = window.place(1_008_000_000, part="ruler")
    window.click_at(x - 3, y)
    window.timeline(lambda t: t["marks"] == [1_005_000_000, 1_008_000_000])
    window.key("x")
    window.timeline(lambda t: t["selection"] == t["marks"])

    ruler = window.timeline()["ruler"]
    box = (window.timeline()["box"][0] + ruler[0], window.timeline()["box"][1] + ruler[1], *ruler[2:])
    absolute = window.picture(box).tobytes()
    window.key("t")
    window.timeline(lambda t: t["counts_from_mark"] and window.picture(box).tobytes() != absolute)
    window.key("g")
    answer(window, "1,5 ms")
    window.timeline(lambda t: t["cursor"] == 1_006_500_000)

    window.click_at(*heading(window, "taker (20)"))
    window.key("u")
    window.read("taker was woken by giver on CPU 0")
    timeline = window.timeline()
    assert (timeline["cursor"], titles(timeline, selected=True)) == (1_004_000_000, ["giver (10)"])

    double_click(window, window.place(1_002_000_000, {"title": "taker (20)"}))
    window.timeline(lambda t: t["marks"] == [1_001_000_000, 1_004_000_000])
