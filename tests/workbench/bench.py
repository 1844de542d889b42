"""What the tests of the workbench share."""
import json
import shutil
import time
from pathlib import Path

from desktop import until
from support import trace, wakeline
from window.dialogs import type_path

SESSIONS = Path(__file__).parent / "sessions"
# audio-engine's longest wait in rt-preempted.dat.
WORST = [10073579170, 10110469297]
KINDS = ("latency", "cpu", "run-queue", "task", "process", "trace", "vcpu")


def length(span):
    return span[1] - span[0]


def titles(timeline, **wanted):
    """Without the rows that come unasked along with a CPU's or a task's."""
    return [r["title"] for r in timeline["rows"]
            if r["kind"] in KINDS and all(r[k] == v for k, v in wanted.items())]


def row(timeline, title):
    return next(r for r in timeline["rows"] if r["title"] == title)


def heading(window, title, height=0.5):
    timeline = window.timeline()
    box = row(timeline, title)["box"]
    return timeline["box"][0] + 70, timeline["box"][1] + box[1] + box[3] * height


def settle(window):
    """Waits for the worst incident, which is the last thing to arrive."""
    window.timeline(lambda t: "focus" in t)
    return window


def double_click(window, place):
    # GTK would count a click just before as the first of three.
    time.sleep(0.5)
    window.click_at(*place, count=2)


def make_room(window):
    window.key("ctrl+F9")
    until(lambda: not window.find_all(id="bottom"), "the bottom pane to go")


def answer(window, text):
    window.find(type="AdwMessageDialog")
    window.find(type="GtkText", focused=True)
    window.type(text)
    window.find(type="GtkEntry", value=text)
    window.key("Return")
    until(lambda: not window.find_all(type="AdwMessageDialog"), "the dialog to close")
    until(lambda: window.find_all(focused=True), "the focus to return")


def choose_file(window, key, path, saving=False):
    window.key(key)
    type_path(window, path, saving)
    until(lambda: window.find_all(focused=True), "the focus to return")


def pick(window, place, text):
    window.click_at(*place, button=3)
    window.click(text=text)
    until(lambda: not window.find_all(type="GtkPopoverMenu"), "the menu to close")


def leave(window):
    window.key("ctrl+q")
    assert window.process.wait(60) == 0


def filters(window):
    return window.find(type="WlWindow")["filters"]


def events(path, expression):
    found = json.loads(wakeline("events", path, "--filter", expression, "--format", "json").stdout)
    return found["events"] if isinstance(found, dict) else found


def copy(name, folder):
    """A trace or a sample session."""
    folder.mkdir(exist_ok=True)
    return Path(shutil.copy(SESSIONS / name if (SESSIONS / name).exists() else trace(name), folder))


def write_ftrace(path, lines):
    """Each line is (task, pid, CPU, microseconds, event, text)."""
    path.write_text("# tracer: nop\n" + "".join(
        f"{task:>16}-{pid} [{cpu:03}] d..2. {us // 10**6}.{us % 10**6:06}: {event}: {text}\n"
        for task, pid, cpu, us, event, text in sorted(lines, key=lambda line: line[3])))
    return path


def switch(cpu, us, before, after):
    return (*before, cpu, us, "sched_switch",
            f"prev_comm={before[0]} prev_pid={before[1]} prev_prio=120 prev_state=S ==> "
            f"next_comm={after[0]} next_pid={after[1]} next_prio=120")
