"""--catch. The cases are in guest/catch.sh, and `workload spikes` plants what they catch."""
import re
from pathlib import Path

import pytest
from recordings import Guest, read_events, read_settings
from support import report

pytestmark = [pytest.mark.guest, pytest.mark.xdist_group("catch"), pytest.mark.timeout(900)]

FOLDER = "it's $(touch run); \"a\" folder"
THEIRS = {"notes.txt", "trace.dat", "catch-20260101-000000-001.dat"}
PLANTED_NS = [2_000_000 + (19 + 7 * i) % 20 * 100_000 for i in range(20)]
WORST_TEN = [i for i, ns in enumerate(PLANTED_NS) if ns >= 3_000_000]


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return Guest(tmp_path_factory.mktemp("catch"), "rt", 1, cases="catch", threads="counted")


@pytest.fixture(scope="module")
def kept(guest):
    return sorted(path for path in (guest.folder / FOLDER).iterdir() if path.name not in THEIRS)


def periods(path):
    return [int(m[1]) for e in read_events(path) if (m := re.search(r"\|period (\d+)", e.text))]


def spikes_in(path):
    return [period // 30 - 1 for period in periods(path) if period and period % 30 == 0]


def long_waits(path):
    """The victim's, from trace-cmd's listing."""
    start, found = None, []
    for event in read_events(path):
        if event.name == "sched_waking" and "comm=victim " in event.text:
            start = event.ns
        elif event.name == "sched_switch" and "next_comm=victim " in event.text and start:
            found.append((start, event.ns - start))
            start = None
    return [wait for wait in found if wait[1] > 1_500_000]


def only_catch(guest, name):
    """The first planted spike is the worst. It replaces any that the victim had while starting."""
    *earlier, caught = guest(name).messages("caught")
    assert len(earlier) <= 1 and guest(name).summary["spikes"] == 20 + len(earlier)
    (path,) = (guest.folder / name).iterdir()
    assert Path(caught["file"]).name == path.name
    return caught, path


def test_the_worst_ten_of_twenty_are_kept_and_the_rest_counted(guest, kept):
    case = guest("spikes")
    assert (case.summary["spikes"], case.summary["lost_events"]) == (20, 0)
    assert [spikes_in(path) for path in kept] == [[i] for i in WORST_TEN]
    caught = {Path(m["file"]).name: m for m in case.messages("caught")}
    for path, i in zip(kept, WORST_TEN):
        message = caught[path.name]
        assert long_waits(path) == [(message["start_ns"], message["duration_ns"])]
        assert message["duration_ns"] == pytest.approx(PLANTED_NS[i], abs=45_000)
        about = read_settings(path)["recording", ""]
        assert int(about["trigger_ns"]) == message["start_ns"]
        assert (i + 1) * 150_000_000 < int(about["elapsed_ns"])
    replaced = {Path(m["replaces"]).name for m in caught.values() if m["replaces"]}
    assert replaced and replaced == set(caught) - {path.name for path in kept}
    (saved,) = case.messages("saved")
    assert (saved["catches"], saved["bytes"]) == (10, sum(path.stat().st_size for path in kept))


def test_no_event_is_lost_or_repeated_between_catches(guest):
    by_spike = {spikes_in(path)[0]: path for path in (guest.folder / "copies").iterdir()}
    neighbours = [(by_spike[i], by_spike[i + 1]) for i in by_spike if i + 1 in by_spike]
    assert len(neighbours) >= 5
    for pair in neighbours:
        seen = [period for path in pair for period in periods(path)]
        assert seen == list(range(seen[0], seen[-1] + 1))
        pids = [re.search(r"prev_pid=(\d+).*next_pid=(\d+)", e.text).groups()
                for path in pair for e in read_events(path) if e.name == "sched_switch"]
        assert all(before[1] == after[0] for before, after in zip(pids, pids[1:]))
    for path in by_spike.values():
        info = report("info", path)
        assert (info["lost_events"], info["warnings"]) == (0, [])


def test_the_catches_give_two_problems(kept):
    found = [incident for path in kept for incident in report("incidents", path)["incidents"]
             if incident["task"]["name"] == "victim"]
    assert [(i["reason"], i["culprit"]["name"]) for i in found] == [
        ("same-priority", "peer") if i % 2 else ("higher-priority", "hog") for i in WORST_TEN]
    pooled = report("problems", kept[0].parent)["problems"]
    assert sorted((p["task"], p["reason"], p["culprit"], p["count"]) for p in pooled) == [
        ("victim", "higher-priority", "hog", 5), ("victim", "same-priority", "peer", 5)]


def test_the_kernel_and_the_users_files_are_left_alone(guest):
    case = guest("spikes")
    assert "current_tracer:" in case.state("before")
    assert case.state("before").strip() == case.state("after").strip()
    assert all((guest.folder / FOLDER / name).read_text() == "mine\n" for name in THEIRS)


def test_the_command_runs_as_the_caller_with_the_name_as_text(guest):
    files = [m["file"] for m in guest("spikes").messages("caught")]
    assert sorted(path.name for path in (guest.folder / "copies").iterdir()) == [
        Path(file).name for file in files]
    assert all(file.startswith(f"/tmp/work/{FOLDER}/catch-") for file in files)
    assert not (guest.folder / "run").exists()
    assert (guest.folder / "owners.txt").read_text().count("nobody 600") == 10 + len(files)


@pytest.mark.parametrize("kind", ["runqueue", "timer", "cycle"])
def test_each_kind_measures_what_the_analysis_does(guest, kind):
    caught, path = only_catch(guest, kind)
    assert caught["duration_ns"] == pytest.approx(PLANTED_NS[0], abs=150_000)
    first = report("incidents", path)["incidents"][0]
    assert (first["kind"], first["culprit"]["name"]) == (kind, "hog")
    assert first["duration_ns"] == pytest.approx(caught["duration_ns"], abs=2000)
    assert not report("info", path)["warnings"]


def test_a_span_is_caught_and_explained(guest):
    caught, path = only_catch(guest, "span")
    assert caught["duration_ns"] == pytest.approx(5_000_000 + PLANTED_NS[0], abs=150_000)
    first = report("incidents", path)["incidents"][0]
    assert (first["kind"], first["duration_ns"]) == ("marker", caught["duration_ns"])


def test_a_limit_that_is_always_passed_still_gives_a_few_whole_traces(guest):
    case = guest("storm")
    caught = {Path(m["file"]).name: m for m in case.messages("caught")}
    paths = sorted((guest.folder / "storm").iterdir())
    assert case.summary["spikes"] > 100 and len(paths) == 2
    assert read_events(paths[0])[-1].ns < read_events(paths[1])[0].ns
    assert case.summary["worst"]["duration_ns"] == max(caught[p.name]["duration_ns"] for p in paths)
    for path in paths:
        worst = report("latency", path, "--kind", "preempt")["tasks"][0]
        assert max(worst["max_ns"], worst.get("at_least_ns") or 0) == caught[path.name]["duration_ns"]
