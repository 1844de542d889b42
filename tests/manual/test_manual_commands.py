"""Runs every code block of the manual that names a program, each in a folder of its own.

All commands of a block must succeed and print what the page shows, or be listed in NOT_RUN. Those
that do more than read traces run in one guest; the rest of their block then reads what they left.
"""
import lzma
import os
import re
import shlex
import subprocess

import pytest
from pages import PAGES, Block, Command, blocks_of, prose_of
from support import BUILD, ROOT, TRACES, report, wakeline

NOT_RUN = {
    "tests/run": "it is running",
    "wakeline [FILE…]": "a synopsis",
    "wakeline-record record --supervised": "a synopsis; see test_record_stock.py",
    "sudo wakeline record --attach": "needs that process; see test_record_rt.py",
    "sudo wakeline record --catch": "runs until it is stopped; see test_catch.py",
    "wakeline problems night": "reads what that leaves",
    "wakeline problems catches/": "needs such a folder; see test_problems.py",
    "capture/build-static": "slow; test_record_stock.py builds it and runs the result",
    "scp wakeline-record board:": "needs a second machine",
    "wakeline record --ssh": "needs a second machine; test_record_stock.py has an ssh server",
}
SAMPLE = ROOT / "data" / "sample.dat"
INPUTS = {"trace.dat": SAMPLE, "data/sample.dat": SAMPLE, "after-the-fix.dat": SAMPLE,
          "before.dat": TRACES / "synth-before.dat", "after.dat": TRACES / "synth-after.dat",
          "perf.data": TRACES / "stock-samples.perf.data.xz",
          "console.log": TRACES / "rt-panic.console.txt.xz"}
# A block gets a file other than the usual one if it holds these words.
SPECIAL_INPUTS = {"--by off-cpu": {"trace.dat": TRACES / "stock-stacks.dat"},
                  "--from 10.07": {"trace.dat": TRACES / "rt-preempted.dat"}}
# Where an example's made-up name has to fit the file or program that stands in for it.
ADAPTED = {"--task mixer": "--task probed", "-- ./server": "-- ./server calls 5"}
# The real ./run would install packages and build, in the middle of the tests.
STAND_INS = {"run": '(($#)) || set -- data/sample.dat\nexec wakeline "$@"',
             "sudo": 'exec "$@"', "my-program": "sleep 0.1"}
# For the recipe that waits for a spike: a periodic thread, which is held up again and again.
LATE_AUDIO = """cp /usr/bin/cyclictest /tmp/audio-engine
/tmp/audio-engine -q -t1 -a0 -p50 -i5000 & audio=$!
while sleep 1; do chrt -f 80 taskset 1 dd if=/dev/zero of=/dev/null bs=1M count=50; done & hog=$!
trap 'kill $audio $hog' EXIT"""


def excuse(command):
    return next((start for start in NOT_RUN if command.text.startswith(start)), None)


ALL_BLOCKS = [block for page in PAGES for block in blocks_of(page)]
BLOCKS = [Block(block.name, commands) for block in ALL_BLOCKS
          if (commands := [command for command in block.commands if not excuse(command)])]
RECORDING = [b for b in BLOCKS if not all(command.only_reads_traces for command in b.commands)]
READING = [block for block in BLOCKS if block not in RECORDING]
SUBCOMMANDS = {"info", "events", "latency", "incidents", "explain", "stats", "compare", "export",
               "cut", "query", "problems"}


def in_guest(test):
    for mark in (pytest.mark.guest, pytest.mark.slow, pytest.mark.xdist_group("guest"), pytest.mark.timeout(900)):
        test = mark(test)
    return test


def adapt(command):
    text = command.text
    for written, real in ADAPTED.items():
        text = text.replace(written, real)
    return text


def holds(block, words):
    return any(words in command.text for command in block.commands)


def add_stand_ins(folder):
    for name, script in STAND_INS.items():
        (folder / name).write_text(f"#!/bin/bash\n{script}\n")
        (folder / name).chmod(0o755)


def add_inputs(folder, block):
    inputs = dict(INPUTS)
    for words, special in SPECIAL_INPUTS.items():
        inputs.update(special if holds(block, words) else {})
    (folder / "data").mkdir()
    for name, path in inputs.items():
        if holds(block, name) or path == SAMPLE:
            data = path.read_bytes()
            (folder / name).write_bytes(lzma.decompress(data) if path.suffix == ".xz" else data)


def run_here(command, folder, request):
    arguments = command.words[1:]
    if not SUBCOMMANDS & set(arguments[:1]):
        paths = [folder / word if (folder / word).exists() else word for word in arguments]
        assert request.getfixturevalue("launch")(*paths or [SAMPLE]).timeline()["rows"]
        return
    done = subprocess.run(["bash", "-o", "pipefail", "-c", adapt(command)], cwd=folder, text=True,
                          env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"},
                          capture_output=True)
    assert done.returncode == 0, f"{command.text}\n{done.stderr}"
    assert command.shows(done.stdout), f"{command.text}\n{done.stdout}"
    made = re.search(r"(?:-o|--flame-graph|>) (\S+)", command.text)
    assert (folder / made[1]).stat().st_size if made else done.stdout, command.text


def guest_script(block):
    lines = [f"mkdir /tmp/{block.name}; cd /tmp/{block.name}; cp -a /tmp/common/. ."]
    if holds(block, "--stop-over"):
        lines.append(f"{{ {LATE_AUDIO}\n}} >/dev/null 2>&1")
    for i, command in enumerate(block.commands):
        if not command.only_reads_traces:
            lines.append(f"timeout 400 bash -o pipefail -c {shlex.quote(adapt(command))} "
                         f">{i}.out 2>{i}.err; echo $? >{i}.status")
    lines.append(f'cp *.out *.err *.status *.dat "$results/{block.name}"')
    return "(\n" + "\n".join(lines) + "\n)\n"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Boots with the recipe's kernel command line, so the block that extracts goes first."""
    folder = tmp_path_factory.mktemp("manual")
    (folder / "common" / "build").mkdir(parents=True)
    add_stand_ins(folder / "common")
    script = f"""results=$PWD; export LC_ALL=C.UTF-8; shopt -s nullglob
        cp -r common /tmp; cd /tmp/common; PATH=$PWD:$PWD/build:$PATH
        cp {shlex.quote(str(BUILD))}/{{wakeline,wakeline-record,tests/capture/workload}} build
        ln -s build/wakeline-record .; ln -s build/workload server
        # Loading a program from the host takes long enough to spoil the examples' timing.
        for tool in cyclictest chrt taskset dd sleep; do $tool --help; done >/dev/null 2>&1\n"""
    for block in sorted(RECORDING, key=lambda block: not holds(block, "--extract")):
        (folder / block.name).mkdir()
        script += guest_script(block)
    (folder / "script").write_text(script)
    (boot,) = re.findall(r"(?m)^trace_event=.*", (ROOT / "docs" / "recipes.md").read_text())
    # For speed: emulated CPUs spin while they wait for each other, and self-tests slow the boot.
    subprocess.run([ROOT / "tools" / "guest-run", "--cpus", "1", "--threads", "single", "--mem",
                    "1024", "--timeout", "800", "--append", f"{boot} cryptomgr.notests", "--ro",
                    BUILD, folder, "bash script"], check=True)
    return folder


@pytest.mark.parametrize("block", READING, ids=lambda block: block.name)
def test_reading(block, tmp_path, request):
    add_stand_ins(tmp_path)
    add_inputs(tmp_path, block)
    for command in block.commands:
        run_here(command, tmp_path, request)


@in_guest
@pytest.mark.parametrize("block", RECORDING, ids=lambda block: block.name)
def test_recording(block, recorded, request):
    folder = recorded / block.name
    add_stand_ins(folder)
    for i, command in enumerate(block.commands):
        if command.only_reads_traces:
            run_here(command, folder, request)
            continue
        status, out, err = ((folder / f"{i}.{end}").read_text() for end in ("status", "out", "err"))
        assert int(status) == 0, f"{command.text}\n{err}"
        assert command.shows(out), f"{command.text}\n{out}"
        assert "record" not in command.words or "Saved" in out + err, command.text
    for path in folder.glob("*.dat"):
        assert report("info", path)["events"] > 0


@in_guest
def test_the_recipes_record_what_they_promise(recorded):
    def result(name):
        (path,) = recorded.glob(f"recipes-*/{name}")
        return path

    def counts(name, kind):
        rows = report("stats", result(name), "--by", kind)["rows"]
        return {row["name"]: row["count"] for row in rows}

    spike = report("explain", result("spike.dat"), "--task", "audio-engine", "--kind", "wakeup")
    assert spike["duration_ns"] > 2_000_000
    calls = counts("calls.dat", "function")
    assert calls["do_sys_openat2"] == calls["do_filp_open"] > 0
    assert 'path="/etc/ld.so.cache"' in wakeline("events", result("opens.dat")).stdout
    assert counts("requests.dat", "probe") == {"request": 5}
    assert counts("boot.dat", "event")["initcall_start"] > 500
    assert report("info", result("boot.dat"))["lost_events"] == 0


def test_every_excuse_is_needed():
    used = {excuse(command) for block in ALL_BLOCKS for command in block.commands}
    assert used - {None} == set(NOT_RUN)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_no_command_lies_outside_a_block(page):
    assert not re.findall(r"(?m)^\s*(?:\$ |sudo |wakeline |\./run|```).*", prose_of(page))


def test_shown_output_is_compared():
    command = Command("wakeline info x", "Events   12\n…\nCPUs 4\n")
    assert command.shows("Events 12\nTasks 3\nCPUs  4\n")
    assert not command.shows("Events 13\nTasks 3\nCPUs 4\n")
    assert not command.shows("Events 12\nCPUs 4\nTasks 3\n")
