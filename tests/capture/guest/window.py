"""Drives the Record dialog in a guest, as the user nobody. For each step that is named on standard
input, it prints what it saw as one line of JSON, for test_record_stock.py to judge."""
import json
import os
import re
import socket
import sys
import types
from pathlib import Path

# desktop.py wants two paths from support.py, whose import of pytest is slow under emulation.
sys.modules["support"] = types.SimpleNamespace(BUILD=Path("/tmp/bin"), ROOT=Path(__file__).parents[3])
import desktop
from desktop import Screen, Window, until

HOME = Path("/tmp/work")
TRACE = HOME / 'the window\'s "trace".dat'
COMMAND = """sh -c 'id -un; echo "<b>$0"; workload calls 2; exec sleep 999' "it's  so" """


def authorisations():
    log = HOME / "pkexec.log"
    return len(log.read_text()) if log.exists() else 0


def fill(window, field, text):
    window.click(id=field)
    window.key("ctrl+a")
    window.type(text)
    window.find(id=field, value=text)


def opens(window):
    window.find(text="Record…")
    window.key("ctrl+r")
    window.read("why a thread ran late")
    window.click(id="events_row")
    window.find(id="list_button")
    return {"authorisations": authorisations(), "uid": os.stat(f"/proc/{window.process.pid}").st_uid}


def lists(window):
    window.click(id="list_button")
    fill(window, "event_search", "*enter_getpp*")
    window.click(text="sys_enter_getppid")
    found = window.texts()
    fill(window, "event_search", "cpu_idle")
    window.click(text="cpu_idle")
    window.click(id="back_button")
    return {"authorisations": authorisations(), "found": found, "line": window.read("--preset")}


def refused(window):
    Path("/tmp/verdict").write_text("no")
    window.click(id="start_button")
    window.read("Could Not Record")
    texts = window.texts()
    Path("/tmp/verdict").write_text("yes")
    window.click(id="back_button")
    return {"texts": texts, "files": [path.name for path in HOME.glob("trace.dat*")]}


def records(window):
    TRACE.write_text("old")
    os.chown(TRACE, 65534, 65534)
    window.click(id="launch_button")
    fill(window, "command", COMMAND)
    fill(window, "output", TRACE.name)
    before = authorisations()
    window.click(id="start_button")
    seen = {"question": window.read("already exists"), "unasked": authorisations() - before}
    window.click(text="Replace")
    seen["worst"] = window.read("Worst: ")
    window.find(id="output_view")
    until(lambda: window.find_all(id="size")[0]["text"].endswith("B"), "a size")
    seen.update((w["id"], w["text"]) for w in window.widgets() if w["id"] in ("elapsed", "lost"))
    seen["meanwhile"] = TRACE.read_text()
    window.click(id="stop_button")
    # Under emulation a click was once lost. One that arrives turns the button off at once.
    for button in window.find_all(id="stop_button", sensitive=True):
        window.click_at(*desktop.middle(button["box"]))
    seen["rows"] = [row["kind"] for row in window.timeline()["rows"]]
    seen["texts"] = window.texts()
    seen["dialogs"] = len(window.find_all(type="WlRecordDialog"))

    window.click(id="record_button")
    seen["summary"] = window.read("Recorded ")
    window.click(id="last_row")
    window.click(id="output_view")
    window.key("ctrl+a", "ctrl+c")
    window.click(id="back_button")
    window.click(id="command")
    window.key("ctrl+a", "ctrl+v")
    seen["output"] = until(lambda: (text := window.find(id="command")["value"]) != COMMAND and text)
    return seen


def recorders():
    def is_one(stat):
        try:
            return re.match(r"\d+ \((wakeline-record|sleep)\) [^Z]", stat.read_text())
        except OSError:
            return False
    return [stat.parent.name for stat in Path("/proc").glob("[0-9]*/stat") if is_one(stat)]


def dies(window):
    fill(window, "command", "sleep 999")
    fill(window, "output", "orphan.dat")
    window.click(id="start_button")
    window.read("Worst: ")
    running = recorders()
    window.close()
    until(lambda: not recorders(), "the recorder to end")
    return {"running": len(running)}


def main():
    assert socket.gethostname() == "guest", "Only for tools/guest-run"
    desktop.PATIENCE = 120
    # Without a cache, the fonts of a whole desktop would take minutes to read.
    fonts = Path("/tmp/fonts.conf")
    fonts.write_text("<fontconfig><dir>/usr/share/fonts/opentype/cantarell</dir>"
                     "<cachedir>/tmp/font-cache</cachedir></fontconfig>")
    os.environ.update(FONTCONFIG_FILE=str(fonts), ASAN_OPTIONS="")
    (HOME / ".config").mkdir(exist_ok=True)
    (HOME / ".config").chmod(0o777)
    window = Window(Screen("1280x1000"), HOME, program="window-as-nobody")
    for step in sys.stdin:
        try:
            print(json.dumps({"type": "seen", **globals()[step.strip()](window)}), flush=True)
        except AssertionError:
            print(window.errors(), window.texts(), file=sys.stderr)
            raise


if __name__ == "__main__":
    main()
