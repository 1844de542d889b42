"""Windows that are used and then closed normally must have freed what they took."""
import os
import subprocess

import pytest
from desktop import Screen, Window, until
from support import BUILD, trace
from test_code import own, plant

pytestmark = pytest.mark.slow


@pytest.fixture
def checked(tmp_path):
    """On a screen of its own, since GTK leaks when another program owns the clipboard."""
    # GLib and GTK have no frame pointers, and suppressions need whole stacks.
    env = {"ASAN_OPTIONS": os.environ["ASAN_OPTIONS"],
           "LSAN_OPTIONS": os.environ["LSAN_OPTIONS"] + ":fast_unwind_on_malloc=0:malloc_context_size=12"}
    if "sanitize" not in BUILD.name:
        env["LD_PRELOAD"] = subprocess.check_output(["cc", "-print-file-name=liblsan.so"], text=True).strip()
        if not os.path.isabs(env["LD_PRELOAD"]):
            pytest.skip("needs the compiler's LeakSanitizer")
    screen, windows = Screen(), []

    def start(path):
        windows.append(Window(screen, tmp_path, path, env=env))
        windows[-1].timeline()
        return windows[-1]

    yield start
    try:
        for window in windows:
            window.close()
    finally:
        screen.close()


def close_normally(window):
    window.key("ctrl+q")
    assert window.process.wait(120) == 0, window.errors()


def test_incidents_pages_and_a_figure(checked):
    window = checked(trace("rt-cyclictest-hackbench.dat"))
    first = window.timeline(lambda t: "focus" in t)["focus"]
    window.key("n")
    window.timeline(lambda t: t["focus"] != first)
    for page in ("Tasks", "Events", "Statistics", "Plots", "Latency"):
        window.click(text=page)
    window.choose("split", "By task")
    window.key("ctrl+e")
    window.find(type="WlExportDialog")
    window.key("Escape")
    until(lambda: not window.find_all(type="WlExportDialog"), "the dialog to close")
    close_normally(window)


def test_a_filter_stacks_and_a_flame_graph(checked):
    window = checked(trace("stock-stacks.dat"))
    window.key("ctrl+f")
    window.find(id="search_entry")
    window.type("sched_switch")
    window.key("ctrl+Return")
    until(lambda: window.find(type="WlWindow")["filters"], "the filter")
    window.click(text="Details")
    window.click(text="Flame Graph")
    window.find(type="WlFlameView")
    close_normally(window)


def test_stacks_and_a_source_file(checked, tmp_path):
    (tmp_path / "audio.c").write_text("one\ntwo\n")
    window = checked(plant(tmp_path, own("pull", "audio.c", 2), own("lost", "lost.c", 1)))
    window.click(text="lost")
    window.find(id="source_problem")
    window.click(text="pull")
    window.find(id="code", line="two")
    window.key("n")
    window.find(text="Where other ran")
    window.click(text="Flame Graph")
    window.choose("flame_reach", "Whole trace")
    close_normally(window)
