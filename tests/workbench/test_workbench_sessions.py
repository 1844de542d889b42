"""Notes, session files, and coming back to where one was."""
import time

from bench import (WORST, answer, choose_file, copy, events, filters, heading, leave, length, row,
                   settle, titles)
from desktop import until
from support import trace

KEPT = ("view", "selection", "marks", "kind", "focus", "notes")


def state(window):
    timeline = window.timeline()
    return ({key: timeline.get(key) for key in KEPT}, filters(window),
            [(r["title"], r["pinned"], r["collapsed"], r["title"] == "Latency plot" or r["box"][3])
             for r in timeline["rows"]])  # The plot takes what room is left.


def test_a_session_is_read_changed_saved_and_moved_with_its_trace(launch, tmp_path):
    copy("rt-preempted.dat", tmp_path / "here")
    window = launch("-s", copy("version-1.wakeline", tmp_path / "here"))
    timeline = window.timeline()
    assert {key: timeline[key] for key in KEPT} == {
        "view": [10060000000, 10120000000], "selection": [10080000000, 10090000000],
        "marks": WORST, "kind": "runqueue", "focus": WORST,
        "notes": [{"text": "Drop-out", "range": WORST}]}
    assert titles(timeline) == ["Latency plot", "CPU 1", "audio-engine (222)", "scene (221)"]
    assert row(timeline, "CPU 1")["box"][3] == 80 and row(timeline, "scene (221)")["collapsed"]
    assert filters(window) == [["list", "sched/sched_switch: next_pid == 222"]]

    window.key("b")
    answer(window, '<b>"A" & B')
    window.click(text="Notes")
    window.find(text='<b>"A" & B')
    assert window.timeline()["notes"][1]["range"] == [10080000000, 10090000000]
    window.click(id="remove_note")
    window.timeline(lambda t: len(t["notes"]) == 1)
    window.click(text="Undo")
    window.timeline(lambda t: len(t["notes"]) == 2)
    window.click(text='<b>"A" & B')
    window.timeline(lambda t: t["view"] == [10077500000, 10092500000])

    (tmp_path / "here/notes").mkdir()
    choose_file(window, "ctrl+s", tmp_path / "here/notes/mine.wakeline", saving=True)
    window.read("Session saved")
    before = state(window)
    leave(window)
    (tmp_path / "here").rename(tmp_path / "there")
    elsewhere = {"XDG_STATE_HOME": str(tmp_path / "another-user")}
    assert state(launch(tmp_path / "there/notes/mine.wakeline", env=elsewhere)) == before


def test_reopening_restores_the_place_and_can_be_undone(launch):
    window = settle(launch(trace("rt-preempted.dat")))
    default = window.timeline(lambda t: length(t["view"]) < 1e8)
    window.key("b")
    answer(window, "Here")
    window.key("j", "j", "Delete", "s", "s")
    window.timeline(lambda t: length(t["view"]) > 2 * length(default["view"]))
    before = state(window)
    leave(window)

    window = launch(trace("rt-preempted.dat"))
    window.read("where you left off")
    assert state(window) == before
    window.key("ctrl+0")
    timeline = window.timeline(lambda t: t["view"] == default["view"])
    assert titles(timeline) == titles(default) and timeline["notes"][0]["text"] == "Here"
    leave(window)
    assert titles(launch("-l").timeline()) == titles(default)


def notes(window):
    return sorted(note["text"] for note in window.timeline()["notes"])


def test_two_windows_on_one_trace_keep_each_other_s_notes(launch):
    def add_note(window, text):
        window.activate()
        window.key("b")
        answer(window, text)

    path = trace("rt-preempted.dat")
    first = settle(launch(path))
    add_note(first, "removed")
    second = settle(launch(path))
    assert notes(second) == ["removed"]
    first.activate()
    first.click(text="Notes")
    first.click(id="remove_note")
    first.timeline(lambda t: not t["notes"])
    add_note(first, "first")
    leave(first)

    second.activate()
    view = second.timeline()["view"]
    second.key("s")
    view = second.timeline(lambda t: t["view"] != view)["view"]
    add_note(second, "second")
    leave(second)
    third = launch(path)
    assert notes(third) == ["first", "second"] and third.timeline()["view"] == view


def test_filters_plots_and_the_whole_view_come_back(launch, tmp_path):
    path = trace("rt-preempted.dat")
    window = settle(launch(path, "--at", "10.08"))
    window.key("ctrl+f")
    window.type("softirq_entry")
    window.key("ctrl+Return")
    window.read(f"{len(events(path, 'softirq_entry'))} of ")
    window.click(text="softirq_entry")
    window.click(text="List Only")
    window.read("on the timeline")
    window.click(text="softirq_entry")
    window.click(text="Edit")
    window.find(id="search_entry", value="softirq_entry")
    window.find(type="GtkText", focused=True)
    window.key("End")
    window.type(": vec == 1")
    window.key("ctrl+Return")
    until(lambda: filters(window) == [["list", "softirq_entry: vec == 1"]], "the edited filter")

    window.click_at(*heading(window, "CPU 2"), button=3)
    window.click(text="Filter")
    window.click(text="Hide Events on CPU 2")
    tally = window.read(f"{len(events(path, 'softirq_entry: vec == 1 && CPU != 2'))} listed, "
                        f"{len(events(path, 'CPU != 2'))} on the timeline")
    window.key("ctrl+shift+n")
    window.click(id="plot_value")
    window.click(text="Add")
    window.timeline(lambda t: any(r["kind"] == "plot" for r in t["rows"]))
    window.click(id="zoom_to_fit")
    window.timeline(lambda t: length(t["view"]) > 1e9)
    window.key("ctrl+t", "Escape")
    before = window.timeline(lambda t: "focus" not in t), filters(window)
    leave(window)

    window = settle(launch(path))
    window.find(text=tally)
    timeline = window.timeline()
    assert (timeline["view"], filters(window)) == (before[0]["view"], before[1])
    assert [r["title"] for r in timeline["rows"]] == [r["title"] for r in before[0]["rows"]]


def test_a_layout_applies_to_the_next_recording_and_damage_is_left_alone(launch, tmp_path):
    sample = copy("version-1.wakeline", tmp_path)
    window = launch(trace("rt-inversion.dat"), "-s", sample)
    window.read("only the layout was applied")
    timeline = window.timeline()
    assert titles(timeline) == ["Latency plot", "CPU 1", "scene (233)"]
    assert (timeline["notes"], timeline["marks"]) == ([], [None, None])

    damaged = tmp_path / "damaged.wakeline"
    damaged.write_text(cut := sample.read_text()[:300])
    window.key("ctrl+s")
    window.find(type="GtkFileChooserEntry")
    window.key("ctrl+a")
    window.type(str(damaged))
    window.find(type="GtkFileChooserEntry", value=str(damaged))
    # Enter also confirms the chooser's question whether to replace it.
    until(lambda: any("was left as it is" in text for text in window.texts())
          or window.key("Return") or time.sleep(0.4), "the refusal")
    launch("-s", damaged).read("damaged.wakeline: The session is damaged")
    assert damaged.read_text() == cut


def test_kernelsharks_session_gives_rows_filters_markers_and_view(launch, tmp_path):
    path = copy("rt-preempted.dat", tmp_path)
    window = launch("-s", copy("kernelshark.json", tmp_path))
    timeline = window.timeline()
    assert titles(timeline) == ["Latency plot", "CPU 1", "audio-engine (222)"]
    assert timeline["view"] == [10060000000, 10120000000]
    assert timeline["marks"] == [events(path, "")[4000]["time_ns"], None]
    imported = until(lambda: filters(window))
    assert {target for target, _ in imported} == {"both"}
    passing = set.intersection(*({(e["time_ns"], e["cpu"]) for e in events(path, text)}
                                 for _, text in imported))
    wanted = events(path, "sched_switch: next_pid == 222 && CPU == 1 && PID != 223")
    assert wanted and passing == {(e["time_ns"], e["cpu"]) for e in wanted}
