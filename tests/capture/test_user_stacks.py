"""From a glitch to its line of code. The cases are in guest/stacks.sh, the program in mixer/."""
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from recordings import Guest, trace_cmd
from support import BUILD, report, wakeline

pytestmark = [pytest.mark.guest, pytest.mark.xdist_group("stacks"), pytest.mark.timeout(900)]

SOURCES = Path(__file__).parent / "mixer"
PROGRAMS = ["mixer", "journal.so"]


def build(folder, *flags):
    (folder / "stripped").mkdir(parents=True)
    common = ["-O2", "-g", "-fomit-frame-pointer", "-fPIC", *flags, "-o"]
    subprocess.run(["g++", "-pie", *common, folder / "mixer", SOURCES / "mixer.cpp"], check=True)
    subprocess.run(["gcc", "-shared", *common, folder / "journal.so", SOURCES / "journal.c"], check=True)
    for name in PROGRAMS:
        subprocess.run(["strip", "-o", folder / "stripped" / name, folder / name], check=True)


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    """The programs ran from the guest's /tmp, so no path in a trace leads to them any more."""
    folder = tmp_path_factory.mktemp("stacks")
    build(folder / "programs")
    return Guest(folder, "stock", 2, cases="stacks")


def line_of(mark):
    (found,) = [(source.name, number) for source in SOURCES.iterdir()
                for number, line in enumerate(source.read_text().splitlines(), 1) if mark in line]
    return found


def place(frame):
    return frame["file"] and Path(frame["file"]).name, frame["line"]


def stack(explanation, role):
    (found,) = [stack for stack in explanation["stacks"] if stack["role"] == role]
    return found


def explain(path, reason, *options, **keywords):
    listed = wakeline("incidents", path, "--task", "audio", "--json", *options, **keywords).stdout
    return next(entry for entry in json.loads(listed)["incidents"] if entry["reason"] == reason)


def check_lock(why):
    assert why["culprit"]["name"] == "saver"
    victim, culprit = stack(why, "victim"), stack(why, "culprit")
    assert (victim["site"]["function"], place(victim["site"])) == (
        "studio::Mixer<float>::gain", line_of("THE LOCK"))
    assert (culprit["site"]["module"], place(culprit["site"])) == ("journal.so", line_of("THE READ"))
    assert [place(frame) for frame in culprit["frames"] if frame["file"] and "/mixer/" in frame["file"]][
        :3] == [line_of("THE READ"), line_of("THE STORE"), line_of("THE CALL")]
    for mark in "THE LOCK", "THE READ":
        assert "({}:{})".format(*line_of(mark)) in why["summary"]


def test_the_three_glitches_lead(guest):
    incidents = report("incidents", guest("mixer").dat)["incidents"][:3]
    assert {(entry["task"]["name"], entry["reason"]) for entry in incidents} == {
        ("audio", "user-lock"), ("audio", "minor-faults"), ("audio", "priority-inversion")}


def test_a_lock_and_the_read_under_it(guest):
    why = explain(guest("mixer").dat, "user-lock")
    check_lock(why)
    assert stack(why, "victim")["frames"][0]["module"] == "kernel"
    assert stack(why, "waker")["site"]["function"] == "studio::Mixer<float>::save"


def test_the_loop_that_faults(guest):
    why = explain(guest("mixer").dat, "minor-faults")
    assert place(stack(why, "victim")["site"]) == line_of("THE FAULTS")
    assert "Its usual cycles do not run that" in why["summary"]


def test_a_spin_on_a_lock_whose_holder_was_preempted(guest):
    why = explain(guest("mixer").dat, "priority-inversion")
    assert (why["culprit"]["name"], why["inferred"]) == ("scanner", True)
    assert place(stack(why, "victim")["site"]) == line_of("THE SPIN")
    assert place(stack(why, "culprit")["site"]) == line_of("THE SCAN")


def owners_of_stacks(case):
    listed = trace_cmd("report", "-i", case.dat)
    assert "UNKNOWN EVENT" not in listed
    return set(re.findall(r"(?m)^user-stacks: +(\S+)-\d+ .* switch_frames:", listed))


def test_whose_stacks_are_taken(guest):
    assert owners_of_stacks(guest("mixer")) <= {
        "sh", "sleep", "mixer", "audio", "saver", "meters", "scanner", "wakeline-record"}
    assert {"sleep", "audio", "saver"} <= owners_of_stacks(guest("mixer"))
    assert owners_of_stacks(guest("chosen")) == {"sh", "sleep"}
    assert {"stacks.sh", "sleep"} <= owners_of_stacks(guest("flight"))


def test_the_kernel_is_left_as_it_was(guest):
    for case in map(guest, ["mixer", "stripped", "chosen", "flight"]):
        assert case.state("before") == case.state("after")


def test_the_rate_is_as_asked(guest):
    def periods(name):
        samples = report("events", guest(name).dat, "-F", "cpu_clock")["events"]
        return {sample["fields"]["period"] for sample in samples}

    assert (periods("mixer"), periods("stripped")) == ({10**9 // 499}, {10**9 // 99})


def test_cut_keeps_the_lines_of_its_range_only(guest, tmp_path):
    why = explain(guest("mixer").dat, "user-lock")
    start, end = why["start_ns"] / 1e9, (why["start_ns"] + why["duration_ns"]) / 1e9
    cut = tmp_path / "cut.dat"
    wakeline("cut", guest("mixer").dat, "--from", f"{start - 0.2:.6f}", "--to", f"{end + 0.05:.6f}",
             "-o", cut)
    check_lock(explain(cut, "user-lock"))
    assert "start_voice" in trace_cmd("report", "-i", guest("mixer").dat)
    assert "start_voice" not in trace_cmd("report", "-i", cut)


def check_only_offsets(why):
    site = stack(why, "victim")["site"]
    assert re.fullmatch(r"mixer\+0x[0-9a-f]+", site["function"]) and site["line"] is None
    assert any("mixer has no source lines" in note for note in why["notes"])
    return site["function"].partition("+")[2]


def test_a_stripped_program_gives_offsets_that_addr2line_takes(guest):
    offset = check_only_offsets(explain(guest("stripped").dat, "user-lock"))
    lines = subprocess.check_output(["addr2line", "-e", guest.folder / "programs/mixer", "-i", offset])
    assert "{}:{}".format(*line_of("THE LOCK")) in lines.decode()


def test_symbols_from_a_folder_only_of_the_same_build(guest, tmp_path):
    check_lock(explain(guest("stripped").dat, "user-lock", "--symbols", guest.folder / "programs"))
    build(tmp_path, "-Wl,--build-id=uuid")
    check_only_offsets(explain(guest("stripped").dat, "user-lock", "--symbols", tmp_path))


def file_debug_info(guest, name_of):
    for name in PROGRAMS:
        program = guest.folder / "programs" / name
        notes = subprocess.check_output(["readelf", "-n", program], text=True)
        path = name_of(re.search(r"Build ID: (\w+)", notes)[1])
        path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["objcopy", "--only-keep-debug", program, path], check=True)


def test_debug_files_by_build_id(guest, tmp_path):
    file_debug_info(guest, lambda id: tmp_path / f"usr/lib/debug/.build-id/{id[:2]}/{id[2:]}.debug")
    check_lock(explain(guest("stripped").dat, "user-lock", "--symbols", tmp_path))


def test_debuginfod_is_asked_only_when_turned_on(guest, tmp_path):
    file_debug_info(guest, lambda id: tmp_path / "server/buildid" / id / "debuginfo")
    env = {**os.environ, "DEBUGINFOD_URLS": f"file://{tmp_path}/server",
           "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache")}
    check_only_offsets(explain(guest("stripped").dat, "user-lock", env=env))
    assert not (tmp_path / "cache").exists()
    check_lock(explain(guest("stripped").dat, "user-lock", "--debuginfod", env=env))


def own_places(frames):
    return tuple((name, int(line)) for name, line in
                 re.findall(r"(mixer\.cpp|journal\.c)[:\t](\d+)", frames))


def test_frames_agree_with_perf_script(guest, tmp_path):
    guest("perf")
    data = guest.folder / "perf.data"
    shutil.copytree(guest.folder / "programs", tmp_path / "tmp/programs/stripped")
    (tmp_path / "usr").symlink_to("/usr")
    script = subprocess.run(["perf", "script", "-f", "-i", data, "--symfs", tmp_path, "--comms", "audio,saver",
                             "--inline", "-F", "comm,event,ip,srcline"], capture_output=True, text=True).stdout
    theirs = {own_places(sample) for sample in script.split("\n\n") if "sched_switch" in sample}
    ours = {own_places(event["text"]) for event in report(
        "events", guest("mixer").dat, "--task", "audio", "--task", "saver", "-F", "switch_frames")["events"]}
    sleeps = {frames for frames in theirs if frames[:1] in [(line_of("THE LOCK"),), (line_of("THE READ"),)]}
    assert len(sleeps) == 2 and sleeps <= ours
    check_lock(explain(data, "user-lock", "--symbols", guest.folder / "programs"))


def damage(path, seed, start=0):
    data, chance = bytearray(path.read_bytes()), random.Random(seed)
    for _ in range(chance.choice([5, 50, 2000])):
        data[chance.randrange(start, len(data))] = chance.choice([0, 0xff, chance.randrange(256)])
    return data


@pytest.mark.parametrize("seed", range(int(os.environ.get("WAKELINE_SEEDS", 6))))
def test_damaged_programs_and_stack_copies_crash_nothing(guest, tmp_path, seed):
    for name in PROGRAMS:
        (tmp_path / name).write_bytes(damage(guest.folder / "programs" / name, seed))
    explain(guest("stripped").dat, "user-lock", "--symbols", tmp_path)
    (tmp_path / "perf.data").write_bytes(damage(guest.folder / "perf.data", seed, 4096))
    for data in guest.folder, tmp_path:
        done = subprocess.run([BUILD / "wakeline", "incidents", data / "perf.data", "--symbols", tmp_path],
                              capture_output=True)
        assert done.returncode in (0, 1), done.stderr
