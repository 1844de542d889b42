"""The timeline, the task list and the event list, through real input."""
import json
import re

import pytest
from desktop import middle, until
from readers.datfile import Dat
from support import trace, wakeline

WORST = [10073579170, 10073579170 + 36890127]


def length(view):
    return view[1] - view[0]


def open_whole(launch, name="rt-preempted.dat", *args, **options):
    """The window with the whole trace in view and nothing in focus."""
    window = launch(trace(name), *args, **options)
    window.timeline(lambda t: "focus" in t)
    window.key("0", "Escape")
    window.timeline(lambda t: "focus" not in t and length(t["view"]) > 2e9)
    return window


def row(timeline, **wanted):
    return next((r for r in timeline["rows"] if all(r.get(k) == v for k, v in wanted.items())), None)


def highest_point(window):
    """The topmost coloured pixel in the plot, found in a screenshot."""
    timeline = window.timeline()
    x, y, width, height = row(timeline, kind="latency")["box"]
    x, y = x + timeline["box"][0], y + timeline["box"][1]
    image = window.picture((x, y, width - 20, height))
    for line in range(image.height):
        for column in range(image.width):
            pixel = image.getpixel((column, line))
            if max(pixel) - min(pixel) > 120:
                return x + column / window.scale, y + line / window.scale + 3
    return None


@pytest.mark.parametrize("env", [{}, {"ADW_DEBUG_COLOR_SCHEME": "prefer-dark"}], ids=["light", "dark"])
def test_clicking_the_highest_point_frames_the_worst_wait(launch, env):
    window = open_whole(launch, env=env)
    window.click(text="Tasks")
    window.click(text="222 · RT 50")
    window.timeline(lambda t: not row(t, task="audio-engine"))

    window.click_at(*until(lambda: highest_point(window)))

    timeline = window.timeline(lambda t: "focus" in t)
    assert (timeline["focus_task"], timeline["focus"]) == ("audio-engine", WORST)
    assert timeline["view"][0] < WORST[0] and WORST[1] < timeline["view"][1]
    assert length(timeline["view"]) < 2 * length(WORST)
    window.timeline(lambda t: row(t, task="audio-engine")["in_view"])
    window.read("36.89 ms")
    x, y = window.place(WORST[0] + 3_000_000, {"task": "audio-engine"}, height=0.45)
    red, _, blue = window.picture((x, y, 1, 1)).getpixel((0, 0))
    assert red > blue + 50, "the wait is drawn in a warm colour"
    idle = window.place(WORST[0] + 3_000_000, {"kind": "cpu", "id": 2})
    assert (sum(window.picture((*idle, 1, 1)).getpixel((0, 0))) < 380) == bool(env)


def test_zoom_keeps_the_pointer_in_place_down_to_nanoseconds(launch):
    window = open_whole(launch)
    whole = window.timeline()["view"]
    x, y = (round(n) for n in window.place(WORST[0], {"kind": "cpu", "id": 2}))
    window.move(x, y)

    def time_at_pointer(timeline):
        left = timeline["box"][0] + timeline["ruler"][0]
        return timeline["view"][0] + length(timeline["view"]) * (x - left) / timeline["ruler"][2]

    anchor = time_at_pointer(window.timeline())
    window.wheel(70, hold="ctrl")
    deepest = window.timeline(lambda t: length(t["view"]) == 10)
    assert abs(time_at_pointer(deepest) - anchor) < 1000  # At first, a pixel was 2 ms.
    window.wheel(-75, hold="ctrl")
    window.timeline(lambda t: t["view"] == whole)


def test_keys_and_drags_move_the_view(launch):
    window = open_whole(launch)
    whole = window.timeline()["view"]
    window.key("w", "w")
    near = window.timeline(lambda t: length(t["view"]) < length(whole) / 2)["view"]
    for key, back, sign in (("a", "d", -1), ("d", "a", 1)):
        window.key(key)
        moved = window.timeline(lambda t: t["view"] != near)["view"]
        assert length(moved) == length(near) and sign * (moved[0] - near[0]) > 0
        window.key(back)
        window.timeline(lambda t: t["view"] == near)

    grabbed, dropped = near[0] + length(near) // 4, near[0] + length(near) // 2
    cpu = {"kind": "cpu", "id": 2}
    window.drag(window.place(grabbed, cpu), window.place(dropped, cpu))
    window.timeline(lambda t: abs(near[0] - t["view"][0] - (dropped - grabbed)) < length(near) / 300)
    window.key("s", "s", "s")
    window.timeline(lambda t: t["view"] == whole)

    wanted = pytest.approx([9_500_000_000, 10_000_000_000], abs=length(whole) / 300)
    window.drag(window.place(9_500_000_000, part="ruler"), window.place(10**10, part="ruler"))
    window.timeline(lambda t: t["selection"] == wanted)
    window.click(id="zoom_to_selection")
    window.timeline(lambda t: t["view"] == wanted and t["selection"] == [None, None])

    window.drag(window.place(9_600_000_000, cpu), window.place(9_700_000_000, cpu), hold="shift")
    selection = window.timeline(lambda t: t["selection"][0] and length(t["selection"]) > 9e7)["selection"]
    window.key("z")
    window.timeline(lambda t: t["view"] == selection)


def test_tooltips_and_markers_give_durations(launch):
    # On a busy machine, the first click of two may take longer than GTK usually allows.
    window = launch(trace("rt-preempted.dat"), double_click_ms=10_000)
    window.timeline(lambda t: "focus" in t)
    x, y = window.place(sum(WORST) // 2, {"kind": "cpu", "id": 1})
    window.move(x - 3, y)
    window.move(x, y)
    assert re.search(r"Running on CPU 1\n39\.8\d ms, from 10\.07", window.read("sensor-fusion (223) · RT 80"))

    window.click_at(*window.place(sum(WORST) // 2, {"task": "audio-engine"}), count=2)
    assert window.timeline(lambda t: t["marks"][1])["marks"] == WORST
    window.read("B − A = 36.890127 ms")
    window.click(id="clear_marks")
    window.timeline(lambda t: t["marks"] == [None, None])
    for key, time_ns in (("1", 10_080_000_000), ("2", 10_100_000_000)):
        window.move(*window.place(time_ns, {"kind": "cpu", "id": 1}))
        window.key(key)
    marks = window.timeline(lambda t: t["marks"][1])["marks"]
    assert marks == pytest.approx([10_080_000_000, 10_100_000_000], abs=600_000)


def test_task_list_searches_sorts_and_adds_rows(launch):
    window = open_whole(launch)
    window.click(text="Tasks")

    def names():
        return [w["text"] for w in window.find_all(id="name")]

    process = ["scene", "audio-engine", "sensor-fusion", "scene"]
    latency = json.loads(wakeline("latency", trace("rt-preempted.dat"), "--json").stdout)
    others = [task["name"] for task in latency["tasks"] if task["name"] not in process]
    until(lambda: names()[:8] == process + others[:4])
    window.choose("order", "By run time")
    until(lambda: names()[:3] == process[:3] and names()[4:8] != others[:4])
    window.click(id="search")
    window.type("KSOFTIRQD/1")
    until(lambda: names() == ["ksoftirqd/1"])
    window.click(id="name")
    window.timeline(lambda t: (row(t, task="ksoftirqd/1") or {}).get("in_view"))


def test_a_long_task_list_is_searched_whole_and_reaches_its_end(launch, tmp_path):
    dat, idle = Dat(), (0, "swapper")
    for n in range(1, 9001):
        task = n, f"late-{n}" if n % 30 == 0 else "other"
        dat.waking(n * 10**6, 0, *task, flags=8)
        dat.switch(n * 10**6 + 1000 + n, 0, idle, task)
        dat.switch(n * 10**6 + 50000, 0, task, idle)
    window = launch(dat.write(tmp_path / "trace.dat"))
    window.read("looks healthy")
    window.choose("order", "By latency")
    window.click(id="search")
    window.type("late-9000")
    until(lambda: [w["text"] for w in window.find_all(id="name")] == ["late-9000"])
    window.key(*["BackSpace"] * 4)
    window.move(*middle(window.find(id="name", text="late-8970")["box"]))

    def at_the_end():
        window.wheel(-60)
        return window.find_all(id="name", text="late-30")

    until(at_the_end, "the last of 300 tasks")


def test_plot_follows_its_controls(launch):
    window = open_whole(launch)
    timeline = window.timeline()
    x, y, width, height = row(timeline, kind="latency")["box"]
    seen = []
    for control, choice in ((None, None), ("tasks", "Chosen tasks"), ("axis", "Linear"), ("kind", "Timer latency")):
        if control:
            window.choose(control, choice)
        seen.append(until(lambda: (p := window.picture(
            (timeline["box"][0], timeline["box"][1] + y, x + width - 20, height)).tobytes()) not in seen and p))
    window.timeline(lambda t: t["kind"] == "timer")


def test_event_list_and_timeline_follow_each_other(launch):
    name = "rt-cyclictest-hackbench.dat"
    events = json.loads(wakeline("events", trace(name), "--json").stdout)["events"]
    window = launch(trace(name), "--at", "58.820779722")
    window.timeline(lambda t: t["cursor"] == 58820779722)
    window.click(text="Events")

    def shown():
        rows = window.find(type="WlEventView")["events"]
        for cells in rows:
            event = events[int(cells[0]) - 1]
            assert (int(cells[1].replace(".", "")), cells[6], cells[7]) == (event["time_ns"], event["event"], event["text"])
        return [int(cells[1].replace(".", "")) for cells in rows]

    until(lambda: 58820779722 in shown())
    window.click_at(*window.place(58_815_000_000, {"kind": "cpu", "id": 0}))
    cursor = window.timeline(lambda t: t["cursor"] != 58820779722)["cursor"]
    assert cursor in [event["time_ns"] for event in events if event["cpu"] == 0]
    until(lambda: cursor in shown())

    window.click_at(*middle(window.find(type="WlEventView")["box"]))
    for key, event in (("End", events[-1]), ("Up", events[-2]), ("Home", events[0])):
        window.key(key)
        timeline = window.timeline(lambda t: t["cursor"] == event["time_ns"])
        assert timeline["view"][0] <= event["time_ns"] <= timeline["view"][1]
        until(lambda: event["time_ns"] in shown())


def test_double_scale_draws_at_full_resolution(launch):
    window = launch(trace("rt-preempted.dat"), env={"GDK_SCALE": "2"})
    timeline = window.timeline(lambda t: "focus" in t)
    x, y = (a + b for a, b in zip(timeline["box"][:2], timeline["ruler"][:2]))
    grey = window.picture((x, y, 200, 24)).convert("L")
    # A picture that was merely enlarged would have only soft edges.
    assert max(abs(grey.getpixel((c, r)) - grey.getpixel((c + 1, r)))
               for c in range(grey.width - 1) for r in range(grey.height)) > 110
