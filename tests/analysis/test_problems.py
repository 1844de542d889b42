"""Incidents folded into problems, pooled, and compared."""
import json
import random
import shutil
import subprocess
from collections import Counter

import pytest
from readers.datfile import Dat
from support import ROOT, SHARED, report, trace, wakeline

US, MS = 10**3, 10**6
IDLE, AUDIO = (0, "swapper"), (7, "audio", 49)


def scene(path, delays, *, cycles=400, work=MS, victim=AUDIO):
    """The victim is due every 10 ms. `delays` has, by cycle, who holds its CPU then and for how long."""
    dat, free = Dat(), 0
    for n in range(1, cycles):
        time, before = n * 10 * MS, IDLE
        if time < free:
            continue
        name, length = delays.get(n, (None, 20 * US))
        if name:
            before = (100 + sum(name.encode()), name, 9)
            dat.switch(time - 100 * US, 0, IDLE, before)
        dat.waking(time, 0, *victim, flags=8)
        dat.switch(time + length, 0, before, victim)
        dat.switch(free := time + length + work, 0, victim, IDLE)
    dat.write(path)
    return path


def changes(before, after, *options):
    found = report("compare", before, after, *options)["problems"]
    return {(p["task"], p["culprit"] or p["reason"]): p["change"] for p in found if p["change"] != "same"}


def test_a_thousand_incidents_are_a_few_problems():
    path = trace("rt-cyclictest-hackbench.dat")
    incidents = report("incidents", path, "--limit", 250000)["incidents"]
    problems = report("problems", path)["problems"]
    assert len(incidents) > 900 and len(problems) <= 25
    counts, totals = Counter(), Counter()
    for found in incidents:
        key = found["task"]["name"], found["reason"], (found["culprit"] or {}).get("name")
        counts[key] += 1
        totals[key] += found["duration_ns"]
    for problem in problems:
        key = problem["task"], problem["reason"], problem["culprit"]
        counts[key] -= problem["count"]
        totals[key] -= problem["total_ns"]
        lengths = [instance["duration_ns"] for instance in problem["instances"]]
        assert lengths == sorted(lengths, reverse=True) and len(lengths) == problem["count"]
        assert problem["worst"]["duration_ns"] == problem["max_ns"] == lengths[0]
        assert (problem["worst"]["file"], problem["worst"]["remedy"]) == (str(path), problem["remedy"])
    assert not any(counts.values()) and not any(totals.values())
    assert incidents[0]["start_ns"] in [instance["start_ns"] for instance in problems[0]["instances"]]


def test_no_incident_is_left_out_of_a_long_list(tmp_path):
    late = {n: ("hog", 3 * MS + n) for n in range(3, 15000, 3)}
    path = scene(tmp_path / "t.dat", late, cycles=15000)
    found = report("problems", path)
    assert [(p["culprit"], p["count"], p["every_ns"]) for p in found["problems"]] == [("hog", len(late), 30 * MS)]
    assert not found["more"]
    assert wakeline("problems", path, "--json", env={"WAKELINE_THREADS": "1"}).stdout == \
        wakeline("problems", path, "--json", env={"WAKELINE_THREADS": "5"}).stdout


@pytest.mark.parametrize("cycles, told", [
    ([50], "once"), ([50, 120], "700 ms apart"), (range(20, 400, 61), "every 610 ms"),
    ([20, 81, 142, 264, 325, 386], "every 610 ms"), ([11, 14, 35, 79], "only in the first 790 ms"),
    ([n + k for n in range(20, 400, 80) for k in (0, 2, 5)], "in bursts, every 800 ms"),
    ([200, 202, 211], "all within 120 ms"), ([30, 55, 170, 210, 380], "irregularly")])
def test_how_it_recurs(cycles, told, tmp_path):
    problem, = report("problems", scene(tmp_path / "t.dat", dict.fromkeys(cycles, ("hog", 4 * MS))))["problems"]
    assert (problem["count"], problem["recurs"]) == (len(cycles), told)
    assert problem["per_second"] == pytest.approx(len(cycles) / 3.98, rel=0.01)


def test_traces_are_pooled(tmp_path):
    folder = tmp_path / "all"
    folder.mkdir()
    first = scene(folder / "a.dat", {50: ("hog", 4 * MS), 90: ("other", 6 * MS)})
    second = scene(folder / "b.dat", {70: ("hog", 8 * MS)})
    pooled = report("problems", first, second, first)["problems"]
    assert [(p["culprit"], p["count"], p["max_ns"], p["total_ns"], p["worst"]["file"]) for p in pooled] == [
        ("hog", 2, 8 * MS, 12 * MS, str(second)), ("other", 1, 6 * MS, 6 * MS, str(first))]
    assert pooled[0]["worst"] == report("problems", second)["problems"][0]["worst"]

    (folder / "notes").write_bytes(b"\0\1\2")
    done = wakeline("problems", folder, "--json")
    assert json.loads(done.stdout)["problems"] == pooled and "notes" in done.stderr
    assert "hog" in wakeline("problems", first, folder / "notes", status=1).stdout
    assert "nobody" in wakeline("problems", folder, "--task", "nobody", status=1).stderr
    shutil.rmtree(folder)
    folder.mkdir()
    assert "holds no trace" in wakeline("problems", folder, status=1).stderr


def test_the_missed_periods_are_gone(tmp_path):
    before, after = trace("synth-before.dat"), trace("synth-after.dat")
    assert changes(before, after) == {("audio", "own-work"): "gone", ("audio", "logger"): "gone"}
    done = wakeline("compare", before, after, "--fail-if-worse", "-o", tmp_path / "slide.pdf")
    assert done.stdout.startswith("Missed periods of audio went from 2 to 0.")
    slide = subprocess.check_output(["pdftotext", tmp_path / "slide.pdf", "-"], text=True)
    assert all(words in slide for words in ("went from 2 to 0", "Gone: audio", "Before: 170", "After: 170"))
    assert "from 0 to 2" in wakeline("compare", after, before, "--fail-if-worse", status=3).stderr


def test_two_healthy_runs_are_the_same():
    runs = [SHARED / "planted" / f"healthy-{kind}.dat" for kind in ("a", "default")]
    if not runs[0].exists():
        pytest.skip("needs the optional trace collection")
    for pair in (runs, runs[::-1]):
        assert changes(*pair) == {}
        wakeline("compare", *pair, "--fail-if-worse")


def random_delays(chance, rate, cycles=400):
    return {n: ("hog", chance.randrange(2500 * US, 5 * MS)) for n in range(2, cycles) if chance.random() < rate}


def test_changes_go_by_rate(tmp_path):
    chance = random.Random(1)

    def run(name, rate, cycles=400):
        return scene(tmp_path / name, random_delays(chance, rate, cycles), cycles=cycles)

    usual = run("usual", 0.05)
    for _ in range(8):
        assert changes(usual, run("again", 0.05)) == {}
    assert changes(usual, run("longer", 0.05, 2400)) == {}
    assert changes(usual, run("often", 0.25)) == {("audio", "hog"): "worse"}
    assert changes(tmp_path / "often", usual) == {("audio", "hog"): "better"}
    assert changes(usual, run("never", 0)) == {("audio", "hog"): "gone"}
    assert changes(usual, run("brief", 0, 12)) == {}


def test_what_a_gate_must_not_pass(tmp_path):
    def gate(after, status):
        return wakeline("compare", calm, after, "--fail-if-worse", status=status).stderr

    calm = scene(tmp_path / "calm", {100: ("hog", 3 * MS)})
    gate(scene(tmp_path / "rare", {200: ("other", 3 * MS)}), 0)
    gate(scene(tmp_path / "missed", {200: ("other", 15 * MS)}), 3)
    assert "usual cycle of audio" in gate(scene(tmp_path / "slow", {}, work=4 * MS), 3)
    absent = scene(tmp_path / "absent", {}, victim=(8, "video", 49))
    assert "audio was never measured" in gate(absent, 1)
    assert [(p["change"], p["after"]) for p in report("compare", calm, absent)["problems"]] == [("same", None)]


def test_a_task_option_takes_a_process():
    path = ROOT / "data/sample.dat"

    def threads(task):
        return {row["name"] for row in report("latency", path, "--task", task)["tasks"]}

    main, = (row["pid"] for row in report("latency", path)["tasks"] if row["name"] == "synth")
    assert threads("synth") - {"make"} == threads(f"process:{main}") == {
        "synth", "audio-engine", "autosave", "sample-loader", "disk-writer"}
    assert (threads(main), threads("autosave")) == ({"synth"}, {"autosave"})


@pytest.mark.parametrize("online, uncertain", [((0,), 0), ((0, 1), 1)])
def test_an_offline_cpu_makes_nothing_uncertain(online, uncertain, tmp_path):
    """A stopper thread preempts audio, which could have moved it to the silent CPU if that was online."""
    dat, stopper = Dat(), (15, "migration/0", 0)
    dat.waking(MS, 0, *AUDIO)
    dat.switch(2 * MS, 0, IDLE, AUDIO)
    dat.switch(3 * MS, 0, AUDIO, stopper, "R")
    dat.switch(4 * MS, 0, stopper, AUDIO)
    dat.switch(5 * MS, 0, AUDIO, IDLE)
    settings = "".join(f"cpu\t{cpu}\tsiblings={cpu}\n" for cpu in online)
    dat.options.append((0x5702, f"wakeline-settings 1\n{settings}\0".encode()))
    found = report("latency", dat.write(tmp_path / "t.dat"), "--task", "audio", "--kind", "preempt")["tasks"]
    assert [(row["count"], row["uncertain"]) for row in found] == [(1 - uncertain, uncertain)]
