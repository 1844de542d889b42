"""Cuts and changes copies of a sample of each format, and tallies what becomes of each.

    sweep.py [CUTS COPIES [SAMPLE...]]

prints the table in docs/formats.md, for 200 cuts and 1000 copies unless told otherwise.
"""
import gzip
import io
import os
import random
import resource
import shutil
import signal
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

import pftrace
from reading import content, damage
from support import BUILD, ROOT, TRACES, WAKELINE

CPU_SECONDS = 20
ENVIRONMENT = {**os.environ, "LSAN_OPTIONS": f"suppressions={ROOT}/tests/fuzz/leaks.supp:print_suppressions=0"}


def made_by(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout


def as_version_6(folder):
    made_by("trace-cmd", "convert", "--file-version", "6", "--compression", "none",
            "-i", TRACES / "planted-pipes.dat", "-o", folder / "made")
    return (folder / "made").read_bytes()


def perf_script(folder):
    (folder / "made").write_bytes(content("stock-sched.perf.data"))
    return made_by("perf", "script", "--force", "-i", folder / "made")


def nowhere(data):
    return set()


def line_ends(data):
    return {at + 1 for at, byte in enumerate(data) if byte == 10}


def record_ends(data):
    ends, at = set(), 16
    while at < len(data):
        kind, _, size = struct.unpack_from("<IHH", data, at)
        at += size + (struct.unpack_from("<I", data, at + 8)[0] if kind == 66 else 0)
        ends.add(at)
    return ends


def packet_ends(data):
    ends, at = {0}, 0
    while at < len(data):
        at += struct.unpack_from("<Q", data, at + 56)[0] // 8
        ends.add(at)
    return ends


def line_ends_in_header(data):
    return line_ends(data[:data.index(b"entries-in-buffer")])


def counted_text(folder):
    """The kernel's own text, whose header counts the events."""
    lines = content("rt-same-priority.txt").splitlines(True)
    header = b"".join(line for line in lines if line.startswith(b"#"))
    return header.replace(b"9711/9711", b"500/500") + b"".join(lines[header.count(b"\n"):][:500])


def report_text(folder):
    return made_by("trace-cmd", "report", "-t", TRACES / "planted-lock-waking.dat")


def perfetto(folder):
    rows = pftrace.rows_of(WAKELINE, TRACES / "planted-lock-waking.dat")
    return pftrace.system() + pftrace.recorded(rows) + pftrace.program()


def perfetto_ends(data):
    return set(pftrace.packet_ends(data))


def chrome_json(folder):
    made_by(WAKELINE, "cut", TRACES / "planted-lock-waking.dat", "-o", folder / "made.json")
    return (folder / "made.json").read_bytes().rstrip()


def zipped(folder):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("trace.txt"), counted_text(folder), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def after_zipped_files(data):
    return set(range(data.rindex(b"PK\1\2"), len(data)))


# How to make each sample, and where it can be cut without that showing.
SAMPLES = {
    "dat-7-zstd": (lambda folder: content("planted-pipes.dat"), nowhere),
    "dat-6": (as_version_6, nowhere),
    "trace": (counted_text, line_ends_in_header),
    "report": (report_text, line_ends),
    "graph": (lambda folder: content("rt-funcgraph.abstime.txt"), line_ends),
    "gzip": (lambda folder: gzip.compress(report_text(folder), mtime=0), nowhere),
    "perf-file": (lambda folder: content("stock-sched.perf.data"), nowhere),
    "perf-pipe": (lambda folder: content("stock-pipe.perf.data"), record_ends),
    "perf-script": (perf_script, line_ends),
    "perfetto": (perfetto, perfetto_ends),
    "perfetto-zlib": (lambda folder: pftrace.compressed(perfetto(folder), count=3), perfetto_ends),
    "chrome": (chrome_json, nowhere),
    "zip": (zipped, after_zipped_files),
    "ctf": (None, packet_ends),
}


def run(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          env=ENVIRONMENT) as process:
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 1))
        resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
        said = process.communicate(timeout=20 * CPU_SECONDS)[1]
    if process.returncode == -signal.SIGXCPU:
        return "hung"
    if process.returncode < 0 or process.returncode == 99:
        return "crashed"
    return ("refused" if process.returncode or said.startswith(b"refused: ") else
            "warned" if said else "silent")


def judge(path):
    """The fuzz target prints every event and runs every analysis, but takes no folder."""
    return run(WAKELINE, "events", path) if path.is_dir() else run(BUILD / "tests/fuzz/fuzz-trace", path)


def lay_out(name, folder):
    """Returns what to open, and the file in it to damage."""
    path = folder / "sample"
    if name != "ctf":
        path.write_bytes(SAMPLES[name][0](folder))
        return path, path
    with tarfile.open(TRACES / "stock-lttng.tar.xz") as archive:
        archive.extractall(path)
    return path, path / "kernel/channel0_1"


def sweep(name, folder, n_cuts, n_copies, with_rival=False):
    """Tallies for "cut" and "changed", and with trace-cmd's for a trace.dat. A cut that shows no
    sign is "unseen" where the format can give none, and else "silent"."""
    path, victim = lay_out(name, folder)
    data, rng = victim.read_bytes(), random.Random(name)
    assert judge(path) == "silent"
    unseen = SAMPLES[name][1](data)
    tallies = {key: Counter() for key in ("cut", "changed", "trace-cmd cut", "trace-cmd changed")}
    for number, size in enumerate(rng.sample(range(len(data)), n_cuts) + [None] * n_copies):
        kind = "changed" if size is None else "cut"
        victim.write_bytes(damage(data, rng) if size is None else data[:size])
        result = judge(path)
        tallies[kind]["unseen" if result == "silent" and size in unseen else result] += 1
        if result in ("hung", "crashed") or (result, kind, size in unseen) == ("silent", "cut", False):
            (folder / f"{name}-{result}-{number}").write_bytes(victim.read_bytes())
        if with_rival and name.startswith("dat"):
            tallies[f"trace-cmd {kind}"][run("trace-cmd", "report", path)] += 1
    return tallies


if __name__ == "__main__":
    counts = [int(count) for count in sys.argv[1:3]] or [200, 1000]
    for sample in sys.argv[3:] or SAMPLES:
        place = Path(tempfile.mkdtemp(prefix="sweep-"))
        for key, tally in sweep(sample, place, *counts, with_rival=True).items():
            if tally:
                print(f"{sample}, {key}: {dict(sorted(tally.items()))}", flush=True)
        if list(place.glob(f"{sample}-*")):
            print(f"The copies at fault are in {place}")
        else:
            shutil.rmtree(place)
