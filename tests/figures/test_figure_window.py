"""The export dialog, copying and the presentation, in the real window."""
import io
import shutil
import subprocess

import pytest
from desktop import until
from drawings import INVERSION, count_near, text_of
from PIL import Image
from window.dialogs import type_path

DARK = (30, 30, 30)


def open_trace(launch):
    window = launch(INVERSION, "--task", "control-loop", "--at", "26.12")
    window.timeline(lambda timeline: timeline.get("focus"))
    return window


def test_the_dialog_previews_and_saves_what_was_chosen(launch, tmp_path):
    window = open_trace(launch)
    window.key("ctrl+e")
    window.read("1920 × 1080 pixels")
    preview = window.find(id="preview")["box"]
    assert count_near(window.picture(preview), DARK, 0) < 1000
    window.choose("theme", "Dark")
    until(lambda: count_near(window.picture(preview), DARK, 0) > 100_000, "a dark preview")
    window.choose("subject", "Incident")
    window.choose("size", "Paper column")
    window.read("1050 × ")
    window.click(id="title", type="AdwEntryRow")
    window.key("ctrl+a")
    window.type("Why logger")
    window.click(id="neutral")
    window.click(id="save")
    type_path(window, tmp_path / "out.pdf", saving=True)
    window.read("Saved out.pdf")
    text = text_of(tmp_path / "out.pdf")
    assert text.startswith("Why Task B") and "Culprit Task C (RT 30)" in text


@pytest.mark.skipif(not shutil.which("xclip"), reason="needs xclip")
def test_copying_puts_a_slide_on_the_clipboard(launch, screen):
    window = open_trace(launch)
    window.key("ctrl+shift+c")
    window.read("Figure copied")
    pasted = subprocess.run(["xclip", "-o", "-selection", "clipboard", "-t", "image/png"],
                            env=screen.env, capture_output=True, check=True).stdout
    assert Image.open(io.BytesIO(pasted)).size == (1920, 1080)


def test_a_presentation_fills_the_screen_and_steps_through_bookmarks(launch, screen):
    window = open_trace(launch)
    window.key("b")
    window.find(value="Bookmark 1")
    window.key("Return")
    window.timeline(lambda timeline: timeline["notes"])
    until(lambda: not window.find_all(type="AdwMessageDialog"), "the prompt to close")
    window.key("F5")
    window.read("1 of 2")
    window.find(type="WlFigureView", box=[0, 0, 1600, 1000])
    title = (0, 0, 1600, 100)
    opening = window.picture(title)
    window.key("Right")
    window.read("2 of 2")
    until(lambda: window.picture(title) != opening, "the bookmark's title")
    window.key("Right", "Left")
    window.read("1 of 2")
    window.key("Escape")
    until(lambda: not window.find_all(type="WlPresentation"), "the presentation to close")


def test_a_report_and_a_chart_are_saved_from_the_window(launch, tmp_path):
    window = open_trace(launch)
    window.click(id="menu_button")
    window.click(text="File")
    window.click(text="Export Report…")
    type_path(window, tmp_path / "report.pdf", saving=True)
    window.read("Saved report.pdf")
    assert "priority inversion by video-encode" in text_of(tmp_path / "report.pdf")

    window = open_trace(launch)
    window.click(text="Latency")
    box = window.find(type="WlChartView")["box"]
    until(lambda: len(window.picture(box).getcolors(1 << 20)) > 10, "the chart")
    window.click(id="export_chart")
    window.read("1920 × 1080 pixels")
    window.click(id="save")
    type_path(window, tmp_path / "chart.pdf", saving=True)
    window.read("Saved chart.pdf")
    assert all(words in text_of(tmp_path / "chart.pdf") for words in ("Wake-up latency", "median", "Count"))
