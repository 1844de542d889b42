"""Opening a part of a large file."""
from bench import answer, choose_file, leave
from scale.conftest import huge_trace, long_traces  # noqa: F401

PART = [65_000_000_000, 65_100_000_000]


def test_a_part_is_framed_reloaded_and_kept_in_a_session(launch, huge_trace, tmp_path):
    arguments = huge_trace, "--from", 65, "--to", 65.1
    window = launch(*arguments)
    notice = window.read("Only the part from 64.0")
    assert window.timeline(lambda t: "focus" in t)["view"] == PART
    window.key("b")
    answer(window, "In the part")
    window.key("ctrl+shift+r")
    window.timeline(lambda t: "focus" in t and t["focused"])
    choose_file(window, "ctrl+s", tmp_path / "part.wakeline", saving=True)
    window.read("Session saved")
    leave(window)

    window = launch(tmp_path / "part.wakeline")
    window.find(text=notice)
    timeline = window.timeline()
    assert (timeline["view"], timeline["notes"][0]["text"]) == (PART, "In the part")
    window.click(id="menu_button")
    window.click(text="File")
    window.click(text="Open Another Part…")
    answer(window, "70.0 to 70,5")
    window.read("Only the part from 69.0")
