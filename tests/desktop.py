"""Drives the real window on a private X server: xdotool acts, and window-probe reports."""
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from PIL import Image
from support import BUILD, ROOT

PATIENCE = int(os.environ.get("WAKELINE_PATIENCE", 60))


def until(condition, what="the condition"):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return value


def middle(box):
    return box[0] + box[2] / 2, box[1] + box[3] / 2


class Screen:
    def __init__(self, size="1600x1000"):
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp",
             "-noreset"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.env = {**os.environ, "DISPLAY": ":" + self.server.stdout.readline().strip(),
                    "GDK_BACKEND": "x11", "GSK_RENDERER": "cairo", "GTK_A11Y": "none",
                    "GDK_DEBUG": "gl-disable", "GDK_DISABLE": "gl", "GIO_USE_VFS": "local",
                    "DBUS_SESSION_BUS_ADDRESS": "disabled:", "GSETTINGS_BACKEND": "keyfile"}
        self.scratch = tempfile.TemporaryDirectory()
        ready = Path(self.scratch.name) / "ready"
        self.manager = subprocess.Popen(
            ["openbox", "--config-file", ROOT / "tests/window/openbox.xml", "--startup", f"touch {ready}"],
            env={**self.env, "HOME": self.scratch.name},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        until(ready.exists, "the window manager")

    def close(self):
        for process in (self.manager, self.server):
            process.terminate()
            process.wait()
        self.scratch.cleanup()

    def xdotool(self, *words):
        return subprocess.run(["xdotool", *map(str, words)], env=self.env, check=True,
                              capture_output=True, text=True, timeout=PATIENCE).stdout

    def picture(self):
        path = Path(self.scratch.name) / "screen.ppm"
        subprocess.run(["import", "-depth", "8", "-window", "root", path], env=self.env, check=True)
        return Image.open(path).convert("RGB")


class Window:
    def __init__(self, screen, home, *args, env=None, program="window-probe", double_click_ms=400):
        self.screen = screen
        self.scale = int((env or {}).get("GDK_SCALE", 1))
        settings = Path(home) / ".config/gtk-4.0/settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        if not settings.exists():
            settings.write_text("[Settings]\ngtk-enable-animations=0\ngtk-cursor-blink=0\n"
                                f"gtk-font-name=Cantarell 11\ngtk-double-click-time={double_click_ms}\n")
        own = {k: v for k, v in screen.env.items() if not k.startswith("XDG_")}
        # GTK leaks in its clipboard and file chooser. window/test_leaks.py turns the check back on.
        own.update({"HOME": str(home), "ASAN_OPTIONS": own["ASAN_OPTIONS"] + ":detect_leaks=0", **(env or {})})
        self.log = tempfile.TemporaryFile("w+")
        screen.xdotool("mousemove", 0, 0)
        self.process = subprocess.Popen([BUILD / program, *map(str, args)], env=own, cwd=home,
                                        text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=self.log)

    def errors(self):
        self.log.seek(0)
        return self.log.read()

    def close(self):
        status = self.process.poll()
        self.process.kill()
        self.process.wait()
        errors = self.errors()
        assert status in (None, 0), errors
        assert not any(word in errors for word in ("CRITICAL", "Gtk-WARNING", "Sanitizer")), errors

    def widgets(self):
        assert self.process.poll() is None, self.errors()
        self.process.stdin.write("\n")
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        assert line, self.errors()
        return json.loads(line)

    def find_all(self, **wanted):
        return [w for w in self.widgets()
                if w["box"][2] > 0 and all(w.get(key) == value for key, value in wanted.items())]

    def find(self, **wanted):
        """The last widget with these properties, once it is there and has stopped moving."""
        def settled():
            first, second = self.find_all(**wanted), self.find_all(**wanted)
            return first and second and first[-1]["box"] == second[-1]["box"] and second[-1]
        return until(settled, wanted)

    def texts(self):
        return [w["text"] for w in self.widgets() if w.get("text")]

    def read(self, part):
        """The first label that holds `part`, once there is one."""
        return until(lambda: next((t for t in self.texts() if part in t), None), repr(part))

    def timeline(self, condition=lambda timeline: True):
        return until(lambda: condition(t := self.find(type="WlTimeline")) and t, "the timeline")

    def place(self, time_ns, row=None, part=None, height=0.6):
        """Where a time lies on screen: in the row with these properties, or in a named part."""
        timeline = self.timeline()
        box = timeline[part] if part else next(
            r["box"] for r in timeline["rows"] if all(r.get(k) == v for k, v in row.items()))
        start, end = timeline["view"]
        return (timeline["box"][0] + box[0] + box[2] * (time_ns - start) / (end - start),
                timeline["box"][1] + box[1] + box[3] * height)

    def move(self, x, y):
        x, y = round(x * self.scale), round(y * self.scale)
        # GTK misses a click after a single jump away from a popover that has closed.
        # It merges the moves of one frame, so each of the two must be seen by itself.
        for near in (x + 1, x):
            self.screen.xdotool("mousemove", near, y)
            self.widgets()

    def click_at(self, x, y, button=1, count=1):
        self.move(x, y)
        self.screen.xdotool("click", "--repeat", count, "--delay", 30, button)

    def click(self, **wanted):
        target = self.find(**wanted)
        # A new dialog is laid out before the window manager has placed it.
        if (modal := [w for w in self.widgets() if w["depth"] == 0 and w["modal"]]) and not any(w["active"] for w in modal):
            self.await_keyboard()
            target = self.find(**wanted)
        self.click_at(*middle(target["box"]))

    def choose(self, drop_down, text):
        self.click(id=drop_down)
        self.find(type="GtkPopover")
        self.click(text=text)
        until(lambda: not self.find_all(type="GtkPopover"), "the drop-down to close")

    def drag(self, start, end, hold=None):
        self.move(*start)
        self.screen.xdotool(*(["keydown", hold] if hold else []), "mousedown", 1)
        for share in (0.1, 0.5, 1):
            self.move(*(a + (b - a) * share for a, b in zip(start, end)))
        self.screen.xdotool("mouseup", 1, *(["keyup", hold] if hold else []))

    def wheel(self, notches, hold=None):
        """Positive is up."""
        self.screen.xdotool(*(["keydown", hold] if hold else []), "click", "--repeat", abs(notches),
                            "--delay", 10, 4 if notches > 0 else 5,
                            *(["keyup", hold] if hold else []))

    def await_keyboard(self):
        """The window manager hands the keyboard over some time after a window comes or goes."""
        def has_keyboard():
            windows = [w for w in self.widgets() if w["depth"] == 0]
            return any(w["active"] for w in [w for w in windows if w["modal"]] or windows)
        until(has_keyboard, "the keyboard")

    def activate(self):
        self.screen.xdotool("search", "--all", "--onlyvisible", "--pid", self.process.pid,
                            "--name", "Wakeline", "windowactivate", "--sync")

    def key(self, *keys):
        self.await_keyboard()
        self.screen.xdotool("key", *keys)

    def type(self, text):
        self.await_keyboard()
        self.screen.xdotool("type", "--", text)

    def picture(self, box=None):
        self.widgets()
        image = self.screen.picture()
        x, y, width, height = (round(n * self.scale) for n in box or self.widgets()[0]["box"])
        return image.crop((x, y, x + width, y + height))
