"""Keyboard, accessibility, preferences, small screens and changed files."""
import shutil

from bench import WORST, copy, double_click, leave, row, settle, titles
from desktop import until
from support import trace


def test_the_keyboard_does_it_all_and_is_told_what_it_did(launch, tmp_path):
    path = copy("rt-preempted.dat", tmp_path)
    window = settle(launch(path, env={"GTK_A11Y": "test"}))
    assert [w for w in window.find_all(type="GtkButton") if w["icon"] and not w.get("name")] == []
    window.key("j", "j")
    window.timeline(lambda t: t["name"] == "Timeline. Row CPU 0")
    window.key("1", "bracketright", "2")
    window.timeline(lambda t: t["name"].startswith("Timeline. Between the markers: 36.89 ms"))
    window.key("x")
    window.timeline(lambda t: t["selection"] == WORST)
    window.key("shift+F10")
    window.find(text="Pin Row")
    window.key("Escape")
    until(lambda: not window.find_all(text="Pin Row"))
    window.key("F9")
    until(lambda: not window.find_all(id="side"))

    shutil.copy(trace("rt-inversion.dat"), path)
    window.read("rt-preempted.dat has changed")
    window.click(text="Reload")
    window.read("8062 events")

    window.key("ctrl+question")
    window.find(type="GtkShortcutsWindow")
    window.read("Reload the trace")


def test_preferences_last_and_large_text_fits_a_small_screen(launch, tmp_path):
    store = tmp_path / ".config/glib-2.0/settings/keyfile"
    store.parent.mkdir(parents=True)
    store.write_text("[org/wakeline/Wakeline]\nwindow-size=(1280, 720)\n")
    (tmp_path / ".config/gtk-4.0").mkdir()
    (tmp_path / ".config/gtk-4.0/settings.ini").write_text(
        "[Settings]\ngtk-enable-animations=0\ngtk-font-name=Cantarell 14\n")
    window = settle(launch(trace("rt-preempted.dat")))
    assert window.find(type="WlWindow")["box"][2:] == [1280, 720]
    timeline = window.timeline(lambda t: "audio-engine (222)" in titles(t, in_view=True))
    assert "sensor-fusion" in " ".join(titles(timeline, in_view=True))
    double_click(window, window.place(10_090_000_000, {"task": "audio-engine"}))
    window.timeline(lambda t: t["marks"] == t["focus"])

    window.click(id="menu_button")
    window.click(text="Preferences")
    window.click(text="Style")
    window.click(text="Dark")
    until(lambda: "style='dark'" in store.read_text())
    window.key("Escape")
    leave(window)
    window = launch()
    x, y, _, height = window.find(type="WlWelcome")["box"]
    until(lambda: max(window.picture((x + 20, y + height - 20, 1, 1)).getpixel((0, 0))) < 80)
