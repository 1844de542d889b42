"""The list of problems, the first screen, and the way from either to a line of code."""
import shutil

from desktop import until
from support import ROOT, report, trace


def span(instance):
    return [instance["start_ns"], instance["start_ns"] + instance["duration_ns"]]


def headlines(window):
    return [widget["text"] for widget in window.find_all(id="headline")]


def test_problems_unfold_and_can_be_searched_sorted_and_narrowed(launch):
    path = trace("rt-cyclictest-hackbench.dat")
    found = report("problems", path)
    problems = found["problems"]
    window = launch(path)
    window.timeline(lambda t: t.get("focus") == span(problems[0]["worst"]) and t["kind"] == "timer"
                    and t["instances"] == problems[0]["count"])
    window.find(id="verdict", text=found["verdict"])
    for key, index in (("n", 1), ("n", 2), ("p", 1)):
        window.key(key)
        window.timeline(lambda t: t.get("focus") == span(problems[index]["worst"]))

    window.click(id="search")
    window.type("behind hackb cyclic")
    pair, = (p for p in problems if (p["task"], p["culprit"]) == ("cyclictest", "hackbench"))
    window.read(f"of {len(problems)} problems match")
    window.click(id="headline", text="behind hackbench")
    window.key("Return", "Down", "Down")
    timeline = window.timeline(lambda t: t["focus"] == span(pair["instances"][1]))
    assert [row["pid"] for row in timeline["rows"] if row.get("task") == "cyclictest"] == [pair["instances"][1]["pid"]]
    window.find(id="detail", text="Thread {pid} · CPU {cpu}".format(**pair["instances"][1]))

    window.click(id="search")
    window.key("ctrl+a", "BackSpace")
    window.click(id="options")
    window.click(id="sorting")
    window.click(text="Count")
    most = max(problems, key=lambda p: p["count"])
    until(lambda: headlines(window)[:1] == [most["worst"]["headline"]])
    window.key("Escape")

    until(lambda: not window.find_all(id="sorting"))
    window.click(id="zoom_to_fit")
    window.timeline(lambda t: t["view"][1] - t["view"][0] > 3e9)
    window.drag(window.place(58_500_000_000, part="ruler"), window.place(58_800_000_000, part="ruler"))
    start, end = window.timeline(lambda t: t["selection"][1] and t["selection"][1] > 58.79e9)["selection"]
    window.click(id="in_selection")
    narrowed = report("problems", path, "--from", f"{start / 1e9:.9f}", "--to", f"{end / 1e9:.9f}")
    window.find(id="verdict", text=narrowed["verdict"])

    window.click(id="options")
    window.click(id="deadline")
    window.type("1 s")
    window.find(id="healthy_icon")


def test_a_folder_opens_on_its_pooled_problems(launch, tmp_path):
    folder = tmp_path / "catches"
    folder.mkdir()
    for name in ("rt-preempted.dat", "rt-inversion.dat"):
        shutil.copy(trace(name), folder)
    found = report("problems", folder)
    first = found["problems"][0]["worst"]
    index, other = next((i, p["worst"]) for i, p in enumerate(found["problems"]) if p["worst"]["file"] != first["file"])
    window = launch(folder)
    window.timeline(lambda t: t.get("focus") == span(first))
    for problem in found["problems"][1:index + 1]:
        window.key("n")
        window.timeline(lambda t: t.get("focus") == span(problem["worst"]))
    window.find(text=other["file"].rsplit("/", 1)[1])
    window.find(id="verdict", text=found["verdict"])


def test_from_opening_to_the_source_line_by_keyboard_in_a_low_window(launch, tmp_path):
    settings = tmp_path / ".config/glib-2.0/settings/keyfile"
    settings.parent.mkdir(parents=True)
    settings.write_text("[org/wakeline/Wakeline]\nwindow-size=(1280, 720)\n")
    window = launch(ROOT / "data/sample.dat")
    window.timeline(lambda t: {"audio-engine", "autosave"} <= {r.get("task") for r in t["rows"] if r["in_view"]})

    def focused_texts():
        widgets = window.widgets()
        at = max((i for i, widget in enumerate(widgets) if widget["focused"]), default=len(widgets) - 1)
        end = next((i for i in range(at + 1, len(widgets)) if widgets[i]["depth"] <= widgets[at]["depth"]), None)
        return [widget.get("text") for widget in widgets[at + 1:end]]

    window.find(text="read_params")
    for _ in range(40):
        if "read_params" in focused_texts():
            break
        window.key("Tab")
    window.key("Return")
    assert "pthread_mutex_lock(&synth->lock);" in window.find(marked=True, in_view=True)["line"]


def test_a_trace_without_incidents_opens_on_its_busiest_tasks(launch):
    path = trace("stock-stacks.dat")
    assert report("incidents", path)["healthy"]
    window = launch(path)
    timeline = window.timeline(lambda t: any("task" in row for row in t["rows"]))
    assert "focus" not in timeline and timeline["view"][1] - timeline["view"][0] > 0.9 * (
        report("info", path)["end_ns"] - report("info", path)["start_ns"])
    window.find(id="save_table")


def test_a_program_is_found_and_added_with_all_its_threads(launch):
    window = launch(ROOT / "data/sample.dat")
    window.timeline(lambda t: "focus" in t)
    window.click(text="Tasks")
    window.click(id="search")
    window.type("synth")
    threads = {"synth", "audio-engine", "autosave", "sample-loader", "disk-writer"}
    until(lambda: {w["text"] for w in window.find_all(id="name")} == threads)
    window.click(id="fold")
    until(lambda: [w["text"] for w in window.find_all(id="name")] == ["synth"])
    window.click(id="name")
    timeline = window.timeline(lambda t: "Process synth" in [row["title"] for row in t["rows"]])
    assert threads <= {row.get("task") for row in timeline["rows"]}


def test_a_click_on_a_sleep_adds_whom_it_waited_for(launch):
    path = trace("rt-inversion.dat")
    worst = report("explain", path)
    middle = worst["start_ns"] + worst["duration_ns"] // 2
    window = launch(path, "--task", "control-loop", "--at", f"{middle / 1e9:.9f}")
    assert "logger" not in [row.get("task") for row in window.timeline(lambda t: "focus" in t)["rows"]]
    window.click_at(*window.place(middle, {"task": "control-loop"}, height=0.45))
    window.timeline(lambda t: "logger" in [row.get("task") for row in t["rows"]])


def test_of_two_files_the_one_with_switches_is_analysed(launch):
    window = launch(trace("rt-funcgraph.abstime.txt"), trace("rt-preempted.dat"))
    timeline = window.timeline(lambda t: t.get("focus_task") == "audio-engine")
    assert {row["source"] for row in timeline["rows"]} == {0, 1} and len(window.find_all(type="WlWindow")) == 1
