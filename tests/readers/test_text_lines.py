"""Text traces line by line: each kernel's layouts, text as people save it, and damage."""
import gzip
import lzma
import random
import subprocess
import zlib

import pytest
from datfile import Dat
from reading import (content, damage, essence, events, latencies, load_all, stacks, survives,
                     warnings)
from support import report, trace, wakeline

SWITCH = ("sched_switch: prev_comm={} prev_pid={} prev_prio=120 prev_state={} ==> next_comm={} "
          "next_pid={} next_prio=120")
CLEAN = "".join(content("rt-same-priority.txt").decode().splitlines(True)[3:400])


@pytest.fixture
def save(tmp_path):
    def write(text, name="trace.txt"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name
    return write


@pytest.mark.parametrize("head, time, flags", [
    ("            bash-1977  [003] 17284.993652:", 17284993652000, ""),
    ("            bash-1977  [003] dNh2 17284.993652:", 17284993652000, "dNh2."),
    ("            bash-1977  [003] d.Lh213 17284.993652:", 17284993652000, "dlh23"),
    ("            bash-1977    (   1977) [003] D.s23     1.000001:", 1000001000, "D.s23"),
    ("bash-1977 (-----) [003] ...1 1.000000123:", 1000000123, "...1."),
    ("    bash-1977    3d.H1  388199us#:", 388199000, "d.H1."),
    ("            bash    1977   3 9 00000002 00000005 [0012a7b6] 1.234ms (+0.005ms):",
     0x12a7b6 * 1000, "d.h2."),
])
def test_columns(save, head, time, flags):
    [event] = events(save(head + " cpu_idle: state=1 cpu_id=3\n"))
    assert [event[key] for key in ("time_ns", "cpu", "pid", "task", "flags", "fields")] == [
        time, 3, 1977, "bash", flags, {"state": 1, "cpu_id": 3}]


@pytest.mark.parametrize("name", [b"Web Content", b"tmux: server", b"a-1 [002] x", b"x pid=1 prio=2",
                                  b"k=v ==> z", b"-", b"a-1 0.... 1: x", b"caf\xe9", b"a:1 [2]"])
@pytest.mark.parametrize("layout", [b"%16s-%-7d [001] d..2. %s: ", b"%16s %5d [001] %s: sched:"])
def test_any_task_name(save, name, layout):
    path = save(
        layout % (b"other", 5, b"1.000000") +
        b"sched_waking: comm=%s pid=77 prio=120 target_cpu=001\n" % name +
        layout % (b"other", 5, b"1.000250") +
        SWITCH.format("other", 5, "S", "%s", 77).encode() % name + b"\n" +
        layout % (name, 77, b"1.000300") + SWITCH.format("%s", 77, "S", "other", 5).encode() % name)
    assert [(event["pid"], event["cpu"]) for event in events(path)] == [(5, 1), (5, 1), (77, 1)]
    task = latencies(path)[77]
    assert (task["name"], task["max_ns"]) == (name.decode(errors="backslashreplace"), 250000)


@pytest.mark.parametrize("body, name, fields", [
    ("vfs_read <-ksys_read", "function", {"ip": "vfs_read", "parent_ip": "ksys_read"}),
    ("read+0x4/0x2c [ext4] <ffffffff81> <-vfs_read+0x5f/0xe0 <ffffffff82>", "function",
     {"ip": "read", "parent_ip": "vfs_read"}),
    ("sys_ioctl(fd: ff, arg: 0x7f)", "sys_enter_ioctl", {"fd": 255, "arg": 127}),
    ("sys_recvmsg -> 0xfffffffffffffff5", "sys_exit_recvmsg", {"ret": -11}),
    ("sys_enter: NR 1 (a, 2, 3, 4, 5, 6)", "sys_enter", {"id": 1, "args": [10, 2, 3, 4, 5, 6]}),
    ("0: B|1|a: b", "print", {"ip": "0", "buf": "B|1|a: b"}),
    ("#7     inner/outer(us):   12/14    ts:1499801089.066141940 count:3", "hwlat",
     {"seqnum": 7, "duration": 12, "outer_duration": 14, "tv_sec": 1499801089,
      "tv_nsec": 66141940, "count": 3}),
    ("#1     context thread timer_latency   6718508 ns", "timerlat",
     {"seqnum": 1, "context": 1, "timer_latency": 6718508}),
    ('open: (do_sys_open+0x0/0x80) path="/a b" n=-2', "open",
     {"__probe_ip": "do_sys_open", "path": "/a b", "n": -2}),
    ("block_rq_issue: 8,16 WS 4096 () 2048 + 8 be,0,4 [dd]", "block_rq_issue",
     {"dev": 8 << 20 | 16, "rwbs": "WS", "bytes": 4096, "cmd": "", "sector": 2048, "nr_sector": 8,
      "comm": "dd"}),
    ("sched_migrate_task: comm=a b pid=3 prio=120 load=9 orig_cpu=0 dest_cpu=1", "sched_migrate_task",
     {"comm": "a b", "pid": 3, "prio": 120, "load": 9, "orig_cpu": 0, "dest_cpu": 1}),
])
def test_bodies(save, body, name, fields):
    [event] = events(save(f"            bash-1977  [003] .... 1.000000: {body}\n"))
    assert (event["event"], event["fields"]) == (name, fields)


@pytest.mark.parametrize("columns, pid, cpu", [
    (" 2) {duration:14}|  ", -1, 2),
    ("{time:12.6f} |   2)   a b-298   | {duration:14}|  ", 298, 2),
    ("{time:12.6f} |   2)  <idle>-0    |  d..2. | {duration:14}|  ", 0, 2),
    ("{micro:9d} us |   2)  bash-1507  |  d... | {duration:14}|  ", 1507, 2),
    ("{duration:14}|  ", -1, 0),
])
def test_graph_columns(save, columns, pid, cpu):
    rows = [("", "outer() {"), ("  0.500 us", "  leaf [ext4](); /* = 0x0 */"),
            ("", "  /* cpu_idle: state=1 cpu_id=2 */"), ("", "  /* B|1|step */"),
            ("$ 1234567 us", "}"), ("+ 12.000 us", "} /* unseen */")]
    listed = events(save("".join(columns.format(time=5 + 2 * i, micro=2 * 10**6 * i, duration=duration) +
                                 body + "\n" for i, (duration, body) in enumerate(rows))))
    assert {(event["pid"], event["cpu"]) for event in listed} == {(pid, cpu)}
    assert [(e["event"], e["fields"].get("func"), e["fields"].get("depth"),
             e["fields"].get("rettime", 0) - e["fields"].get("calltime", 0)) for e in listed] == [
        ("funcgraph_entry", "outer", 0, 0), ("funcgraph_entry", "leaf", 1, 0),
        ("funcgraph_exit", "leaf", 1, 500), ("cpu_idle", None, None, 0), ("print", None, None, 0),
        ("funcgraph_exit", "outer", 0, 1234567000), ("funcgraph_exit", "unseen", 0, 12000)]


def test_a_graphs_banner_tells_the_task(save):
    rule = " " + "-" * 42 + "\n"
    path = save(f" 1)   0.5 us    |  a();\n{rule} 1)  cat-7  =>  sh-9  \n{rule}\n 1)   0.5 us    |  b();\n")
    assert [(event["pid"], event["task"]) for event in events(path)[2:]] == [(9, "sh")] * 2
    assert "could not be read" not in warnings(path)


def test_user_stacks(save):
    path = save("   cat-7  [000] .... 1.000000: <user stack trace>\n"
                " => /lib/libc.so.6[+0xf8] <00007f00000000f8>\n =>  <00007f0000001000>\n")
    assert stacks(path) == [["user_stack", "libc.so.6+0xf8|libc.so.6", "0x7f0000001000|"]]


def test_a_counting_clock_gives_no_durations(save):
    path = save("            bash-1977  [003] d..2.     40213376: cpu_idle: state=1 cpu_id=3\n")
    assert not report("info", path)["nanoseconds"]


@pytest.mark.parametrize("states, preemptions", [((256, 128, 1), 1), ((4096, 1026, 1), 1),
                                                 ((1024, 512, 1), 1), ((2048, 1026, 0), 2)])
def test_numbered_states(save, states, preemptions):
    text = ""
    for i, state in enumerate(states):
        for time, fields in (1, ("a", 7, state, "b", 8)), (2, ("b", 8, 1, "a", 7)):
            text += f"  x-{fields[1]} [000] {i}.00000{time}: {SWITCH.format(*fields)}\n"
    assert latencies(save(text.replace(" ==>", "")), "--kind", "preempt")[7]["count"] == preemptions


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def swap_neighbours(text):
    lines = text.splitlines(True)
    for i in range(9, len(lines) - 1, 2):
        lines[i], lines[i + 1] = lines[i + 1], lines[i]
    return "".join(lines)


SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "adb": lambda text: "capturing trace... done\r\r\nTRACE:\r\r\n" + text.replace("\n", "\r\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "prompts": lambda text: f"Trace of 12 May\n\nme@box:~$ sudo cat trace\n{text}^C\nme@box:~$ ",
    "colour": each_line(lambda line: "\033[01;31m\033[K" + line.replace("sched", "\033[msched")),
    "mail": each_line(lambda line: "> > " + line),
    "no-break spaces": lambda text: text.replace("  ", "\xa0 "),
    "dmesg": each_line(lambda line: "<0>[   13.181644][  T139] " + line),
    "journal": each_line(lambda line: "Dec 25 12:00:00 box kernel: " + line),
    "unterminated": str.rstrip,
    "out of order": swap_neighbours,
    "gzip": lambda text: gzip.compress(text[:999].encode()) + gzip.compress(text[999:].encode()),
    "xz": lambda text: lzma.compress(text.encode("utf-16")),
    "zstd": lambda text: subprocess.check_output(["zstd"], input=text.encode()),
    "atrace -z": lambda text: b"TRACE:\n" + zlib.compress(text.encode()),
    "systrace": lambda text: ('<!DOCTYPE html>\n<script>\n  a-1 [000] 1.000000: x: y\n</script>\n'
                              f'<script class="trace-data" type="application/text">\n{text}</script>'),
    "systrace with JSON": lambda text: (f'<html>\n<script class="trace-data">\n{text}</script>\n'
                                        '<script class="trace-data">\n{"a": []}  </script>\n</html>'),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_text_as_people_save_it(save, saving):
    path = save(SAVINGS[saving](CLEAN), "saved")
    assert events(path) == events(save(CLEAN))
    assert warnings(path) == ("The text ends in the middle of a line, so it may be cut off."
                              if saving == "unterminated" else "")


@pytest.mark.parametrize("name", ["rt-preempted.dat", "stock-sched.perf.data", "rt-wakeup_rt.txt"])
def test_compressed_on_standard_input(save, name):
    with subprocess.Popen(["gzip", "-1c", save(content(name))], stdout=subprocess.PIPE) as pipe:
        assert events("-", stdin=pipe.stdout) == events(save(content(name)))


@pytest.mark.parametrize("saving", ["gzip", "xz", "zstd"])
def test_a_cut_archive_keeps_its_start(save, saving):
    whole = content("rt-same-priority.txt")
    packed = subprocess.check_output([saving, "-1"], input=whole)
    path = save(packed[:len(packed) // 2], "cut")
    assert 2000 < report("info", path)["events"] < 9711
    assert "compressed data is cut off" in warnings(path)


@pytest.mark.parametrize("tool, piece", [("gzip", 1), ("zstd", 1), ("xz", 65536)])
def test_a_cut_archive_gives_what_its_own_tool_does(save, tool, piece):
    packed = subprocess.check_output([tool, "-1"], input=content("rt-same-priority.txt"))
    packed = packed[:len(packed) // 3]
    text = subprocess.run([tool, "-dc"], input=packed, capture_output=True).stdout
    assert events(save(packed, "cut")) == events(save(text[:len(text) // piece * piece]))


def test_a_wrong_gzip_checksum_is_noticed(save):
    packed = gzip.compress(content("rt-same-priority.txt"))
    assert "damaged" in warnings(save(packed[:-8] + bytes(4) + packed[-4:]))


def test_a_whole_systrace_page_gives_no_warning():
    assert warnings(trace("whole-systrace.html")) == ""


def test_unreadable_lines_are_counted(save):
    lines = CLEAN.splitlines(True)
    lines[49:49] = ["what is this\n", "x" * 3_000_000 + "\n"]
    path = save("".join(lines))
    assert "2 lines could not be read. The first is line 50: “what is this”" in warnings(path)
    assert events(path) == events(save(CLEAN, "clean.txt"))


def test_cut_lines_make_no_wrong_event(save):
    lines = [line for line in CLEAN.splitlines(True) if "sched_switch" in line][:5]
    whole = essence(events(save("".join(lines))))
    for size in range(30, len(lines[4]) - 4, 9):
        path = save(lines[0][size:] + "".join(lines[1:4]) + lines[4][:size])
        assert essence(events(path)) == whole[1:4]
        assert "could not be read" in warnings(path)


def test_lines_far_apart_in_a_long_file(save):
    lines = [f"  task-5 [00{i % 2}] .... {10 + i / 1e6:.6f}: count: n={i} pad={'x' * 100}\n"
             for i in range(30000)]
    for i in range(0, 29000, 1000):
        lines[i], lines[i + 700] = lines[i + 700], lines[i]
    lines[5] = lines[5].replace(" 10.", " 99.")
    path = save("".join(lines))
    assert [event["fields"]["n"] for event in events(path)] == [*range(5), *range(6, 30000)]
    assert "far out of line" in warnings(path)


@pytest.mark.parametrize("note, lost", [("CPU:1 [LOST 12 EVENTS]", 12), ("CPU:1 [LOST EVENTS]", 0),
                                        ("CPU:1 [12 EVENTS DROPPED]", 12)])
def test_lost_events(save, note, lost):
    path = save("  a-5 [001] 1.000000: sched_waking: comm=b pid=6 prio=120 target_cpu=001\n"
                f"{note}\n  a-5 [001] 3.000000: {SWITCH.format('a', 5, 'S', 'b', 6)}\n")
    info = report("info", path)
    assert (info["gaps"], info["lost_events"]) == (1, lost)
    assert (latencies(path)[6]["count"], latencies(path)[6]["uncertain"]) == (0, 1)


@pytest.mark.parametrize("version, codec", [(6, "none"), (7, "none"), (7, "zstd")])
def test_a_report_inside_a_trace_dat(save, tmp_path, version, codec):
    dat = Dat(version, codec)
    dat.report = content("rt-wakeup_rt.txt")
    assert events(dat.write(tmp_path / "trace.dat")) == events(save(dat.report))
    assert report("info", tmp_path / "trace.dat")["format_detail"].endswith(
        ", wakeup_rt, worst case 1855 µs for migration/2-41")


@pytest.mark.parametrize("name", ["rt-wakeup_rt.txt", "rt-funcgraph.abstime.txt",
                                  "stock-sysrq-z.dmesg.txt", "rt-same-priority.txt"])
def test_changed_bytes_never_crash(save, name):
    data, rng = content(name)[:25000], random.Random(3)
    for _ in range(5):
        for _ in range(len(data) // 1200):
            data = damage(data, rng)
        assert survives(save(data))[0]


@pytest.mark.parametrize("data, advice", [
    (b"7z\xbc\xaf\x27\x1c", "7z x"), (b"\x7fELF\2\1", "a program"), (b'{"name": "x"}', "not a trace"),
    (b"1 2 3 4\n5 6 7 8\n", "not a trace"), (b"int main() {\n  go();\n}\n", "not a trace"),
])
def test_other_formats_are_named(save, data, advice):
    assert advice in wakeline("info", save(data), status=1).stderr


LINES = "Attaching 2 probes...\n{0}1000 1 222 B|222|mix\n{0}3500 1 222 E|222\n{0}4000 0 9 hello\n"


def test_a_scripts_lines(save):
    path = save(LINES.format("") + "Lost 3 events\n")
    assert essence(events(path)) == [(1000, 1, 222, "print", "B|222|mix"),
                                     (3500, 1, 222, "print", "E|222"), (4000, 0, 9, "print", "hello")]
    assert load_all(path)["span"] == [["<...>", "mix", "2500"]]
    assert report("info", path)["lost_events"] == 3


def test_a_scripts_lines_over_a_trace(save, tmp_path):
    dat = Dat(clock="mono")
    dat.switch(500, 1, (0, "swapper/1"), (222, "audio"))
    dat.marker(2000, 0, 9, "from the kernel")
    base, lines = dat.write(tmp_path / "trace.dat"), save(LINES.format(""), "lines.txt")
    loaded = load_all(lines, base)
    assert [row[:2] for row in loaded["event"]] == [
        ["500", ""], ["1000", "lines.txt"], ["2000", ""], ["3500", "lines.txt"], ["4000", "lines.txt"]]
    assert [row[2] for row in loaded["event"][1:3]] == ["B|222|mix",
                                                        "tracing_mark_write: from the kernel"]
    assert (loaded["span"], loaded["warning"]) == ([["audio", "mix", "2500"]], [])
    assert "do not overlap" in load_all(base, save(LINES.format("77")))["warning"][0][0]
    assert "“local” clock" in load_all(trace("rt-preempted.dat"),
                                       save(LINES.format("1000000")))["warning"][0][0]
    assert "Only Chrome JSON and a script’s lines" in load_all(base, base)["error"][0][0]


@pytest.mark.parametrize("head", ["  a-{} (     5) [001] .... 1.00000{}: ", "a 5/{} [001] 1.00000{}: power:"])
def test_a_column_tells_the_process(save, head):
    path = save("".join(head.format(tid, tid) + "cpu_idle: state=1 cpu_id=1\n" for tid in (5, 6)))
    assert load_all(path)["thread"] == [["5", "5"], ["6", "5"]]


def test_lines_in_an_unknown_layout_are_counted(save):
    path = save("# tracer: blk\n#\n  7,0    1   160.637521275   252  Q  WS 0 + 128 [dd]\n")
    assert "1 line could not be read" in warnings(path)
