"""Small inputs for each fuzz target to start from. As a program: seeds.py TARGET FOLDER."""
import gzip
import io
import json
import lzma
import re
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
sys.path.append(str(TESTS / "readers"))

import pftrace
from datfile import Dat
from perffile import Perf

IDLE, AUDIO, HOG = (0, "swapper/1"), (7, "audio", 49), (8, "hog", 19)
ACTIVITY = {
    "timer/hrtimer_start": ["void * hrtimer", "void * function", "s64 expires", "s64 softexpires"],
    "timer/hrtimer_expire_entry": ["void * hrtimer", "s64 now", "void * function"],
    "timer/hrtimer_expire_exit": ["void * hrtimer"],
    "sched/sched_pi_setprio": ["char comm[16]", "int pid", "int oldprio", "int newprio"],
    "sched/sched_process_fork": ["char parent_comm[16]", "int parent_pid", "char child_comm[16]",
                                 "int child_pid"],
    "raw_syscalls/sys_enter": ["long id"],
    "raw_syscalls/sys_exit": ["long id", "long ret"],
    "ftrace/funcgraph_entry": ["unsigned long func", "int depth"],
    "ftrace/funcgraph_exit": ["unsigned long func", "int depth", "u64 calltime", "u64 rettime"],
}


def written(writer):
    with tempfile.TemporaryDirectory() as folder:
        return writer.write(Path(folder) / "file").read_bytes()


def kept(name):
    return lzma.decompress((TESTS / "traces" / f"{name}.xz").read_bytes())


def late_wake(dat, start):
    dat.formats |= {key: (fields, '"' + " %ld" * len(fields) + '"') for key, fields in ACTIVITY.items()}
    dat.event(start, 1, "hrtimer_start", 7, hrtimer=64, function=0xC0001000, expires=start + 90)
    dat.switch(start + 10, 1, AUDIO, HOG)
    dat.event(start + 99, 1, "irq_handler_entry", 8, 8, irq=3, name="timer")
    dat.event(start + 100, 1, "hrtimer_expire_entry", 8, 8, hrtimer=64, now=start + 100)
    dat.waking(start + 110, 1, *AUDIO, by=8, flags=8)
    dat.event(start + 120, 1, "hrtimer_expire_exit", 8, 8, hrtimer=64)
    dat.event(start + 130, 1, "irq_handler_exit", 8, 8, irq=3, ret=1)
    dat.event(start + 140, 0, "sched_pi_setprio", 9, comm="hog", pid=8, oldprio=120, newprio=19)
    dat.switch(start + 3_000_000, 1, HOG, AUDIO, "D")
    dat.event(start + 3_000_001, 1, "kernel_stack", 8, caller=dat.pack("LL", 0xC0001004, 5))
    dat.marker(start + 3_000_010, 1, 7, "B|7|cycle")
    dat.event(start + 3_000_020, 1, "sys_enter", 7, id=1)
    dat.event(start + 3_000_030, 1, "funcgraph_entry", 7, func=0xC0001000)
    dat.event(start + 3_000_040, 1, "funcgraph_exit", 7, func=0xC0001000, calltime=5, rettime=15)
    dat.event(start + 3_000_050, 1, "sys_exit", 7, id=1, ret=-11)
    dat.marker(start + 3_000_060, 1, 7, "E|7")


def only_used_formats(dat):
    """Renumbering would spoil the records, so the rest shrink to nothing instead."""
    used = {struct.unpack_from(dat.order + "H", payload)[0]
            for records in dat.records.values() for time, payload in records if time is not None}
    dat.formats = {key: value if number in used else (["int a"], '"%d"')
                   for number, (key, value) in enumerate(dat.formats.items(), 1)}
    return dat


def dat_seeds():
    for layout in (6, "none", 8, "<"), (7, "none", 8, "<"), (7, "none", 4, ">"), (7, "zstd"), (7, "zlib"):
        dat = Dat(*layout, page_size=512)
        dat.names[9], dat.printk[0xD0000000] = "writer", "count %d of %s"
        dat.options = [(7, b"5\0"), (2, b"CPU: 1\nentries: 9\noverrun: 3\n\0"),
                       (14, dat.pack("IIQ", 3, 2, 0)),
                       (12, dat.pack("QII", 1, 1, 2) + 2 * dat.pack("I6q", 2, 9, 99, 1, 2, 1, 1))]
        late_wake(dat, 1000)
        dat.lose(1, 4)
        late_wake(dat, 10**9)
        dat.event(2 * 10**9, 0, "bprint", 9, fmt=0xD0000000, buf=dat.pack("i", -3) + b"ten\0")
        dat.marker(5, 0, 9, "C|9|depth|1.5", buffer="other")
        yield written(only_used_formats(dat))
        yield written(dat)[:-150]
        dat.report = kept("rt-wakeup_rt.txt")[:1500]
        yield written(dat)
    for name in "planted-lock-waking.dat", "planted-filtered.dat":
        yield (TESTS / "traces" / name).read_bytes()


BODIES = """vfs_read <-ksys_read
sys_ioctl(fd: ff, arg: 0x7f)
sys_ioctl -> 0xfffffffffffffff5
sys_enter: NR 1 (a, 2, 3, 4, 5, 6)
sys_exit: NR 1 = -4
tracing_mark_write: B|1|a: b
tracing_mark_write: S|1|load|3
tracing_mark_write: C|1|depth|2.5
tracing_mark_write: F|1|load|3
tracing_mark_write: E
#7     inner/outer(us):   12/14    ts:1499801089.066141940 count:3
#1     context    irq timer_latency   718508 ns
#1     context thread timer_latency   6718508 ns
53379      40354  24.40098   12265     22      0      9      0      3
open: (do_sys_open+0x0/0x80) path="/a b" n=-2
open_ret: (ksys_open+0x4/0x9 <- do_sys_open) ret=3
block_rq_issue: 8,16 WS 4096 () 2048 + 8 be,0,4 [dd]
block_rq_complete: 8,16 WS () 2048 + 8 be,0,4 [0]
workqueue_execute_start: work struct 00000000a1b2c3d4: function flush
workqueue_execute_end: work struct 00000000a1b2c3d4: function flush
cpu_frequency: state=1200000 cpu_id=3
cpu_idle: state=1 cpu_id=3
sched_switch: bash:1977 [120] S ==> cat:8 [120]
sched_wakeup: bash:1977 [120] success=1 CPU:003
sched_pi_setprio: comm=cat pid=8 oldprio=120 newprio=9
sched_process_fork: comm=cat pid=8 child_comm=cat child_pid=9
sched_process_exec: filename=/bin/sh pid=8 old_pid=9
task_rename: pid=8 oldcomm=cat newcomm=sh oom_score_adj=0
<user stack trace>
 => /lib/libc.so.6[+0xf8] <00007f00000000f8>""".splitlines()
HEADS = ["  bash-1977  [003] {}.993652: ", "  bash-1977    (   1977) [003] D.s23 {}.000001: ",
         "bash-1977    3d.H1  {}99us#: ", "one: bash-1977 [003] {}.000000001: (+5) ",
         "  bash    1977   3 9 00000002 00000005 [00{}b6] 1.234ms (+0.005ms): ",
         "<0>[   13.181644][  T139] bash-1977 [003] .... {}: "]
PERF_SCRIPT = """perf   141 [000]     6.703972:        sched:sched_waking: comm=a pid=16 prio=0 target_cpu=000
\tffffffffb80e18f2 try_to_wake_up+0x2d2 ([kernel.kallsyms])

perf 141/141 [000]     6.704000:     250000 cpu-clock:  ffffffffb80e18f2 main+0x4 (/bin/perf)
perf   141 [000]     6.705000: PERF_RECORD_SWITCH_CPU_WIDE OUT preempt  next pid/tid:    16/16
   a    16 [000]     6.706000: PERF_RECORD_LOST lost 57
"""


def text_seeds():
    for name in ("rt-same-priority.txt", "rt-same-priority.latency.txt", "rt-wakeup_rt.txt",
                 "rt-funcgraph.txt", "rt-funcgraph.abstime.txt"):
        yield kept(name)[:3200]
    lines = kept("rt-same-priority.txt").splitlines(True)
    yield b"".join(lines[3000:3040])
    log = kept("stock-sysrq-z.dmesg.txt")
    yield log[log.index(b"Dumping ftrace") - 16:][:2000]
    for head in HEADS:
        yield "".join((body if body.startswith(" =>") else head.format(i) + body) + "\n"
                      for i, body in enumerate(BODIES, 10)).encode()
    yield PERF_SCRIPT.encode()
    yield b"Attaching 2 probes...\n1000 1 222 B|222|mix\n3500 1 222 E|222\nLost 3 events\n"
    yield b" 1)   0.5 us    |  a();\n ------\n 1)  cat-7  =>  sh-9  \n ------\n 1)  |  /* B|1|x */\n"
    short = b"".join(lines[3000:3004]) + b"CPU:1 [LOST 12 EVENTS]\n##### CPU 2 buffer started ####\n"
    yield from (gzip.compress(short, mtime=0), lzma.compress(short), short.decode().encode("utf-16"),
                subprocess.check_output(["zstd"], input=short), b"TRACE:\n" + zlib.compress(short),
                b"> \033[01;31m" + short.replace(b"\n", b"\r\n> "),
                b'<!DOCTYPE html>\n<script class="trace-data" type="application/text">\n' + short)


def perf_seeds():
    for layout in ({}, {"pipe": True}, {"order": ">", "long_size": 4, "attr_size": 64},
                   {"identifier": False}, {"compress": True}, {"tracepoints": []},
                   {"tracepoints": [], "pipe": True}):
        perf = Perf(**layout)
        perf.dat.formats = {key: perf.dat.formats[key] for key in perf.tracepoints}
        perf.build_ids = {"[kernel.kallsyms]": "ab" * 20, "/nowhere/tool": "cd" * 20}
        perf.map(0, -1, 0xFFFFFFFF9A000000, 0x9000, 0xFFFFFFFF9A000000, "[kernel.kallsyms]_text")
        perf.map(100, 7, 0x500000, 0x1000, 0, "/nowhere/tool")
        perf.fork(200, 8, 7)
        perf.comm(300, 8, "other", is_exec=True)
        for base in 1000, 5_000_000:
            if perf.tracepoints:
                perf.tracepoint(base + 700, 1, "sched_switch", 0, next_pid=7, next_comm="w")
                perf.tracepoint(base + 900, 1, "sched_switch", 7, prev_pid=7, prev_state=1)
                perf.tracepoint(base, 0, "sched_waking", 0, pid=7, comm="w", prio=120)
            perf.note(15, perf.pack("ii", 7, 7), base + 700, 1, 8, misc=3 << 13)
            perf.sample(base + 800, 1, 7, [2**64 - 128, 0xFFFFFFFF9A000410, 2**64 - 512, 0x500010])
            perf.note(2, perf.pack("QQ", 1, 57), base + 950, cpu=1)
            perf.end_round()
        yield written(perf)


def perfetto_seeds():
    idle, audio, hog = (*IDLE, 120), AUDIO, HOG
    timer = {"hrtimer": 0xFFFF0040, "function": 0xC0001000}
    rows = [pftrace.switch(900, idle, audio, 0),
            {**pftrace.event(1000, 7, "hrtimer_start", **timer, expires=1090, softexpires=1090), "symbol": "hrtimer_wakeup"},
            pftrace.switch(1010, audio, hog), pftrace.event(1100, 8, "hrtimer_expire_entry", **timer, now=1100),
            pftrace.waking(1110, 8, audio, 1, 8), pftrace.event(1120, 8, "hrtimer_expire_exit", **timer),
            pftrace.switch(3_000_000, hog, audio, 2), pftrace.event(3_000_010, 7, "print", buf="B|7|cycle\n"),
            pftrace.event(3_000_020, 7, "sys_enter", id=1, args=[1, 2]),
            pftrace.event(3_000_030, 7, "contention_begin", lock_addr=3, flags=-1, name="x")]
    described = pftrace.packet({1: {1: 0, 3: 1, 5: 2, 6: 5, 7: 9, 8: {1: 70}, 2: [{1: 50, 2: 7, 65536: {1: 4}}, {1: 60, 600: {1: "a"}}],
                                    11: {1: 65536, 3: "own", 2: {1: "tick", 2: {1: "n", 3: 1, 5: 3}}}}})
    about = (pftrace.system("4.9.0") + pftrace.packet({2: {1: {1: 7, 2: 2, 3: "/bin/a"}, 2: {1: 8, 2: "b", 3: 7}}}) +
             pftrace.packet({34: {1: 2, 2: {1: 0, 3: 5}}}) + pftrace.packet({35: {1: {3: 1, 18: 1}}}))
    for compact in True, False:
        yield about + pftrace.recorded({1: rows}, compact) + described
    yield pftrace.packet({33: {2: {1: {100: {35: 7}}}}}) + pftrace.recorded({1: rows})
    yield pftrace.program() + pftrace.recorded({1: rows}) + pftrace.packet(
        {8: 5, 135: {1: {2: 7, 3: 8}, 5: {1: {1: "f", 2: "a.py"}}, 9: {2: "wall"}}}) + pftrace.packet(
        {11: {16: 9, 23: "old", 6: {2: ord("b"), 6: 1, 19: 8}}})
    for how in "zlib", "zstd":
        yield pftrace.compressed(pftrace.program(), how)


def chrome_seeds():
    listed = [{"ph": phase, "pid": 7, "tid": "io" if phase == "X" else 8, "ts": 10.5 + at, "dur": 3, "id": "0x1",
               "name": "thread_name", "cat": "é😀", "args": {"name": "a", "n": 1.5, "deep": [{"x": "}"}]}}
              for at, phase in enumerate("MBXXbSiCFeEs")]
    text = "a-8 [001] .... 0.000010: tracing_mark_write: trace_event_clock_sync: parent_ts=0.000009\n"
    yield json.dumps(listed)[:-1].encode()
    yield json.dumps({"traceEvents": listed, "systemTraceEvents": text + HEADS[0].format(1) + BODIES[22]}).encode()


def archive_seeds():
    text = HEADS[0].format(1).encode() + b"cpu_idle: state=1 cpu_id=3\n"
    for files in ({"a/trace": text}, {"a.gz": gzip.compress(text, mtime=0), "../b": b'[{"ph":"i","ts":1}]'},
                  {"s/kernel/metadata": b"/* CTF 1.8 */", "s/kernel/channel0_0": b"\xc1\x1f\xfc\xc1"}):
        zipped, tarred = io.BytesIO(), io.BytesIO()
        with zipfile.ZipFile(zipped, "w") as one, tarfile.open(mode="w", fileobj=tarred) as other:
            for name, data in files.items():
                one.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
                entry = tarfile.TarInfo(name)
                entry.size = len(data)
                other.addfile(entry, io.BytesIO(data))
        yield from (zipped.getvalue(), tarred.getvalue()[:3072])


def filter_seeds():
    manual = (TESTS.parent / "docs/filters.md").read_text()
    yield from (text.replace("\\|", "|").encode() for text in re.findall(r"`([^`\n]+)`", manual))
    yield b'sched_switch: !(prev_pid + 1 > next_pid * 2 || next_comm !~ "^a.*") && (prev_prio << 2) % 7'


def session_seeds():
    for path in sorted((TESTS / "workbench/sessions").iterdir()):
        text = re.sub(rb"\s+", b" ", path.read_bytes())
        yield text
        # Without these it fits any trace, and so its view, marks and focus are used too.
        yield re.sub(rb', "start_ns": \d+, "events": \d+', b"", text)


def preset_seeds():
    yield from (path.read_bytes() for path in sorted((TESTS / "capture").glob("*.preset")))


def arguments_seeds():
    for line in ("record -d 2 -o out.dat --preset scheduler --cpus 1,4-7 -b 64 -- sleep 1",
                 "record -e sched -f prev_prio<100 -R traceoff -M 0x1,f2 -P 31,54 -c --print",
                 "record -p function_graph -g vfs_* --max-graph-depth 3 -O nosleep-time -F true",
                 "record --stop-over 500us --task audio --set osnoise/period_us=5 --supervised",
                 "record --kprobe o=vfs_read --usdt a:b:c --counters cycles --bpftrace script.bt",
                 "record --extract --instance one --consume --ssh box --ssh-command ssh",
                 "record -p blk --block-device sda --save-preset mine", "check --events sched* --json",
                 "check --overhead -e irq"):
        yield line.replace(" ", "\0").encode()


# For each target: its program, and its seeds.
TARGETS = {"dat": ("trace", dat_seeds), "text": ("trace", text_seeds), "perf": ("trace", perf_seeds),
           "perfetto": ("trace", perfetto_seeds), "chrome": ("trace", chrome_seeds),
           "archive": ("trace", archive_seeds),
           "filter": ("filter", filter_seeds), "session": ("session", session_seeds),
           "preset": ("preset", preset_seeds), "arguments": ("arguments", arguments_seeds)}


def write_seeds(target, folder):
    """Returns their paths."""
    seeds = {folder / f"seed-{i}": seed for i, seed in enumerate(TARGETS[target][1]())}
    for path, seed in seeds.items():
        path.write_bytes(seed)
    return list(seeds)


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]))
