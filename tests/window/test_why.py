"""Incidents, explanations, charts and statistics in the window."""
import csv
import re

from desktop import until
from dialogs import type_path
from support import report, trace


def tasks(timeline):
    return [row["task"] for row in timeline["rows"] if "task" in row]


def span(incident):
    return [incident["start_ns"], incident["start_ns"] + incident["duration_ns"]]


def test_opens_with_the_worst_incident_explained(launch):
    expected = report("explain", trace("rt-inversion.dat"))
    window = launch(trace("rt-inversion.dat"))
    timeline = window.timeline(lambda t: "focus" in t)
    assert timeline["focus"] == [26095531955, 26095531955 + 58827721]
    assert tasks(timeline) == ["control-loop", "logger", "video-encode"]
    assert {"markers", "counter"} <= {row["kind"] for row in timeline["rows"]}
    window.timeline(lambda t: all(r["in_view"] for r in t["rows"]
                                  if r["kind"] == "task" or (r["kind"], r["id"]) == ("cpu", 1)))
    window.find(id="cause", text="Priority inversion")
    summary = window.find(id="summary")["text"]
    assert summary == expected["summary"]

    part = next(part for part in expected["parts"] if part["label"].startswith("logger"))
    window.click(text=part["label"])
    near = window.timeline(lambda t: t["view"] != timeline["view"])["view"]
    assert near[1] - near[0] < 3 * part["ns"] and timeline["focus"][0] < sum(near) / 2 < timeline["focus"][1]


def test_the_path_lies_above_those_who_took_part(launch):
    window = launch(trace("rt-inversion.dat"))
    timeline = window.timeline(lambda t: "focus" in t)
    kinds = [row["kind"] for row in timeline["rows"]]
    assert kinds.index("path") + 1 == kinds.index("task") and timeline["rows"][kinds.index("path")]["in_view"]
    x, y = window.place(sum(timeline["focus"]) // 2, {"kind": "path"})
    window.move(x - 2, y)
    window.move(x, y)
    tip = window.read("Holding up control-loop")
    assert "logger (236)" in tip and "waiting while video-encode runs" in tip and "On CPU 1" in tip


def test_cycles_have_a_row_that_explains_them_and_can_be_plotted(launch):
    # Each lasts from the due time of thumbnailer's timer to its next switch-out in nanosleep.
    late, before = [162_744_188_542, 162_918_756_407], [162_732_188_542, 162_733_175_957]
    window = launch(trace("reasons/mutex-sleep.dat"))
    timeline = window.timeline(lambda t: t.get("focus") == late)
    row, = (row for row in timeline["rows"] if row["kind"] == "cycles")
    assert row["title"] == "Cycles of thumbnailer" and row["in_view"]

    x, y = window.place(sum(before) // 2, {"kind": "cycles"})
    window.move(x - 2, y)
    window.move(x, y)
    assert "until it rested again" in window.read("Cycle: 987.4 µs")
    window.click_at(x, y)
    window.timeline(lambda t: t["focus"] == before)
    window.find(id="cause", text="Own work")

    window.choose("kind", "Cycle")
    window.timeline(lambda t: t["kind"] == "cycle")
    # No wake-up latency lies near the top of the plot here.
    window.click_at(*window.place(late[0], {"kind": "latency"}, height=0.12))
    window.timeline(lambda t: t["focus"] == late)
    window.find(id="cause", text="Lock")


def test_a_selection_is_explained_and_totalled(launch, tmp_path):
    window = launch(trace("rt-preempted.dat"))
    window.timeline(lambda t: "focus" in t)
    window.drag(window.place(10_080_000_000, part="ruler"), window.place(10_100_000_000, part="ruler"))
    start, end = window.timeline(lambda t: t["focus"] == t["selection"] and
                                 t["focus"][1] - t["focus"][0] > 19e6)["selection"]
    assert "sensor-fusion" in window.find(id="summary")["text"]
    window.choose("task", "sensor-fusion (223)")
    window.timeline(lambda t: t["focus_task"] == "sensor-fusion")

    window.click(text="Statistics")
    window.click(text="Waiting")
    window.click(id="save_table")
    type_path(window, tmp_path / "table.csv", saving=True)
    until((tmp_path / "table.csv").exists)
    rows = list(csv.DictReader((tmp_path / "table.csv").open()))
    assert (rows[0]["Task"], int(rows[0]["Waiting (ns)"])) == ("audio-engine", end - start)
    assert {row["Task"]: int(row["Running (ns)"]) for row in rows}["sensor-fusion"] == end - start


def test_charts_lead_to_their_samples(launch):
    window = launch(trace("rt-preempted.dat"))
    worst = window.timeline(lambda t: "focus" in t)["focus"]
    window.click(text="Latency")
    box = window.find(type="WlChartView")["box"]

    def rightmost_mark():
        image = window.picture(box)
        return next(((box[0] + x - 2, box[1] + y) for x in range(image.width - 1, 0, -1) for y in range(image.height)
                     if max(color := image.getpixel((x, y))) - min(color) > 50), None)

    for style in ("Tail", "Histogram"):
        window.choose("style", style)
        window.click(id="zoom_to_fit")
        window.timeline(lambda t: t["view"][1] - t["view"][0] > 1e9)
        window.click_at(*window.place(9_500_000_000, {"task": "sensor-fusion"}))
        window.timeline(lambda t: t.get("focus_task") == "sensor-fusion")
        window.click_at(*until(rightmost_mark))
        window.timeline(lambda t: t["focus"][1] == worst[1] and t["view"][1] - t["view"][0] < 1e8)

    plain = window.picture(box).tobytes()
    window.click(id="threshold")
    window.type("1ms")
    until(lambda: window.picture(box).tobytes() != plain)


def test_boosts_have_a_row(launch):
    window = launch(trace("rt-pi-boost.dat"), "--task", "logger", "--at", "42.178")
    window.timeline(lambda t: "focus" in t)
    x, y = window.place(42_178_000_000, {"kind": "boosts"})
    window.move(x - 2, y)
    window.move(x, y)
    assert "control-loop" in window.read("Priority boost")


def test_compare_matches_tasks_by_name(launch, tmp_path):
    window = launch(trace("rt-inversion.dat"), env={"GTK_A11Y": "test"})
    window.timeline(lambda t: "focus" in t)
    window.click(id="menu_button")
    window.click(text="File")
    window.click(text="Compare With…")
    type_path(window, trace("rt-pi-boost.dat"), saving=False)
    window.read("Before: rt-pi-boost.dat · After: rt-inversion.dat")
    window.find(text="Max before")
    window.find(text="priority inversion by video-encode")

    window.click(text="Wake-up latency", depth=window.find(text="Cycles")["depth"])
    window.click(text="Max after")
    window.click(name="Save as CSV")
    type_path(window, tmp_path / "table.csv", saving=True)
    window.read("Saved table.csv")
    worst = report("latency", trace("rt-inversion.dat"))["tasks"][0]
    first = next(csv.DictReader((tmp_path / "table.csv").open()))
    assert (first["Task"], int(first["Max after (ns)"])) == (worst["name"], worst["max_ns"])


def test_tables_mark_a_wait_that_is_still_open(launch):
    window = launch(trace("open-wait.dat"))
    window.timeline(lambda t: "focus" in t)
    window.click(text="Statistics")
    window.find(text="≥ 35.1 ms")
    window.click(text="Why")
    window.click(id="menu_button")
    window.click(text="File")
    window.click(text="Compare With…")
    type_path(window, trace("rt-preempted.dat"), saving=False)
    window.find(text="Max before")
    window.click(text="Wake-up latency", depth=window.find(text="Cycles")["depth"])
    window.find(text="≥ 35.1 ms")


def test_a_remedys_command_is_in_monospace(launch):
    path = trace("rt-preempted.dat")
    expected = report("explain", path)["remedy"]
    remedy = launch(path).find(id="remedy", text=f"Remedy: {expected}")
    assert remedy["monospace"] == re.search(r": ((?:chrt|taskset) [^.]+)", expected)[1]


def test_tables_count_cycles_when_that_is_the_kind(launch):
    window = launch(trace("reasons/mutex-sleep.dat"))
    window.timeline(lambda t: "focus" in t)
    window.click(text="Statistics")
    window.find(text="Cycles")
    assert not [text for text in window.texts() if "Waits" in text]
    window.choose("kind", "Wake-up latency")
    window.find(text="Waits")
