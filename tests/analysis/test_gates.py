"""Open waits, missing CPUs and renamed threads: in --fail-over, in the tables and in figures."""
import re
import resource
import subprocess
import sys

import pytest
from support import BUILD, ROOT, report, trace, wakeline

sys.path.insert(0, str(ROOT / "tests/readers"))
from datfile import Dat  # noqa: E402

MS, SECOND = 10**6, 10**9
IDLE, AUDIO, HOG, LOGGER = (0, "swapper"), (7, "audio", 49), (8, "hog", 9), (9, "logger")


def gate(path, limit, *options, status):
    return wakeline("latency", path, "--fail-over", limit, *options, status=status).stderr


def cycles(dat, cpu, task, first, count):
    """Each waits 20 µs; they are 10 ms apart."""
    for now in range(first, first + count * 10 * MS, 10 * MS):
        dat.waking(now, cpu, *task, flags=8)
        dat.switch(now + 20_000, cpu, IDLE, task)
        dat.switch(now + 70_000, cpu, task, IDLE)


def written(dat, path):
    dat.write(path)
    return path


@pytest.mark.parametrize("name, milliseconds", [("open-wait.dat", 35.1), ("open-wait.perf.txt.xz", 28.9)])
def test_an_open_wait_counts_with_its_length_so_far(name, milliseconds, tmp_path):
    path, task = trace(name), ("--task", "audio-engine")
    assert "still waiting at the end" in gate(path, "5ms", *task, status=3)
    gate(path, "36ms", *task, status=0)
    row, = report("latency", path, *task)["tasks"]
    assert (row["open"], round(row["at_least_ns"] / MS, 1)) == (1, milliseconds)
    assert row["max_ns"] < 5 * MS
    assert "≥ " in wakeline("latency", path, *task).stdout
    for options in ((), ("--plot", "histogram")):
        wakeline("export", path, *task, *options, "-o", tmp_path / "f.pdf")
        assert f"≥{milliseconds}ms" in "".join(pdf_text(tmp_path / "f.pdf").split())


def pdf_text(path):
    return subprocess.run(["pdftotext", path, "-"], check=True, capture_output=True, text=True).stdout


def test_a_loss_on_another_cpu_leaves_a_pinned_threads_wait_certain():
    assert "300" in gate(trace("uncertain.dat.xz"), "1ms", "--task", "audio", status=3)


def wait_with_a_loss(path, *, ending):
    """The thread uses both CPUs. It waits on CPU 0 from 2 s, and CPU 1 is blind from 2.1 s."""
    dat = Dat()
    cycles(dat, 1, AUDIO, SECOND, 1)
    cycles(dat, 0, AUDIO, SECOND + 10 * MS, 20)
    dat.switch(2 * SECOND - 1, 0, IDLE, HOG)
    dat.waking(2 * SECOND, 0, *AUDIO, by=HOG[0])
    dat.marker(2100 * MS, 1, 0, "before")
    dat.lose(1, 3)
    dat.marker(2200 * MS, 1, 0, "after")
    if ending == "woken again":
        dat.waking(2300 * MS - 1, 0, *AUDIO, by=HOG[0])
    if ending == "none":
        dat.marker(2300 * MS, 0, HOG[0], "end")
    else:
        dat.switch(2300 * MS, 0, HOG, AUDIO)
    return written(dat, path)


@pytest.mark.parametrize("ending", ["switch", "woken again", "none"])
def test_the_part_before_a_loss_is_certain_and_the_rest_possible(ending, tmp_path):
    path, task = wait_with_a_loss(tmp_path / "t.dat", ending=ending), ("--task", "audio")
    assert "at least 100" in gate(path, "99ms", *task, status=3)
    assert "may have waited" in gate(path, "101ms", *task, status=1)
    gate(path, "301ms", *task, status=0)
    row, = report("latency", path, *task)["tasks"]
    assert (row["uncertain"], row["at_least_ns"], row["max_ns"]) == (1, 100 * MS, 20_000)


def test_a_loss_may_hide_a_whole_wait(tmp_path):
    dat = Dat(cpus=1)
    cycles(dat, 0, AUDIO, SECOND, 20)
    dat.lose(0, 3)
    cycles(dat, 0, AUDIO, 2 * SECOND, 20)
    path = written(dat, tmp_path / "t.dat")
    assert "events are missing for up to 810" in gate(path, "1ms", status=1)
    gate(path, "1ms", "--from", 2.01, status=0)
    gate(path, "1s", status=0)


@pytest.mark.parametrize("name", ["rt-preempted", "rt-inversion", "rt-cyclictest-hackbench",
                                  "planted-pipes", "planted-fair"])
@pytest.mark.parametrize("kind", ["wakeup", "preempt"])
def test_a_whole_recording_passes_at_its_worst_wait(name, kind):
    path = trace(name + ".dat")
    rows = report("latency", path, "--kind", kind)["tasks"]
    worst = max(rows[0]["max_ns"], rows[0]["at_least_ns"])
    gate(path, f"{worst}ns", "--kind", kind, status=0)
    gate(path, f"{worst - 1}ns", "--kind", kind, status=3)


def test_a_name_covers_a_thread_while_it_had_it(tmp_path):
    gate(trace("renamed.dat.xz"), "1ms", "--task", "worker", status=3)
    dat = Dat(cpus=1)
    cycles(dat, 0, (7, "worker"), SECOND, 3)
    cycles(dat, 0, (7, "done"), 2 * SECOND, 2)
    dat.waking(3 * SECOND, 0, 7, "done")
    dat.switch(3 * SECOND + 9 * MS, 0, IDLE, (7, "done"))
    path, task = written(dat, tmp_path / "t.dat"), ("--task", "worker")
    gate(path, "1ms", *task, status=0)
    assert [row["count"] for row in report("latency", path, *task)["tasks"]] == [3]
    assert [row["count"] for row in report("latency", path, "--task", "done")["tasks"]] == [6]
    assert [(row["count"], row["switches"]) for row in report("stats", path, *task)["rows"]] == [(3, 3)]
    assert report("stats", path, "--by", "event", *task)["rows"][0]["count"] == 3
    assert len(wakeline("events", path, *task).stdout.splitlines()) == 3
    row, = report("compare", path, path, *task)["tasks"]
    assert (row["name"], row["after"]["count"]) == ("worker", 3)


def test_every_chosen_task_must_have_been_measured():
    path = trace("only-one-pid.dat")
    gate(path, "30ms", "--task", 135, status=0)
    assert "“133” was never measured" in gate(path, "30ms", "--task", 135, "--task", 133, status=1)
    assert "may have waited" in gate(path, "30ms", "--task", "cyclictest", status=1)


def test_only_threads_that_keep_to_the_recorded_cpus_have_figures():
    path = trace("only-cpu0.dat")
    rows = {row["pid"]: row for row in report("latency", path)["tasks"]}
    assert rows[130]["uncertain"] > 0 and max(rows[130]["max_ns"], rows[130]["at_least_ns"]) < 4.3 * MS
    assert rows[135]["count"] > 3000 and rows[135]["uncertain"] == 0
    gate(path, f"{rows[135]['max_ns']}ns", "--task", 135, status=0)
    gate(path, "10ms", "--task", 130, status=1)
    info = report("info", path)
    cpus = {row["name"]: row for row in report("stats", path, "--by", "cpu")["rows"]}
    assert cpus["CPU 1"]["unknown_ns"] == info["end_ns"] - info["start_ns"]


def test_a_cpu_is_unknown_before_its_first_event():
    cpus = {row["name"]: row for row in
            report("stats", trace("gpuvis/amdgpu_trace.dat"), "--by", "cpu")["rows"]}
    assert cpus["CPU 1"]["max_ns"] < 100 * MS
    assert (cpus["CPU 0"]["unknown_ns"], cpus["CPU 1"]["unknown_ns"]) == (1060012627, 1172814271)


def test_no_task_runs_on_two_cpus(tmp_path):
    """CPU 0's events stop while the task runs there, and it then starts on CPU 1."""
    dat = Dat()
    dat.switch(SECOND, 0, IDLE, HOG)
    dat.marker(SECOND + MS, 0, HOG[0], "last")
    dat.switch(2 * SECOND, 1, IDLE, HOG)
    dat.switch(3 * SECOND, 1, HOG, IDLE)
    path = written(dat, tmp_path / "t.dat")
    assert [row["total_ns"] for row in report("stats", path, "--by", "cpu")["rows"]] == [SECOND, MS]
    assert report("stats", path)["rows"][0]["total_ns"] == SECOND + MS


@pytest.mark.parametrize("starved, change", [("woken", "≥ +"), ("preempted", "still waiting after")])
def test_a_starved_thread_has_not_improved(starved, change, tmp_path):
    before, after = Dat(cpus=1), Dat(cpus=1)
    for dat in before, after:
        cycles(dat, 0, AUDIO, SECOND, 5)
        cycles(dat, 0, LOGGER, 2 * SECOND, 5)
    before.waking(3 * SECOND, 0, *AUDIO)
    before.switch(3 * SECOND + MS, 0, IDLE, AUDIO)
    if starved == "woken":
        after.switch(3 * SECOND - 1, 0, IDLE, HOG)
        after.waking(3 * SECOND, 0, *AUDIO, by=HOG[0])
    else:
        after.waking(3 * SECOND - 2, 0, *AUDIO)
        after.switch(3 * SECOND - 1, 0, IDLE, AUDIO)
        after.switch(3 * SECOND, 0, AUDIO, HOG, "R")
    after.marker(4 * SECOND, 0, HOG[0], "end")
    table = wakeline("compare", written(before, tmp_path / "a.dat"), written(after, tmp_path / "b.dat"))
    assert re.search(r"(?m)^New +audio ", table.stdout)
    assert any(line.startswith("audio") and change in line for line in table.stdout.splitlines())


@pytest.mark.skipif("sanitize" in BUILD.name, reason="ASan needs terabytes mapped")
def test_running_out_of_memory_is_an_error_at_any_stage():
    messages = set()
    for megabytes in range(4, 20):
        limit = megabytes << 20
        done = wakeline("stats", trace("stock-stacks.dat"), "--by", "off-cpu", "--json", status=(0, 1),
                        env={"WAKELINE_THREADS": "1"},
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)))
        assert done.returncode == 0 or "memory" in done.stderr
        messages.add(done.stderr[:23])
    assert "wakeline: Out of memory" in messages
