"""What the recorder does before it touches a kernel. Every run here saves or lists presets, or
talks to a stand-in for ssh, so none can trace the machine that the tests run on."""
import configparser
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from recordings import RECORDER

VERSION_1 = Path(__file__).parent / "version-1.preset"
TRACE = "\x17\x08\x44tracing7"


@pytest.fixture
def recorder(tmp_path):
    def run(*args, status=0):
        assert {"--save-preset", "--presets", "--help", "--ssh-command"} & set(args)
        done = subprocess.run([RECORDER, *map(str, args)], capture_output=True, text=True,
                              cwd=tmp_path, env={**os.environ, "XDG_CONFIG_HOME": str(tmp_path)})
        assert done.returncode == status, done.stderr
        return done
    return run


def settings(path):
    parser = configparser.RawConfigParser(delimiters="=")
    parser.read(path)
    return dict(parser["Wakeline Preset"])


def test_help_warns_that_d_is_not_trace_cmds(recorder):
    text = recorder("record", "--help").stdout
    assert "wakeline record" in text and "Unlike in trace-cmd, -d is the duration" in text
    assert all(f"  -{letter}, --" in text for letter in "efplgnPFcbMCoT")


@pytest.mark.parametrize("args, message", [
    ("--bogus", "Unknown option"),
    ("-d soon", "--duration takes a time"),
    ("-d nan", "--duration takes a time"),
    ("-d -1", "--duration takes a time"),
    ("--stop-over 500", "with its unit"),
    ("-b 0", "positive whole number"),
    ("-f x==1", "applies to the -e before it"),
    ("--cpus 3-1", "--cpus takes a list"),
    ("-M xyz", "-M a mask"),
    ("-P me", "-P takes process ids"),
    ("--force --no-clobber", "do not go together"),
    ("-c", "-c needs -F or -P"),
    ("-g vfs_read", "need -p function_graph"),
    ("-p blk", "go together"),
    ("--set current_tracer=1", "--set takes"),
    ("--set osnoise/../tracing_on=1", "--set takes"),
    ("--extract -e sched", "takes no settings"),
    ("--extract --instance ../x", "not a path"),
    ("--catch 3", "needs --stop-over or --stop-marker"),
    ("--stop-over 1ms --kind late", "--kind takes"),
    ("--stop-over 1ms --kind cycle", "needs --task"),
    ("--stop-over 1ms --kind timer --span x", "do not go together"),
    ("--stop-over 1ms --on-catch true", "needs --catch"),
    ("--kprobe 'a\n-:b'", "one line"),
])
def test_wrong_usage(recorder, tmp_path, args, message):
    done = recorder("record", "--save-preset", "x.preset", *shlex.split(args), status=2)
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_version_1_preset_loads_and_saves_unchanged(recorder, tmp_path):
    recorder("record", "--preset", VERSION_1, "--save-preset", "copy.preset")
    expected = settings(VERSION_1)
    del expected["description"]
    assert settings(tmp_path / "copy.preset") == expected


def test_a_repeated_key_in_a_preset_counts_each_time(recorder, tmp_path):
    (tmp_path / "twice.preset").write_text("[Wakeline Preset]\nversion=1\nevent=irq\nevent=timer\n")
    recorder("record", "--preset", "twice.preset", "--save-preset", "copy.preset")
    assert "event=irq;timer;" in (tmp_path / "copy.preset").read_text()


@pytest.mark.parametrize("change", [
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", " \t\n"),
    lambda text: text.replace("\n", " \r\n"),
    lambda text: re.sub(r"(?<!\\);", " ; ", text),
])
def test_a_preset_reads_the_same_as_editors_and_people_write_it(recorder, tmp_path, change):
    (tmp_path / "typed.preset").write_bytes(change(VERSION_1.read_text()).encode())
    recorder("record", "--preset", "typed.preset", "--save-preset", "copy.preset")
    recorder("record", "--preset", VERSION_1, "--save-preset", "clean.preset")
    assert (tmp_path / "copy.preset").read_text() == (tmp_path / "clean.preset").read_text()


def test_a_preset_keeps_the_blanks_that_were_meant(recorder):
    recorder("record", "--stop-marker", " x ", "--stop-over", "1m", "--task", " a ; b ",
             "--save-preset", "mine")
    listed = json.loads(recorder("check", "--presets", "--json").stdout.splitlines()[-1])
    assert {"stop-marker= x ", "task= a ; b "} <= set(listed["settings"])


def test_a_preset_replaces_only_a_preset(recorder, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert "is no preset" in recorder("record", "--save-preset", "./notes", status=1).stderr
    assert (tmp_path / "notes").read_text() == "mine"
    recorder("record", "--force", "--save-preset", "./notes")
    recorder("record", "-d", "7", "--save-preset", "./notes")
    assert settings(tmp_path / "notes")["duration"] == "7" and len(list(tmp_path.iterdir())) == 1


def test_a_saved_preset_is_listed_and_the_command_line_overrides_it(recorder, tmp_path):
    recorder("record", "-e", "irq", "-b", "64", "-d", "3", "--save-preset", "mine")
    listed = [json.loads(line) for line in recorder("check", "--presets", "--json").stdout.splitlines()]
    events = {preset["name"]: preset["events"] for preset in listed}
    assert events["mine"] == ["irq"] and "sched:sched_waking" in events["latency"]
    recorder("record", "-b", "128", "--preset", "mine", "--save-preset", "./other")
    assert settings(tmp_path / "other") == {
        "version": "1", "event": "irq;", "buffer-size": "128", "duration": "3"}


@pytest.mark.parametrize("text, message", [
    ("[Wakeline Preset]\nversion=2\n", "needs a newer Wakeline"),
    ("[Other]\nversion=1\n", "no [Wakeline Preset] group"),
    ("[Wakeline Preset]\nversion=1\noutput=elsewhere.dat\n", "not a setting that presets hold"),
    ("[Wakeline Preset]\nversion=1\non-catch=true\n", "not a setting that presets hold"),
    ("[Wakeline Preset]\nversion=1\nbuffer-size=\x1b[2J\n", r'not "\x1b[2J"'),
    ("\0\1\2", "bad.preset"),
])
def test_a_bad_preset_is_named_with_its_fault(recorder, tmp_path, text, message):
    (tmp_path / "bad.preset").write_text(text)
    done = recorder("record", "--preset", "bad.preset", "--save-preset", "x.preset", status=1)
    assert "preset bad.preset: " in done.stderr and message in done.stderr


def test_errors_are_json_when_asked(recorder):
    done = recorder("record", "--supervised", "--preset", 'latancy', "--save-preset", "x", status=1)
    error = json.loads(done.stdout)
    assert error["type"] == "error" and "Did you mean latency?" in error["message"]


@pytest.fixture
def fake_ssh(tmp_path):
    def install(script):
        (tmp_path / "ssh").write_text("#!/bin/sh\n" + script)
        (tmp_path / "ssh").chmod(0o755)
        return "record", "--ssh-command", "./ssh", "--ssh", "board", "-o", "out.dat"
    return install


def test_the_remote_shell_gets_every_word_as_it_was(recorder, fake_ssh, tmp_path):
    words = ["it's", "$HOME `x`", 'a "b"', ""]
    recorder(*fake_ssh('printf %s "$4"'), "-e", "a b", "--", *words)
    assert shlex.split((tmp_path / "out.dat").read_text()) == [
        "wakeline-record", "record", "--watch-stdin", "--preset=none", "--event=a b", "--output=-",
        "--", *words]


def test_no_clobber_spares_a_file_that_is_there_or_appears_meanwhile(recorder, fake_ssh, tmp_path):
    args = *fake_ssh("printf new; printf old >out.dat"), "--no-clobber"
    late = recorder(*args, status=1).stderr
    (partial,) = tmp_path.glob("out.dat.part-*")
    assert partial.name in late and partial.read_text() == "new"
    assert "cannot write out.dat: File exists" in recorder(*args, status=1).stderr
    assert (tmp_path / "out.dat").read_text() == "old"


def test_earlier_traces_are_kept_under_free_names(recorder, fake_ssh, tmp_path):
    (tmp_path / "out.dat").touch()  # As from mktemp: nothing to keep.
    for run in range(3):
        done = recorder(*fake_ssh(f"printf '{TRACE}{run}'"), "--json")
    assert json.loads(done.stdout)["earlier"] == "out-2.dat"
    assert "The earlier trace is now out-2.dat" in done.stdout
    recorder(*fake_ssh(f"printf '{TRACE}3'"), "--force")
    assert {path.name: path.read_text()[-1] for path in tmp_path.glob("out*")} == {
        "out-1.dat": "0", "out-2.dat": "1", "out.dat": "3"}


def test_a_file_that_is_no_trace_is_refused_before_or_after(recorder, fake_ssh, tmp_path):
    args = fake_ssh("printf new; printf notes >out.dat")
    assert "is no trace.dat" in recorder(*args, status=1).stderr
    assert "is no trace.dat" in recorder(*args, status=1).stderr
    (partial,) = tmp_path.glob("out.dat.part-*")  # The second did not start.
    assert ((tmp_path / "out.dat").read_text(), partial.read_text()) == ("notes", "new")
    recorder(*args, "--force")
    assert (tmp_path / "out.dat").read_text() == "new"


def test_a_failed_transfer_keeps_the_old_file(recorder, fake_ssh, tmp_path):
    (tmp_path / "out.dat").write_text(TRACE)
    done = recorder(*fake_ssh(r"printf half; printf '\033[2J' >&2; exit 255"), status=1)
    (partial,) = tmp_path.glob("out.dat.part-*")
    assert ((tmp_path / "out.dat").read_text(), partial.read_text()) == (TRACE, "half")
    assert partial.name in done.stderr and "\x1b" not in done.stderr


@pytest.mark.parametrize("status", [126, 127])
def test_an_arm64_machine_without_a_recorder_is_told_what_to_copy(recorder, fake_ssh, status):
    script = f'[ "$4" = "uname -m" ] && echo aarch64 || exit {status}'
    said = recorder(*fake_ssh(script), status=1).stderr
    assert "board (aarch64)" in said and "--remote-recorder ./wakeline-record" in said
    assert "    tools/build-arm64 wakeline-record\n    scp wakeline-record board:\n" in said


def sends(*durations):
    """A remote recorder's stream. Each trace is its duration, as text."""
    return "".join(rf"printf 'wakeline-catch-1 {len(str(ns))} 0 1 5 {ns} 7 a%%1B\n{ns}';"
                   for ns in durations)


def catching(fake_ssh, script, keep=2):
    return *fake_ssh(script), "-o", "out", "--catch", keep, "--stop-over", "1ns", "--json"


def test_remote_catches_are_ranked_here_and_an_earlier_runs_stay(recorder, fake_ssh, tmp_path):
    done = recorder(*catching(fake_ssh, sends(30, 10, 20, 20, 5)))
    messages = [json.loads(line) for line in done.stdout.splitlines()]
    assert [m.get("duration_ns") for m in messages] == [30, 10, 20, None]
    assert messages[2]["replaces"] == messages[1]["file"] and messages[3]["catches"] == 2
    recorder(*catching(fake_ssh, sends(1, 2, 3), keep=1))
    assert sorted(path.read_text() for path in (tmp_path / "out").iterdir()) == ["20", "3", "30"]


def test_a_catch_that_was_changed_is_not_removed(recorder, fake_ssh, tmp_path):
    script = sends(1) + "until grep -qs mine out/catch*; do sleep 0.01; done;" + sends(2)
    recorder(*catching(fake_ssh, script, keep=1), "--on-catch", """sh -c 'echo mine >>"$0"'""")
    assert sorted(path.read_text() for path in (tmp_path / "out").iterdir()) == ["1mine\n", "2mine\n"]


def test_a_catch_outlives_the_command_that_runs_for_it(recorder, fake_ssh, tmp_path):
    hook = """sh -c 'until [ -e sent ]; do sleep 0.01; done; cat "$0" >>seen; exit 3'"""
    script = sends(1, 2, 3) + "until grep -qsx 3 out/catch*; do sleep 0.01; done; touch sent"
    script = script.replace(sends(2), "until ls out/catch* >&2; do sleep 0.01; done;" + sends(2))
    done = recorder(*catching(fake_ssh, script, keep=1), "--on-catch", hook)
    assert (tmp_path / "seen").read_text() == "13" and done.stdout.count("code 3") == 2
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["3"]


@pytest.mark.parametrize("tail, message", [
    ("printf 'wakeline-catch-1 9 0 1 5 2 7 a\\nhalf'", "in the middle of a catch"),
    ("echo Welcome", "no catch"),
    ("head -c 300 /dev/zero", "no catch"),
    ("echo wakeline-catch-1 -1 0 1 5 2 7 a", "no catch"),
])
def test_a_damaged_stream_keeps_the_whole_catches(recorder, fake_ssh, tmp_path, tail, message):
    assert message in recorder(*catching(fake_ssh, sends(8) + tail), status=1).stdout
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["8"]


def test_a_catch_that_does_not_fit_costs_no_other(fake_ssh, tmp_path):
    script = "echo wakeline-catch-1 90000 0 1 5 9 7 a; head -c 90000 /dev/zero;" + sends(4)
    done = subprocess.run(["prlimit", "--fsize=1000", RECORDER, *map(str, catching(fake_ssh, script))],
                          capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 1 and "1 catch could not be saved" in done.stdout
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["4"]


def test_catching_nothing_leaves_nothing_and_mistakes_show_at_once(recorder, fake_ssh, tmp_path):
    args = catching(fake_ssh, "touch ran")
    assert "no such program" in recorder(*args, "--on-catch", "no-such-program", status=1).stdout
    assert "as the folder" in recorder(*args, "-o", "ssh", status=1).stdout
    assert not (tmp_path / "ran").exists()
    assert json.loads(recorder(*args).stdout)["catches"] == 0
    assert not (tmp_path / "out").exists()
