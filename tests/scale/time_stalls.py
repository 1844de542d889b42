"""time_stalls.py TRACE: the longest stalls of the window's main loop, and its CPU at rest, as JSON."""
import json
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from desktop import Screen, Window, middle, until  # noqa: E402
from window.dialogs import type_path  # noqa: E402


def cpu_seconds(window):
    fields = Path(f"/proc/{window.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def rest(window):
    """The probe's answers would be stalls themselves, so this watches from outside."""
    used = None
    while used != (used := cpu_seconds(window)):
        time.sleep(0.6)


def longest_stall(window, action):
    since = time.monotonic_ns() // 1000
    action()
    rest(window)
    stalls = [line.split() for line in window.errors().splitlines() if line.startswith("stall ")]
    return max((int(length) / 1000 for _, start, length in stalls if int(start) >= since), default=0)


def measure(window, home):
    figures = {"load": longest_stall(window, lambda: None)}
    window.timeline(lambda timeline: "focus" in timeline)
    time.sleep(2)  # The session is saved a second after the last change.
    before = cpu_seconds(window)
    time.sleep(5)
    figures["idle_cpu_ms"] = (cpu_seconds(window) - before) * 1000

    tab = middle(window.find(text="Tasks")["box"])
    opening = longest_stall(window, lambda: window.click_at(*tab))
    window.click(type="GtkSearchEntry")
    figures["tasks"] = max(opening, *(longest_stall(window, lambda: window.key(key))
                                      for key in ("k", "z", "BackSpace", "BackSpace")))
    window.click(text="Problems")

    window.click(text="Events")
    window.key("ctrl+f")
    rest(window)
    figures["search"] = longest_stall(window, lambda: window.type("sched_switch: prev_state != 0\n"))
    figures["filter"] = longest_stall(window, lambda: window.key("ctrl+Return"))
    until(lambda: window.find(type="WlWindow")["filters"], "the filter")
    window.key("ctrl+e")
    window.click(id="save")
    rest(window)
    figures["export"] = longest_stall(window, lambda: type_path(window, home / "out.png", saving=True))
    until((home / "out.png").exists, "the figure")
    return figures


if __name__ == "__main__":
    os.environ.pop("G_SLICE")
    screen = Screen()
    with tempfile.TemporaryDirectory() as home:
        window = Window(screen, home, sys.argv[1], env={"WAKELINE_STALLS": "1"})
        try:
            print(json.dumps(measure(window, Path(home))))
        finally:
            window.process.kill()
            screen.close()
