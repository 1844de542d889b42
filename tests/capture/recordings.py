"""Runs the recorder's cases in a guest, and reads what they leave, with trace-cmd as the judge."""
import json
import os
import re
import subprocess
from collections import namedtuple
from pathlib import Path
from urllib.parse import unquote

from support import BUILD, ROOT

RECORDER = BUILD / "wakeline-record"
WORKLOAD = BUILD / "tests" / "capture" / "workload"
# tools/check-newest sets this to Debian 13's tools, and the guests then boot the newest kernels.
NEWEST_ROOT = os.environ.get("WAKELINE_NEWEST_ROOT")

Event = namedtuple("Event", "task pid cpu ns name text")
EVENT = re.compile(r"(?:[\w-]+: )? *(.*?)-(\d+) +\[(\d+)\](?: [A-Za-z.][\w.]{4})? *(\d+\.?\d*): (\w+): *(.*)")


def trace_cmd(*args):
    program = ["trace-cmd"]
    if NEWEST_ROOT:
        libraries = f"{NEWEST_ROOT}/usr/lib/x86_64-linux-gnu"
        program = [f"{libraries}/ld-linux-x86-64.so.2", "--library-path", libraries,
                   f"{NEWEST_ROOT}/usr/bin/trace-cmd"]
    done = subprocess.run([*program, *map(str, args)], capture_output=True, encoding="utf-8",
                          errors="replace")
    assert done.returncode == 0, done.stderr
    return done.stdout


def as_event(m):
    return Event(m[1], int(m[2]), int(m[3]), int(m[4].replace(".", "")), m[5], m[6])


def read_events(path):
    events = []
    for line in trace_cmd("report", "-N", "-t", "-i", path).splitlines():
        if match := EVENT.fullmatch(line):
            events.append(as_event(match))
        elif line.startswith("\t=> ") or events and events[-1].name.endswith("_frames"):
            events[-1] = events[-1]._replace(text=f"{events[-1].text}\n{line}")
    return events


def read_settings(path):
    """By kind and name."""
    text = path.read_bytes().partition(b"wakeline-settings 1\n")[2].partition(b"\0")[0]
    rows = [list(map(unquote, line.split("\t"))) for line in text.decode().splitlines()]
    return {(kind, name): dict(pair.split("=", 1) for pair in pairs) for kind, name, *pairs in rows}


class Case:
    """What one `run NAME` of the guest script left."""

    def __init__(self, folder, name):
        self.folder, self.name = folder, name
        self.dat = folder / f"{name}.dat"
        self.status = int(self.read("status"))
        self.out, self.err = self.read("out"), self.read("err")

    def read(self, suffix):
        return (self.folder / f"{self.name}.{suffix}").read_text()

    def state(self, moment):
        # The kernel grows the top-level buffer to its default size when anyone first traces.
        return re.sub(r"(?m)^buffer_size_kb:(7 \(expanded: 1408\)|14(08|10|11))$",
                      "buffer_size_kb:default", self.read(moment))

    def messages(self, kind):
        return [m for m in map(json.loads, self.out.splitlines()) if m["type"] == kind]

    @property
    def summary(self):
        (summary,) = self.messages("summary")
        return summary

    @property
    def settings(self):
        return read_settings(self.dat)

    def tasks_with(self, key):
        return {int(name) for (kind, name), values in self.settings.items()
                if kind == "task" and key in values}

    def events(self, *names):
        return [e for e in read_events(self.dat) if not names or e.name in names]

    def stacks(self):
        """(the event before it, its functions) for each kernel stack."""
        last, stacks = {}, []
        for line in trace_cmd("report", "-t", "-i", self.dat).splitlines():
            if line.startswith("=> "):
                stacks[-1][1].append(line.split()[1])
            elif match := EVENT.fullmatch(line):
                event = as_event(match)
                if event.name == "kernel_stack":
                    stacks.append((last.get(event.cpu, event), []))
                last[event.cpu] = event
        return stacks

    def markers(self):
        return [e.text.removeprefix("tracing_mark_write: ") for e in self.events("print")]


class Guest:
    def __init__(self, folder, kernel, cpus, *args, cases=None, threads="single", build=BUILD, options=()):
        self.folder = folder
        script = Path(__file__).parent / "guest" / f"{cases or kernel}.sh"
        command = " ".join("'{}'".format(word) for word in (script, build, *args))
        if NEWEST_ROOT:
            kernel = {"stock": "new", "rt": "new-rt"}[kernel]
        shares = ["--ro", ROOT] + ([] if build.is_relative_to(ROOT) else ["--ro", build])
        done = subprocess.run(
            [ROOT / "tools" / "guest-run", "--kernel", kernel, "--cpus", str(cpus), "--threads",
             threads, "--timeout", "800", *shares, *options, folder, command],
            capture_output=True, text=True)
        print(done.stdout)
        assert done.returncode == 0, done.stderr

    def __call__(self, name, status=0):
        case = Case(self.folder, name)
        assert case.status == status, case.out + case.err
        return case

    def check_state_is_kept(self, but=()):
        cases = [Case(self.folder, path.stem) for path in self.folder.glob("*.status")]
        assert len(cases) > 20
        for case in cases:
            assert "current_tracer:" in case.state("before")
            if case.name not in but:
                assert case.state("before") == case.state("after"), case.name

    def check_files_are_whole(self):
        files = list(self.folder.glob("*.dat*"))
        assert len(files) > 10
        for path in files:
            assert path.read_bytes().startswith(b"\x17\x08\x44tracing7\0")
            assert "UNKNOWN EVENT" not in trace_cmd("report", "-i", path), path.name
