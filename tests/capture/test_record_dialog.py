"""The Record dialog, as far as its command line and presets. Recording is in guest/window.py."""
import json
import shlex
import shutil
import subprocess

import pytest
from desktop import middle, until
from recordings import RECORDER
from support import BUILD, trace
from test_record_arguments import VERSION_1, settings
from window.dialogs import type_path

# So that not even a stray key can trace the machine that the tests run on.
GUARD = """#!/bin/sh
echo "$*" >>"$0.log"
case "$*" in
  "check --translate --json --presets" | "record --translate --json --force --save-preset "*) exec {} "$@" ;;
  *--catch*) cat "$0.first"; read -r _; exec cat "$0.last" ;;
esac
exit 1
"""


@pytest.fixture
def dialog(launch, tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    shutil.copy(BUILD / "window-probe", programs)
    for sign_of_build_tree in ("meson-info", "data"):
        (programs / sign_of_build_tree).symlink_to(BUILD / sign_of_build_tree)
    (programs / "wakeline-record").write_text(GUARD.format(shlex.quote(str(RECORDER))))
    (programs / "wakeline-record").chmod(0o755)
    (tmp_path / "trace.dat").touch()
    window = launch(program=programs / "window-probe")
    window.click(text="Record…")
    window.read("why a thread ran late")
    return window


def scroll(dialog, notches):
    dialog.move(*middle(dialog.find(type="AdwPreferencesPage")["box"]))
    dialog.wheel(notches)


def fill(dialog, field, text):
    dialog.click(id=field)
    dialog.key("ctrl+a", "BackSpace")
    dialog.type(text)
    dialog.find(id=field, value=text)


def pick(dialog, menu, text):
    dialog.click(id=menu)
    dialog.click(text=text)
    until(lambda: not [w for w in dialog.widgets() if "Popover" in w["type"]], "the menu to close")


def words(dialog):
    line = shlex.split(dialog.find(id="command_line")["text"])
    assert line[:3] == ["wakeline", "record", "--pkexec"]
    return line[3:]


def save_as(dialog, name):
    dialog.click(type="GtkEntry")
    dialog.key("ctrl+a")
    dialog.type(name)
    dialog.find(type="GtkEntry", value=name)
    dialog.click(text="Save")


def test_opening_lists_only_presets_and_suggests_a_free_name(dialog, tmp_path):
    assert words(dialog) == ["--preset", "latency", "-o", str(tmp_path / "trace-2.dat")]
    dialog.click(id="events_row")
    dialog.find(id="list_button")
    dialog.key("Escape")
    fill(dialog, "duration", "3")
    dialog.key("Escape")
    until(lambda: not dialog.find_all(type="WlRecordDialog"), "the dialog to close")
    dialog.click(id="record_button")
    dialog.find(id="duration", value="3")
    assert set((tmp_path / "bin/wakeline-record.log").read_text().splitlines()) == {
        "check --translate --json --presets"}


def test_spaces_and_quotes_survive_in_the_copied_command_line(dialog, tmp_path):
    fill(dialog, "output", "~/it's a \"b\".dat")
    dialog.click(id="launch_button")
    fill(dialog, "command", "./run \"it's\" 'a  b' ''")
    start = ["--preset", "latency", "-o", f"{tmp_path}/it's a \"b\".dat", "--"]
    assert words(dialog) == [*start, "./run", "it's", "a  b", ""]
    fill(dialog, "command", "ls $HOME | wc")
    assert words(dialog) == [*start, "sh", "-c", "ls $HOME | wc"]
    line = dialog.find(id="command_line")["text"]
    dialog.click(id="copy_button")
    dialog.click(id="duration")
    dialog.key("ctrl+v")
    dialog.find(id="duration", value=line)


def test_a_wrong_field_is_explained_and_blocks_start(dialog):
    dialog.click(id="launch_button")
    pick(dialog, "mode", "Stop at the First")
    fields = [("duration", "soon", "1", "number of seconds"), ("threshold", "500", "1 ms", "have a unit"),
              ("command", "echo 'a", "echo a", "quote that is not closed")]
    for field, wrong, right, problem in fields:
        fill(dialog, field, wrong)
        assert problem in dialog.find(id="command_line")["text"]
        dialog.find(id="start_button", sensitive=False)
        fill(dialog, field, right)
    dialog.find(id="start_button", sensitive=True)


def test_a_running_program_is_picked_from_a_list(dialog):
    with subprocess.Popen(["zq-server"], executable="cat", stdin=subprocess.PIPE) as server:
        dialog.click(id="running_button")
        dialog.read("Choose a running program")
        dialog.click(id="process")
        dialog.click(type="GtkSearchEntry")
        dialog.type("zq-s")
        dialog.click(text=f"zq-server ({server.pid})")
        dialog.read(f"--attach {server.pid}")


def test_catches_are_listed_as_they_come_and_explained(dialog, tmp_path):
    """The stand-in for the recorder plays its messages."""
    folder = tmp_path / "catches"
    pick(dialog, "mode", "Catch Every One")
    fill(dialog, "threshold", "1,5 ms")
    pick(dialog, "kind", "Cycle")
    dialog.read("Type the task")
    fill(dialog, "task", "victim")
    fill(dialog, "on_catch", "gzip -k")
    assert words(dialog)[2:] == ["--stop-over", "1500us", "--kind", "cycle", "--task", "victim",
                                 "--catch", "10", "--on-catch", "gzip -k", "-o", str(folder)]

    def play(part, *messages):
        (tmp_path / f"bin/wakeline-record.{part}").write_text("".join(f"{json.dumps(m)}\n" for m in messages))

    def caught(name, what, replaces=None):
        return {"type": "caught", "file": str(folder / name), "what": what, "replaces": replaces}
    folder.mkdir()
    shutil.copy(trace("catch.dat"), folder / "3.dat")
    play("first", {"type": "started"}, caught("1.dat", "mild"), caught("2.dat", "<b>unread"),
         caught("3.dat", "late", str(folder / "1.dat")), {"type": "progress", "spikes": 17, "latency": []})
    play("last", {"type": "saved", "file": str(folder), "catches": 2})
    dialog.click(id="start_button")
    assert "victim" in dialog.read("behind hog")
    dialog.find(id="size", text="17")
    assert "<b>unread" in dialog.texts() and "mild" not in dialog.texts()
    dialog.click(id="stop_button")
    until(lambda: not dialog.find_all(type="WlRecordDialog"), "the dialog to close")


def test_user_stacks_have_a_switch_and_a_rate(dialog, tmp_path):
    dialog.read("disturb")
    assert not dialog.find_all(id="sample_rate")
    dialog.click(id="user_stacks")
    dialog.read("--preset latency --user-stacks -o")
    fill(dialog, "sample_rate", "20001")
    dialog.read("from 1 to 20000")
    dialog.find(id="start_button", sensitive=False)
    fill(dialog, "sample_rate", "997")
    assert words(dialog)[2:-2] == ["--user-stacks", "--sample-rate", "997"]
    dialog.click(id="user_stacks")
    dialog.read("--preset latency -o")

    dialog.click(id="user_stacks")
    pick(dialog, "preset_button", "Save as Preset…")
    save_as(dialog, "lines")
    dialog.read("--preset lines -o")
    saved = settings(tmp_path / ".config/wakeline/presets/lines.preset")
    assert (saved["user-stacks"], saved["sample-rate"]) == ("true", "997")


def test_settings_become_a_preset(dialog, tmp_path):
    pick(dialog, "preset", "Scheduler")
    fill(dialog, "duration", "2,5")
    pick(dialog, "mode", "Stop at the First")
    fill(dialog, "threshold", "0.5 ms")
    fill(dialog, "task", "audio <b>")
    scroll(dialog, -30)
    pick(dialog, "tracer", "function")
    fill(dialog, "functions", "vfs_* ksys_read")
    pick(dialog, "add_probe", "Kernel Function Return")
    dialog.type("vfs_read $retval")
    dialog.read("$retval' ")
    assert words(dialog)[:-2] == [
        "--preset", "scheduler", "-p", "function", "-l", "vfs_*", "-l", "ksys_read", "--kretprobe",
        "vfs_read $retval", "-d", "2.5", "--stop-over", "500us", "--task", "audio <b>"]

    pick(dialog, "preset_button", "Save as Preset…")
    save_as(dialog, "late & slow")
    assert "task=audio <b>" in dialog.read("tracer=function")
    assert words(dialog)[:-2] == ["--preset", "late & slow"]
    saved = (tmp_path / ".config/wakeline/presets/late & slow.preset").read_text()
    assert "kretprobe=vfs_read $retval;" in saved and "sched:sched_switch" in saved


def test_import_and_export(dialog, tmp_path):
    folder = tmp_path / "from a friend"
    folder.mkdir()

    def import_as(name, text):
        (folder / "latency.preset").write_text(text)
        pick(dialog, "preset_button", "Import Settings…")
        type_path(dialog, folder / "latency.preset")
        dialog.read("A built-in preset has this name")
        dialog.find(text="Save", sensitive=False)
        save_as(dialog, name)

    import_as("newer", "[Wakeline Preset]\nversion=2\n")
    dialog.read("needs a newer Wakeline")
    dialog.click(text="Close")
    import_as("theirs", VERSION_1.read_text())
    dialog.read("--preset theirs ")

    pick(dialog, "preset_button", "Export Settings…")
    type_path(dialog, folder / "copy.preset", saving=True)
    until((folder / "copy.preset").exists, "the export")
    expected = settings(VERSION_1)
    del expected["description"]
    assert settings(folder / "copy.preset") == expected


def test_the_window_closes_with_the_dialog_still_alive(dialog):
    pick(dialog, "add_probe", "USDT Probe")
    dialog.click(id="cancel_button")
    until(lambda: not dialog.find_all(type="WlRecordDialog"), "the dialog to close")
    dialog.click(text="Wakeline")
    dialog.key("ctrl+q")
    until(lambda: dialog.process.poll() is not None, "the window to close")
    assert dialog.process.returncode == 0, dialog.errors()
