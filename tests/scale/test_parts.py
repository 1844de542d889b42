"""Large files: reading a part of one, spilling or refusing one that will not fit, and showing progress."""
import os
import pty
import re
import resource
import subprocess
import sys

import pytest
from support import BUILD, ROOT, WAKELINE, report, trace, wakeline

sys.path.insert(0, str(ROOT / "tests/readers"))
from datfile import Dat  # noqa: E402
from scale.conftest import HUGE  # noqa: E402

SECOND = 10**9
RANGE = ("--from", "65", "--to", "66.5")
IDLE, HOG, LATE = (0, "swapper"), (10, "hog"), (11, "late")
not_sanitized = pytest.mark.skipif("sanitize" in BUILD.name, reason="ASan needs terabytes mapped")


def was_read_in_part(info):
    return any("Only the part" in warning for warning in info["warnings"])


@pytest.mark.parametrize("form", ["dat", "text"])
def test_a_part_has_the_events_that_trace_cmd_prints(long_traces, form):
    lines = re.findall(r"\] +(\d+\.\d{9}): (\w+):", long_traces["text"].read_text())
    expected = sorted(line for line in lines if 65 <= float(line[0]) <= 66.5)
    text = wakeline("events", long_traces[form], *RANGE).stdout
    assert sorted(re.findall(r" (\d+\.\d{9}): (\w+):", text)) == expected and len(expected) > 10_000
    assert not was_read_in_part(report("info", long_traces[form], *RANGE))


@pytest.mark.parametrize("kind", ["wakeup", "preempt", "timer"])
def test_a_part_has_the_latencies_of_the_whole(long_traces, huge_trace, kind):
    assert was_read_in_part(report("info", huge_trace, *RANGE))
    assert wakeline("events", huge_trace, *RANGE).stdout == wakeline("events", long_traces["dat"], *RANGE).stdout

    def rows(path):
        tasks = report("latency", path, "--kind", kind, "--task", "cyclictest", *RANGE)["tasks"]
        return sorted((task["pid"], task["count"], task["mean_ns"], task["max_ns"]) for task in tasks)

    assert rows(huge_trace) == rows(long_traces["dat"]) != []


def ticking(path, plant, size=HUGE, **options):
    """A hundred seconds with a marker every 50 ms, by default padded beyond any memory."""
    dat = Dat(cpus=1, **options)
    dat.switch(SECOND, 0, IDLE, HOG)
    for tick in range(21, 2000):
        plant(dat, tick * SECOND // 20)
        dat.marker(tick * SECOND // 20 + 1, 0, HOG[0], "x" * 200)
    dat.write(path)
    os.truncate(path, size)
    return path


@pytest.mark.parametrize("options", [{"version": 6}, {"codec": "zlib"}, {"order": ">"}], ids=str)
def test_any_part_is_found(tmp_path, options):
    path = ticking(tmp_path / "t.dat", lambda dat, now: None, **options)
    for start in (2, 17, 50, 51, 98):
        info = report("info", path, "--from", start, "--to", start + 1)
        assert (info["events"], info["start_ns"]) == (20, start * SECOND + 1)


@pytest.mark.parametrize("second, gaps", [(10, 0), (48.5, 0), (50.5, 1), (53, 0), (90, 0)])
def test_only_losses_near_the_part_count(tmp_path, second, gaps):
    def plant(dat, now):
        if now == second * SECOND:
            dat.lose(0, 7)

    info = report("info", ticking(tmp_path / "t.dat", plant, version=6), "--from", 50, "--to", 51)
    assert (info["gaps"], info["lost_events"]) == (gaps, 7 * gaps)


def plant_long_wait(dat, now):
    if now == 50 * SECOND:
        dat.switch(now - 1, 0, HOG, IDLE)
        dat.switch(now, 0, IDLE, HOG)
    if now == 50.5 * SECOND:
        dat.waking(now, 0, *LATE, by=HOG[0])
    if now == 55 * SECOND:
        dat.switch(now, 0, HOG, LATE)


@pytest.mark.parametrize("command", ["latency", "incidents", "explain", "stats", "stats --by cpu"])
def test_a_range_of_a_large_file_gives_the_answers_of_a_small_one(tmp_path, command):
    name, *options = command.split()
    small, large = (wakeline(name, ticking(tmp_path / "t.dat", plant_long_wait, size, version=6),
                             *options, "--from", 50, "--to", 51) for size in (1 << 20, 17 << 20))
    assert (large.stdout, large.stderr) == (small.stdout, small.stderr)
    assert name == "stats" or "4.50" in large.stdout


def test_what_outlasts_a_part_is_unknown(tmp_path):
    path, part = ticking(tmp_path / "t.dat", plant_long_wait, version=6), ("--from", 50, "--to", 51)
    row, = report("latency", path, *part)["tasks"]
    assert (row["count"], row["at_least_ns"] // 10**8) == (0, 14)
    wakeline("latency", path, *part, "--fail-over", "1s", status=3)
    assert "outlasts the part" in wakeline("latency", path, *part, "--fail-over", "2s", status=1).stderr
    longer = report("latency", path, "--from", 50, "--to", 56)
    assert longer["tasks"][0]["max_ns"] == 4.5 * SECOND
    assert "This part of the trace has no" in report("info", path, "--from", 70, "--to", 71)["advice"]


def test_a_part_outside_the_file_says_where_the_file_is(huge_trace):
    assert "runs from 57.323 to 74.4" in wakeline("info", huge_trace, "--from", 900).stderr


def confined(megabytes, file_megabytes=None):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20,) * 2)
        if file_megabytes:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_megabytes << 20,) * 2)
    return {"preexec_fn": limit}


@not_sanitized
@pytest.mark.parametrize("form, command", [("dat", "problems"), ("dat", "stats"), ("text", "latency")])
def test_a_trace_larger_than_memory_gives_the_same_answers(long_traces, form, command):
    assert wakeline(command, long_traces[form], "--json", **confined(30)).stdout == wakeline(
        command, long_traces[form], "--json").stdout


@not_sanitized
@pytest.mark.parametrize("words", [
    ("incidents", "--limit", "250000", "--deadline", "300us"),
    ("query", "select state, count(*), max(reason) from path join incidents using (incident) group by 1"),
], ids=lambda words: words[0])
def test_thousands_of_incidents_need_no_memory_of_their_own(long_traces, words):
    command = (words[0], long_traces["dat"], *words[1:])
    assert wakeline(*command, **confined(24)).stdout == wakeline(*command).stdout


@not_sanitized
def test_tasks_spill_too(tmp_path):
    subprocess.run([ROOT / "tools/make-wide", tmp_path / "t.dat", "4", "100000", "1"], check=True)
    assert re.search(r"^Tasks +100000$", wakeline("info", tmp_path / "t.dat", **confined(50)).stdout, re.M)


@not_sanitized
def test_threads_do_not_each_unpack_one_large_chunk(tmp_path):
    class OneChunk(Dat):
        def chunks(self, data, size):
            return super().chunks(data + bytes(32 << 20), 64 << 20)

    dat = OneChunk(codec="zlib", cpus=1)
    dat.switch(SECOND, 0, IDLE, HOG)
    done = wakeline("info", dat.write(tmp_path / "t.dat"), env={"WAKELINE_THREADS": "4"}, **confined(100))
    assert re.search(r"^Events +1$", done.stdout, re.M)


@not_sanitized
def test_a_disk_that_cannot_hold_what_is_derived_is_named(tmp_path):
    """At some of these limits the trace fits, and its system calls do not."""
    def complaint(megabytes):
        return wakeline("query", trace("stock-hackbench.dat"), "select count(*) from spans", status=(0, 1),
                        env={"TMPDIR": str(tmp_path)}, **confined(megabytes, file_megabytes=1)).stderr

    assert any(re.search(f"Out of memory.*\\n.*{tmp_path} cannot hold", complaint(size)) for size in range(30, 60, 4))


@not_sanitized
def test_without_room_on_disk_it_is_refused_and_can_be_read_in_parts(long_traces, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    options = {"env": {"TMPDIR": str(scratch)}, **confined(30, file_megabytes=3)}
    refusal = wakeline("info", long_traces["dat"], status=1, **options).stderr
    assert re.search(r"long.*too large for the .*MB of memory.*scratch cannot hold.*--from and --to.* 57\.323", refusal)
    with open(long_traces["dat"], "rb") as piped:
        done = wakeline("latency", "-", "--from", 65, "--to", 65.1, stdin=piped, **options)
    assert "Only the part" in done.stderr and "cyclictest" in done.stdout
    assert not list(scratch.iterdir())


@not_sanitized
@pytest.mark.guest
@pytest.mark.slow
def test_a_control_group_a_small_machine_or_a_full_disk_does_not_kill_the_reader(long_traces, tmp_path):
    """The guest's own folders are in memory, and its disk takes so much of that that little is left."""
    path = tmp_path / "longer.dat"
    subprocess.run([ROOT / "tools/stretch", long_traces["dat"], "5", path], check=True)
    calls = tmp_path / "calls.dat"
    subprocess.run([ROOT / "tools/stretch", trace("stock-hackbench.dat"), "2", calls], check=True)
    script = f"""modprobe -a loop ext4 crc32c_generic; mkdir /tmp/disk; fallocate -l 200M /tmp/image
        mke2fs -qt ext4 -b 4096 -O ^has_journal -E nodiscard /tmp/image; mount -o loop,noinit_itable /tmp/image /tmp/disk
        mkdir -p /sys/fs/cgroup && mount -t cgroup2 none /sys/fs/cgroup && cd /sys/fs/cgroup
        echo +memory >cgroup.subtree_control; mkdir -p small/inner; echo 50M >small/memory.max
        {WAKELINE} info {path} >/dev/null; echo "machine $?"
        echo $$ >small/inner/cgroup.procs
        export TMPDIR=/tmp/disk
        {WAKELINE} info {path} | grep ^Events; echo "group $?"
        fallocate -l 155M /tmp/disk/other
        {WAKELINE} info {path}; echo "full $?"
        {WAKELINE} info {path} --from 100 --to 100.1 >/dev/null; echo "part $?"
        echo 84M >small/memory.max
        TMPDIR=/var/tmp {WAKELINE} query {calls} "select count(*) from spans"; echo "derived $?"; ls /tmp/disk"""
    done = subprocess.run([ROOT / "tools/guest-run", "--kernel", "stock", "--mem", "400", "--timeout", "100", "--cpus",
                           "2", "--ro", BUILD, tmp_path, script], capture_output=True, text=True)
    output = done.stdout + done.stderr
    assert re.findall(r"^(machine|group|full|part|derived) (\d+)", output, re.M) == [
        ("machine", "1"), ("group", "0"), ("full", "1"), ("part", "0"), ("derived", "1")], output
    assert "Out of memory" in output, output
    assert re.search(rf"Events +{5 * report('info', long_traces['dat'])['events']}\b", output)
    assert "/tmp/disk cannot hold the rest (No space left on device)" in output
    assert output.split()[-2:] == ["lost+found", "other"]


def test_progress_shows_on_a_terminal_and_is_wiped(long_traces):
    """The input comes through a pipe, and is held back until the progress has been seen."""
    reader, writer = os.pipe()
    child, terminal = pty.fork()
    if child == 0:
        os.dup2(reader, 0)
        os.execve(WAKELINE, [WAKELINE, "info", "-"], {**os.environ, "TERM": "xterm"})
    shown = os.read(terminal, 1000)
    with open(writer, "wb") as pipe:
        pipe.write(long_traces["dat"].read_bytes())
    with pytest.raises(OSError):
        while True:
            shown += os.read(terminal, 1000)
    assert os.waitpid(child, 0)[1] == 0
    assert re.search(rb"Reading \[[#.]{30}\] +\d+%\r\x1b\[Kwakeline: warning", shown)
    assert "\r" not in wakeline("info", long_traces["dat"]).stderr
