"""Filters, search, details, plots and cutting, in the real window."""
import os
import subprocess
import time

from desktop import middle, until
from readers.reading import essence, events
from support import trace, wakeline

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
    cpu = window.read("Remove the Row of CPU").removeprefix("Remove the Row of ")
    window.click(text=f"Remove the Row of {cpu}")
    window.timeline(lambda t: cpu not in [r["title"] for r in t["rows"]])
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


def test_the_overview_marks_where_the_hits_are(launch):
    window = start(launch, PREEMPTED)
    window.key("0", "ctrl+f")
    window.find(id="search_entry")
    timeline = window.timeline()
    x, y, width, height = timeline["overview"]
    strip = (timeline["box"][0] + x, timeline["box"][1] + y + height - 5, width, 1)
    before = list(window.picture(strip).getdata())
    window.type("sched_switch: prev_pid == 223")
    hits = [e["time_ns"] for e in events(PREEMPTED)
            if e["event"] == "sched_switch" and e["fields"]["prev_pid"] == 223]
    window.read(f"{len(hits)} matches")
    start_ns, end_ns = timeline["view"]
    expected = {int((time - start_ns) / (end_ns - start_ns) * width) for time in hits}

    def is_near(these, those):
        return all(any(abs(a - b) <= 2 for b in those) for a in these)

    def marked():
        after = window.picture(strip).getdata()
        changed = {i for i, pixel in enumerate(after) if pixel != before[i]}
        return is_near(changed, expected) and is_near(expected, changed)

    assert 0 < len(expected) < 50
    until(marked, "the marks")


def test_saving_shows_progress_and_can_be_cancelled(launch, tmp_path):
    # Saving to a pipe lasts until it is read.
    os.mkfifo(pipe := tmp_path / "slow.csv")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    window = start(launch, PREEMPTED)
    window.key("ctrl+shift+l")
    window.find(type="GtkFileChooserEntry")
    window.key("ctrl+a")
    window.type(str(pipe))
    window.find(type="GtkFileChooserEntry", value=str(pipe))
    # Enter also confirms the chooser's question whether to replace it.
    until(lambda: window.find_all(text="Saving…") or window.key("Return") or time.sleep(0.4), "progress")
    os.set_blocking(reader, True)
    received = sum(len(os.read(reader, 1 << 16)) for _ in range(3))
    until(lambda: 0 < window.find(type="GtkProgressBar")["fraction"] < 0.9, "some progress")
    window.click(text="Cancel")
    window.read("Saving was cancelled")
    window.key("ctrl+q")
    received += sum(map(len, iter(lambda: os.read(reader, 1 << 16), b"")))
    os.close(reader)
    assert window.process.wait(60) == 0
    assert received < len(wakeline("events", PREEMPTED, "--format", "csv").stdout) / 2


def save_as(window, path):
    window.find(type="GtkFileChooserWidget")
    until(lambda: any(w["focused"] and w.get("value") for w in window.widgets()), "the name")
    window.key("ctrl+a")
    window.type(str(path))
    window.key("Return")
    window.read(f"to {path.name}")


def test_details_copying_and_saving(launch, tmp_path):
    path = trace("stock-stacks.dat")
    everything = events(path)
    window = launch(path)
    window.timeline()
    window.key("ctrl+f")
    window.find(id="search_entry")
    window.type("sched_switch")
    window.key("ctrl+Return")
    listed(window, lambda r: all(row[6] == "sched_switch" for row in r))
    window.click_at(*line_place(window, 0))
    window.key("Home", "Return")
    index, first = next(p for p in enumerate(everything) if p[1]["event"] == "sched_switch")
    stack = next(i for i in range(index + 1, len(everything)) if everything[i]["cpu"] == first["cpu"])
    assert everything[stack]["event"] == "kernel_stack"
    window.find(text=first["text"])
    assert {*first["fields"], *map(str, first["fields"].values())} <= set(window.texts())
    assert first["flags"][0] == "d" and window.read("Interrupts are off")
    frames = everything[stack]["text"].replace("=>", "").split()
    frames = frames[frames.index("__schedule"):]  # Without the tracer's own.
    assert [line.split()[0] for line in window.read(frames[0] + "\n").splitlines()] == frames

    window.key("shift+Down", "shift+Down", "ctrl+c")
    window.read("Copied 3 events")
    copied = subprocess.run(["xclip", "-o", "-selection", "clipboard"], env=window.screen.env,
                            capture_output=True, text=True, timeout=60).stdout
    assert copied.splitlines() == wakeline("events", path, "-F", "sched_switch").stdout.splitlines()[:3]


def test_plots_and_files(launch, tmp_path):
    everything = events(PREEMPTED)
    window = start(launch, PREEMPTED)
    window.key("ctrl+f")
    window.find(id="search_entry")
    window.type("softirq_entry")
    window.key("ctrl+Return")
    listed(window, lambda r: all(row[6] == "softirq_entry" for row in r))
    window.click_at(*line_place(window, 0))
    window.key("ctrl+shift+n")
    window.choose("from_field", "CPU")
    window.click(text="Add")
    started, spans = {}, []
    for e in everything:
        if e["event"] == "softirq_entry":
            started[e["cpu"]] = e["time_ns"]
        elif e["event"] == "softirq_exit" and e["cpu"] in started:
            spans.append([started.pop(e["cpu"]), e["time_ns"]])
    window.read(f"{len(spans)} in the whole trace")
    window.choose("plot_style", "Tail")
    window.choose("plot_style", "Histogram")

    window.click(id="new_plot")
    window.click(id="plot_value")
    window.click(text="Add")
    vectors = [e["fields"]["vec"] for e in everything if e["event"] == "softirq_entry"]
    window.read(f"{len(vectors)} in the whole trace")
    x, y, width, height = window.find(type="WlChartView")["box"]
    # The axis runs from one below the least value to one above the largest.
    share = 1 - 1 / (max(vectors) - min(vectors) + 2)
    window.move(x + 62 + (width - 84) * share, y + height - 30)
    window.read(f"{vectors.count(max(vectors))} with the value {max(vectors)}")
    window.timeline(lambda t: [row["kind"] for row in t["rows"]].count("plot") == 2)
    window.click(id="remove_plot")
    view = window.timeline(lambda t: [row["kind"] for row in t["rows"]].count("plot") == 1)["view"]

    ends = [view[0] + (view[1] - view[0]) * share for share in (0.2, 0.8)]
    window.drag(*(window.place(time, part="ruler") for time in ends))
    first, last = window.timeline(lambda t: t["selection"][0])["selection"]
    window.read(f"{sum(first <= span[0] <= last for span in spans)} in the selection")
    window.key("ctrl+shift+x")
    save_as(window, tmp_path / "part.dat")
    assert essence(events(tmp_path / "part.dat")) == essence(
        e for e in everything if first <= e["time_ns"] <= last)
    window.key("ctrl+shift+l")
    save_as(window, tmp_path / "list.csv")
    assert (tmp_path / "list.csv").read_text() == wakeline(
        "events", PREEMPTED, "--filter", "softirq_entry", "--format", "csv").stdout


def test_keys_do_nothing_before_a_file_is_open(launch):
    window = launch()
    window.find(type="WlWelcome")
    window.key("ctrl+f", "ctrl+g", "F3", "shift+F3", "ctrl+shift+f", "ctrl+shift+k", "alt+Return",
               "ctrl+shift+n", "ctrl+shift+x", "ctrl+shift+l")
    assert window.find(type="WlWelcome") and not window.find_all(type="WlSearchBar")
