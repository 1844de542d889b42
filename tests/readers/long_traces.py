"""Long traces, made by repeating a short one at later times. As a program: KIND MEGABYTES PATH."""
import json
import lzma
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import pftrace
from ctffile import Ctf, cycle

TRACES = Path(__file__).resolve().parent.parent / "traces"
SECONDS_APART = 10


def kept(name):
    return lzma.decompress((TRACES / f"{name}.xz").read_bytes())


def repeat_text(text, size, path):
    body = b"".join(line for line in text.splitlines(True) if not line.startswith((b"#", b"cpus=")))
    pieces = re.split(rb"(?m)^(.*?)(\d+)(?=\.\d{6}(?:\d{3})?(?::| \|))", body)
    template = b"".join(b"%d" if i % 3 == 2 else piece.replace(b"%", b"%%")
                        for i, piece in enumerate(pieces))
    seconds = [int(piece) for piece in pieces[2::3]]
    with open(path, "wb") as file:
        for shift in range(0, SECONDS_APART * max(size // len(body), 1), SECONDS_APART):
            file.write(template % tuple(second + shift for second in seconds))


def event_text(size, path):
    repeat_text(kept("rt-same-priority.txt"), size, path)


def graph_text(size, path):
    repeat_text(kept("rt-funcgraph.abstime.txt"), size, path)


def perf_script(size, path):
    with tempfile.NamedTemporaryFile() as data:
        data.write(kept("stock-sched.perf.data"))
        data.flush()
        repeat_text(subprocess.check_output(["perf", "script", "--force", "--ns", "-i", data.name]),
                    size, path)


def script_lines(size, path):
    with open(path, "w") as file:
        file.writelines(f"{10**12 + 1000 * i} {i % 4} {100 + i % 4} {'E' if i & 4 else 'B|100|cycle'}\n"
                        for i in range(size // 27))


def perf_data(size, path):
    """Repeats the samples of a `perf sched record`, whose time is the fourth word."""
    whole = kept("stock-sched.perf.data")
    start, length = struct.unpack_from("<QQ", whole, 40)
    samples, stamps, at = bytearray(), {}, start
    while at < start + length:
        kind, _, record_size = struct.unpack_from("<IHH", whole, at)
        if kind == 9:
            stamps[len(samples) + 32] = struct.unpack_from("<Q", whole, at + 32)[0]
            samples += whole[at:at + record_size]
        at += record_size
    samples += struct.pack("<IHH", 68, 0, 8)
    repeats = size // len(samples)
    added = repeats * len(samples)
    n_features = int.from_bytes(whole[72:104], "little").bit_count()
    with open(path, "wb") as file:
        file.write(whole[:48] + struct.pack("<Q", length + added) + whole[56:start + length])
        for repeat in range(1, repeats + 1):
            for place, time in stamps.items():
                struct.pack_into("<Q", samples, place, time + repeat * SECONDS_APART * 10**9)
            file.write(samples)
        for offset, feature_size in struct.iter_unpack("<QQ", whole[at:at + 16 * n_features]):
            file.write(struct.pack("<QQ", offset + added, feature_size))
        file.write(whole[at + 16 * n_features:])


def ctf(size, path):
    trace, packet_size = Ctf(path), 1 << 16
    for number in range(max(size // packet_size // 4, 1)):
        for cpu in range(4):
            first = 1000 + 5000 * (4 * 420 * number + cpu)
            trace.packet(cpu, [row for i in range(420) for row in cycle(first + 20000 * i)], number,
                         size=packet_size)


def perfetto(size, path, only=""):
    """Times are varints, so one copy is made where they have room, and its times are replaced."""
    wakeline = Path(os.environ.get("WAKELINE_BUILD", TRACES.parent.parent / "build")) / "wakeline"
    rows = {cpu: [row for row in own if row["name"].startswith(only)]
            for cpu, own in pftrace.rows_of(wakeline, TRACES / "rt-cyclictest-hackbench.dat").items()}
    for own in rows.values():  # Each copy begins and ends idle.
        switches = [i for i, row in enumerate(own) if row["name"] == "sched_switch"]
        first = next(i for i in switches if own[i]["fields"]["prev_pid"] == 0)
        own[:] = own[first:max(i for i in switches if own[i]["fields"]["next_pid"] == 0) + 1]
    # Of a time's seven bytes, the last two count copies, which lie 2**35 ns apart.
    mark = 0x55 << 42 | 0x6B << 35
    data = pftrace.recorded(rows, True, mark - min(own[0]["time"] for own in rows.values()), tells_ends=False)
    marked = pftrace.varint(mark)[5:]
    with open(path, "wb") as file:
        file.write(pftrace.system())
        for copy in range(max(size // len(data), 1)):
            file.write(re.sub(rb"(?<=[\x80-\xff]{5})" + re.escape(marked),
                              lambda _: pftrace.varint(128 + copy), data))


def chrome_json(size, path):
    with open(path, "w") as file:
        file.write("[\n")
        file.writelines(json.dumps({"ph": "X", "pid": 100, "tid": 100 + i % 4, "cat": "audio", "name": f"step {i % 50}",
                                    "ts": 10**9 + i + 0.25, "dur": 2.5, "args": {"frame": i}}) + ",\n"
                        for i in range(size // 130))


KINDS = {"perfetto": perfetto, "perfetto-sched": lambda size, path: perfetto(size, path, only="sched_"),
         "chrome-json": chrome_json,
         "event-text": event_text, "graph-text": graph_text, "perf-script": perf_script,
         "script-lines": script_lines, "perf-data": perf_data, "ctf": ctf}

if __name__ == "__main__":
    KINDS[sys.argv[1]](int(float(sys.argv[2]) * 1e6), Path(sys.argv[3]))
