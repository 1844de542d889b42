"""Filters, search, details, plots and cutting, in the real window."""
from desktop import middle, until
from readers.reading import events
from support import trace

PREEMPTED = trace("rt-preempted.dat")


def listed(window, condition=lambda rows: rows):
    return until(lambda: condition(rows := window.find(type="WlEventView")["events"]) and rows,
                 "the list")


def start(launch, path):
    window = launch(path)
    window.timeline(lambda t: "focus" in t)
    window.click(text="Events")
    listed(window)
    return window


def line_place(window, index):
    view = window.find(type="WlEventView")
    x, y, width, height = view["box"]
    return x + width / 3, y + height // len(view["events"]) * (index + 1.4)


def remove_chip(window, text):
    x, y, width, height = window.find(text=text)["box"]
    chip = [w["box"] for w in window.find_all(type="GtkButton")
            if w["box"][0] >= x + width and w["box"][1] < y + height / 2 < w["box"][1] + w["box"][3]]
    window.click_at(*middle(min(chip)))
    until(lambda: not window.find_all(text=text), "the chip to go")


def test_filter_and_search(launch):
    everything = events(PREEMPTED)
    rows = [i + 1 for i, e in enumerate(everything)
            if e["event"] == "sched_switch" and e["fields"]["next_comm"] == "audio-engine"]
    window = start(launch, PREEMPTED)
    cursor = window.timeline()["cursor"]
    passed = sum(everything[row - 1]["time_ns"] <= cursor for row in rows)

    window.key("ctrl+f")
    window.type("sched_sw")
    window.find(text="sched_switch")
    window.key("Tab")
    window.type(": nxt_comm == 1")
    window.read("There is no field “nxt_comm”")
    window.key(*["BackSpace"] * 12)
    window.type("ext_c")
    window.find(text="next_comm")
    window.key("Tab")
    window.type(' == "audio-e')
    window.find(text="Task")
    window.key("Down", "Return")
    expression = 'sched_switch: next_comm == "audio-engine"'
    window.find(id="search_entry", value=expression)
    window.read(f"{len(rows)} matches")
    window.key("Return", "Return")
    window.find(text=f"{passed + 2} of {len(rows)}")
    assert window.timeline()["cursor"] == everything[rows[passed + 1] - 1]["time_ns"]
    window.click_at(*line_place(window, 0))
    window.key("Home", "shift+F3")
    window.find(text=f"{len(rows)} of {len(rows)}")

    window.click(id="search_entry")
    window.key("ctrl+Return")
    window.read(f"{len(rows)} of {len(everything)} events")
    shown = listed(window, lambda r: all(row[6] == "sched_switch" for row in r))
    assert [int(row[0]) for row in shown] == rows[-len(shown):]
    window.click_at(*line_place(window, 0))
    window.key("Home", "Down")
    window.timeline(lambda t: t["cursor"] == everything[rows[1] - 1]["time_ns"])

    window.click(text=expression)
    window.click(text="Timeline Only")
    window.read(f"{len(everything)} listed, {len(rows)} on the timeline")
    listed(window, lambda r: any(row[6] != "sched_switch" for row in r))
    remove_chip(window, expression)

    window.click(id="pick_button")
    window.click(id="pick_cpus")
    window.click(text="CPU 1")
    window.click(id="hide_chosen")
    window.read(f"{sum(e['cpu'] != 1 for e in everything)} of {len(everything)} events")
    name = listed(window, lambda r: all(row[2] != "1" for row in r))[0][6]
    window.click_at(*line_place(window, 0), button=3)
    window.click(text=f"Show Only {name}")
    window.read(f"{sum(e['cpu'] != 1 and e['event'] == name for e in everything)} of ")

    window.click(id="clear_filters")
    until(lambda: not window.find_all(id="clear_filters"), "the chips to go")
    window.click(id="search_entry")
    window.key("Escape")
    window.click_at(*line_place(window, 0))
    window.key("End")
    assert listed(window, lambda r: int(r[-1][0]) == len(everything))


def test_keys_do_nothing_before_a_file_is_open(launch):
    window = launch()
    window.find(type="WlWelcome")
    window.key("ctrl+f", "ctrl+g", "F3", "shift+F3", "ctrl+shift+f", "ctrl+shift+k", "alt+Return")
    assert window.find(type="WlWelcome") and not window.find_all(type="WlSearchBar")
