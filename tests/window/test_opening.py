"""Every way to open a trace, and what the window says when that goes wrong."""
import os
import shutil
import subprocess
import tarfile

import pytest
from desktop import middle
from dialogs import type_path
from support import BUILD, trace


def test_welcome_offers_the_sample_and_remembers_it(launch):
    window = launch()
    for offer in ("Open…", "Record…"):
        assert window.find(text=offer)["sensitive"]
    window.key("ctrl+e", "w", "n", "z")
    window.click(text="Try the Sample")
    window.timeline(lambda t: t.get("focus_task") == "audio-engine")
    window.key("ctrl+q")
    assert window.process.wait(60) == 0

    window = launch()
    window.find(text="Recent")
    window.click(text="sample.dat")
    window.timeline()


def test_dialog_opens_a_file_with_an_awkward_name(launch, tmp_path):
    path = shutil.copy(trace("stock-instances.dat"), tmp_path / "a <b> & c_d.dat")
    window = launch()
    window.click(text="Open…")
    type_path(window, path)
    window.timeline()
    window.read("a <b> & c_d.dat")
    window.read("4 CPUs · 7133 events")


def test_an_lttng_session_opens_as_a_folder(launch, tmp_path):
    with tarfile.open(trace("stock-lttng.tar.xz")) as archive:
        archive.extractall(tmp_path / "session")
    window = launch()
    x, y, width, height = window.find(type="AdwSplitButton")["box"]
    window.click_at(x + width - 10, y + height / 2)
    window.click(text="Open a Folder…")
    type_path(window, f"{tmp_path}/session/")  # The chooser may add the slash by itself.
    window.read("13016 events")


def test_dropping_a_file_opens_it(launch, screen):
    window = launch()
    target = middle(window.find(text="Try the Sample")["box"])
    source = subprocess.Popen([BUILD / "tests/window/drag-source", trace("rt-preempted.dat")], env=screen.env)
    try:
        screen.xdotool("search", "--sync", "--onlyvisible", "--name", "drag-source", "windowmove", "--sync", 0, 0)
        screen.xdotool("mousemove", 50, 50, "mousedown", 1)
        for step in range(1, 21):
            screen.xdotool("mousemove", *(round(50 + (n - 50) * step / 20) for n in target), "sleep", 0.05)
        screen.xdotool("mouseup", 1)
        window.timeline()
        window.read("rt-preempted.dat")
    finally:
        source.kill()
        source.wait()


def test_loading_can_be_cancelled_while_it_waits(launch, tmp_path):
    os.mkfifo(tmp_path / "slow.dat")
    window = launch(tmp_path / "slow.dat")
    window.find(type="GtkProgressBar")
    window.click(text="Cancel")
    window.click(text="Try the Sample")
    window.timeline()


def test_a_file_that_is_no_trace_is_named(launch, tmp_path):
    (tmp_path / "<i>notes.dat").write_bytes(bytes(range(256)) * 8)
    window = launch(tmp_path / "<i>notes.dat")
    assert "not a trace" in window.read("<i>notes.dat: ")
    window.click(text="Back")
    window.find(text="Try the Sample")


@pytest.mark.parametrize("name, cut, words", [("rt-preempted.dat", 20000, "cut off"),
                                              ("rt-wrapped.dat", 0, "lost events"),
                                              ("rt-instance-16k.dat", 0, "record sched_switch")])
def test_what_is_missing_is_said(launch, tmp_path, name, cut, words):
    (tmp_path / name).write_bytes(trace(name).read_bytes()[:-cut or None])
    window = launch(tmp_path / name)
    assert any(row["kind"] == "cpu" for row in window.timeline()["rows"])
    window.read(words)


def test_command_line_chooses_rows_and_time(launch):
    window = launch(trace("rt-preempted.dat"), "--task", "223", "--task", "nobody", "--cpu", "1,3", "--at", "9.5")
    window.read("No task has the name or id “nobody”")
    timeline = window.timeline(lambda t: "focus" in t)
    assert [row["id"] for row in timeline["rows"] if row["kind"] == "cpu"] == [1, 3]
    assert [row["task"] for row in timeline["rows"] if "task" in row] == ["sensor-fusion"]
    assert sum(timeline["view"]) // 2 == 9_500_000_000


def test_wakeline_itself_opens_the_window(launch, screen):
    launch(trace("rt-inversion.dat"), program="wakeline")
    assert screen.xdotool("search", "--sync", "--name", "rt-inversion.dat.*Wakeline")
