"""Seeded random input. Criticals are fatal, and closing a window checks its log."""
import os
import random

import pytest
from bench import copy

STEPS = int(os.environ.get("WAKELINE_RANDOM_STEPS", 60))
SEED = int(os.environ.get("WAKELINE_RANDOM_SEED", 1))
KEYS = ("w s a d 0 9 z 1 2 x t g b m M r G C j j k J K i c e u n p period comma bracketleft "
        "bracketright braceleft braceright Delete Escape Return Tab Up Down Left Right Home F3 F9 "
        "ctrl+F9 alt+Left alt+Right alt+Up alt+Down ctrl+0 ctrl+t ctrl+f ctrl+shift+r ctrl+shift+k "
        "shift+F10").split()
# These lead out of the program, or out of the window: to files, the recorder, or a slide show.
AVOIDED = ("Open", "Record", "Export", "Save", "Cut", "Compare", "Add a Trace", "Apply", "Present",
           "Copy")


def act(window, chance):
    widgets = [w for w in window.widgets() if w["box"][2] > 0]
    if sum(w["depth"] == 0 for w in widgets) > 1:
        if any(w["type"] == "AdwMessageDialog" for w in widgets):
            window.type(chance.choice(["+1 ms", "-3", "9.9", "<&>"]))
            window.key("Return")
        window.key("Escape")
        return
    timeline = next((w for w in widgets if w["type"] == "WlTimeline"), None)
    menus = [i for i, w in enumerate(widgets) if w["type"] == "GtkPopoverMenu"]
    header = next(w for w in widgets if w["type"] == "AdwHeaderBar")["box"]
    labels = [w for w in widgets[menus[-1] if menus else 0:]
              if w.get("text") and w["box"][1] > header[1] + header[3]
              and not any(word in w["text"] for word in AVOIDED)]

    def point(box):
        return box[0] + box[2] * chance.random() ** 2, box[1] + box[3] * chance.random()

    kind = chance.random()
    if (menus or kind < 0.15) and labels:
        window.click_at(*point(chance.choice(labels[:20] if menus else labels)["box"]))
    elif kind < 0.6 or not timeline:
        keys = chance.choices(KEYS, k=3)
        window.key(*(k for k in keys if k != "Return" or (timeline and timeline["focused"]
                                                          and "Tab" not in keys)), "shift")
    elif kind < 0.8:
        window.click_at(*point(timeline["box"]), button=chance.choice([1, 1, 3, 8]),
                        count=chance.choice([1, 2]))
    elif kind < 0.92:
        window.drag(point(timeline["box"]), point(timeline["box"]), chance.choice([None, "shift"]))
    else:
        window.move(*point(timeline["box"]))
        window.wheel(chance.choice([-5, 5]), chance.choice([None, "ctrl", "shift"]))


@pytest.mark.parametrize("with_files", [False, True], ids=["empty", "open"])
def test_random_actions_do_no_harm(launch, tmp_path, with_files):
    files = [copy("rt-inversion.dat", tmp_path), "-a", copy("rt-dropped.dat", tmp_path)]
    window = launch(*(files if with_files else []))
    window.find(type="WlTimeline" if with_files else "WlWelcome")
    chance, views = random.Random(SEED), set()
    if not with_files:
        window.key(*(key for key in KEYS if key not in ("Return", "Tab")))
    for _ in range(STEPS if with_files else STEPS // 4):
        act(window, chance)
        views |= {tuple(w["view"]) for w in window.widgets() if "view" in w}
    assert window.process.poll() is None, window.errors()
    assert len(views) > 3 or not with_files, "the input did not reach the timeline"
