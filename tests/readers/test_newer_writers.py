"""What Linux 7, trace-cmd 3.4 and the perf and LTTng of that time write."""
import re
import struct
import tarfile
from collections import Counter

import pytest
from ctffile import Ctf
from datfile import Dat
from perffile import CALLCHAIN, RAW, Perf
from reading import content, events, latencies, output, stacks, trace_cmd, unpacked, warnings
from support import report, trace, wakeline


@pytest.fixture
def sample(tmp_path):
    return lambda name: unpacked(f"newer/{name}", tmp_path)


@pytest.fixture(scope="module")
def lttng(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lttng")
    with tarfile.open(trace("newer/lttng.tar.xz")) as archive:
        archive.extractall(folder)
    return folder


def totals(path, by):
    return {row["name"]: row for row in report("stats", path, "--by", by)["rows"]}


def requests(path):
    return {name: (row["reads"], row["writes"], row["bytes"]) for name, row in totals(path, "block").items()}


def text_trace(tmp_path, *bodies, flags="....."):
    path = tmp_path / "trace.txt"
    path.write_text("".join(f"    server-80    [000] {flags}   1.{i:06d}: {body}\n"
                            for i, body in enumerate(bodies, 1)))
    return path


def test_blk_records_overrule_the_format_that_a_recorder_wrote(sample, tmp_path):
    assert requests(sample("blk-7.2.dat")) == {"7,0": (10, 0, 40960)}
    wakeline("cut", sample("blk-7.2.dat"), "-o", tmp_path / "cut.dat")
    assert requests(tmp_path / "cut.dat") == {"7,0": (10, 0, 40960)}
    assert requests(sample("blk-id14.dat")) == {"8,0": (1, 0, 4096)}


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("version", [1, 2])
def test_blk_records_without_a_format(tmp_path, order, version):
    dat = Dat(order=order)
    dat.formats["ftrace/user_stack"] = (["int tgid"], '"%d"')
    # With 16 bytes of payload, the old structure has the new one's size.
    for time, action in (1000, 7), (3000, 8):
        action, device = 2 << 16 | action, 8 << 20
        rest = (dat.pack("IIIIHH16x", action, 7, device, 0, 0, 16) if version == 1 else
                dat.pack("IQIIHH12x", 7, action, device, 16, 0, 0))
        dat.records["", 0].append((time, dat.pack("HBBiQQI", len(dat.formats) + 1, 0, 0, 7, 0, 64, 512) + rest))
    assert requests(dat.write(tmp_path / "blk.dat")) == {"8,0": (0, 1, 512)}


def test_a_recorded_buffer_of_the_last_boot():
    listed = events(trace("last-boot.dat"))
    assert {event["text"].split()[0] for event in listed if event["event"] == "function"} == {"vfs_read"}
    assert totals(trace("last-boot.dat"), "timer")["tick_nohz_handler"]["count"] == 74


def test_the_last_boot_has_its_own_addresses_and_tasks(tmp_path):
    dat = Dat()
    dat.names = {7: "of-this-boot"}
    dat.symbols = {0x81000000: "_text", 0x81000100: "vfs_read", 0x81009000: "_etext",
                   0xC0001010: "fat_read\t[fat]", 0xC0001800: "fat_write\t[fat]", 0xC0005000: "new\t[new]"}
    dat.printk = {0x81008000: "hello"}
    dat.options.append((24, b"old:92000000\t[kernel]\nc0400000\tfat\nc0500000\tgone\nc0600000\tlast\n\0"))
    for time, ip in enumerate([0x92000108, 0xC0400020, 0xC0500020], 1):
        dat.event(time, 0, "bputs", 7, 0, "old", ip=ip, str=0x92008000)
    path = dat.write(tmp_path / "old.dat")
    wakeline("cut", path, "-o", tmp_path / "cut.dat")
    for listed in events(path), events(tmp_path / "cut.dat"):
        assert [(event["task"], event["text"]) for event in listed] == [
            ("<...>", f"{name}: hello") for name in ("vfs_read", "fat_read", "[gone]")]
    assert warnings(path) == ""

    dat.event(5, 0, "bputs", 7, ip=0x81000108, str=0x81008000)
    assert events(dat.write(path))[-1]["text"] == "vfs_read: hello" and "earlier boot" in warnings(path)


def test_the_fields_option_changes_nothing(sample):
    raw, plain = sample("fields.txt"), sample("nofields.txt")
    assert warnings(raw) == warnings(plain)
    for kind in "wakeup", "preempt", "timer":
        assert latencies(raw, "--kind", kind) == latencies(plain, "--kind", kind) != {}
    assert totals(raw, "timer") == totals(plain, "timer")


def test_the_fields_option_in_any_event(tmp_path):
    listed = events(text_trace(
        tmp_path, "made_up: prio=0xffffffff (-1) func=work+0x0/0x10 [ext4] (-1823675712) "
                  "on=(1) key='a'(97) page=0xffff8dd39be21db8 (-125534983807560) comm=a (1)",
        "print: ip=tracing_mark_write+0x1c/0x40 (-1823675712) buf=x=0xf (15)"))
    assert int(str(listed[0]["fields"].pop("page")), 0) == 0xffff8dd39be21db8
    assert listed[0]["fields"] == {"prio": -1, "func": "work", "on": 1, "key": 97, "comm": "a (1)"}
    assert listed[1]["fields"]["buf"] == "x=0xf (15)"


def test_system_calls_with_strings(sample):
    listed = events(sample("syscalls-7.2.txt"))
    assert len(listed) == len(re.findall(rb"^[^#]", content("newer/syscalls-7.2.txt"), re.M))
    assert all(event["system"] == "syscalls" for event in listed)
    opens = [event["fields"] for event in listed if event["event"] == "sys_enter_openat"]
    assert {fields["dfd"] for fields in opens} == {0xffffff9c}
    assert opens[0] == {"dfd": 0xffffff9c, "filename": 94063145495080, "__filename_val": "/tmp/x",
                        "flags": "O_WRONLY|O_CREAT|O_TRUNC", "mode": 0o666}
    assert ("x <- y.", 7) in [(event["fields"]["__buf_val"], event["fields"]["count"])
                              for event in listed if event["event"] == "sys_enter_write"]
    for name in "syscalls-7.2.txt", "syscalls-7.2.dat":
        assert '"/etc/ld.so.preload" mode=4' in totals(sample(name), "syscall")["access"]["longest_arguments"]


@pytest.mark.parametrize("calls", [
    [("sys_read(fd: a, buf: 10, count: 340)", {"fd": 10, "buf": 16, "count": 0x340})],
    [('sys_write(fd: 1, buf: 0x10 (00:01), count: 2)', {"fd": 1, "buf": 16, "count": 2}),
     ('sys_write(fd: 1, buf: 0x10 (61:22, ...) "a""..., count: 0x99)',
      {"fd": 1, "buf": 16, "__buf_val": 'a"', "count": 0x99})],
    [('sys_openat(dfd: 10, filename: 16 "a, b: c", flags: O_RDONLY)',
      {"dfd": 10, "filename": 16, "__filename_val": "a, b: c", "flags": "O_RDONLY"}),
     ('sys_openat(dfd: 10, filename: 16 "", flags: O_CREAT, mode: 0600)',
      {"dfd": 10, "filename": 16, "__filename_val": "", "flags": "O_CREAT", "mode": 0o600})]])
def test_each_spelling_of_arguments(tmp_path, calls):
    listed = events(text_trace(tmp_path, *(line for line, _ in calls)))
    assert [event["fields"] for event in listed] == [fields for _, fields in calls]


def test_calls_with_return_addresses(sample, tmp_path):
    plain = totals(sample("graph-plain.dat"), "function")
    assert (plain["outer"]["count"], plain["inner"]["total_ns"]) == (3, 90_000)
    (tmp_path / "raw.txt").write_text(output("trace-cmd", "report", "-N", sample("graph-retaddr.dat")))
    for path in sample("graph-retaddr.dat"), sample("graph-retaddr-tc34.txt"), tmp_path / "raw.txt":
        assert totals(path, "function") == plain


def test_raw_reports_with_flags_as_numbers(sample):
    numbers = re.findall(rb"\]-0x(\w+) ", content("newer/tc34-report-R.txt"))
    listed = events(sample("tc34-report-R.txt"))
    assert len(listed) == len(numbers) == 199 and "could not" not in warnings(sample("tc34-report-R.txt"))
    spelled = dict(zip(numbers, (event["flags"][:3] for event in listed)))
    assert [spelled[number] for number in (b"9", b"2d", b"25", b"1")] == ["d.h", "dNh", "dN.", "d.."]


@pytest.mark.parametrize("letter, bits", [("l", 2), ("b", 6), ("L", 0x22), ("B", 0x26), ("N", 0x24)])
def test_the_lazy_reschedule_flag(tmp_path, letter, bits):
    dat = Dat()
    dat.event(1000, 0, "softirq_entry", 7, bits, vec=1)
    for path in dat.write(tmp_path / "a.dat"), text_trace(tmp_path, "softirq_entry: vec=1", flags=f".{letter}..."):
        assert events(path)[0]["flags"] == f".{letter}..."


def test_deferred_user_frames_are_those_of_perf(sample):
    ours = stacks(sample("defer.perf"))
    blocks = content("newer/defer.perf.txt").decode().strip().split("\n\n")
    assert len(ours) == len(blocks) == 17
    for stack, block in zip(ours, blocks):
        # Names depend on this machine's files, and so does how many inlined frames an address has.
        frames = re.findall(r"^\t *(\w+) .* \((?:.*/)?(.*)\)$", block, re.M)
        theirs = [module for _, module in frames if module != "inlined"]
        in_kernel = theirs.count("[kernel.kallsyms]")
        modules = [frame.split("|")[1] for frame in stack[1:]]
        assert set(modules[in_kernel:]) == set(theirs[in_kernel:]) and len(modules) >= len(theirs)
        assert not set(modules[:in_kernel]) & set(theirs[in_kernel:])


@pytest.mark.parametrize("options", [{}, {"pipe": True}, {"order": ">", "compress": True}])
def test_deferred_frames_may_come_rounds_later(tmp_path, options):
    perf, deferred = Perf(**options), 2**64 - 640
    for time, cookie in (1000, 5), (2000, 5), (3000, 6):
        perf.sample(time, 0, 7, [0x10, deferred, cookie << 32])
        perf.end_round()
    perf.note(22, perf.pack("4Q", 5 << 32, 2, 0x20, 0x30), 4000, 1, 7)
    assert [stack[1:] for stack in stacks(perf.write(tmp_path / "perf.data"))] == [
        ["0x10|", "0x20|", "0x30|"]] * 2 + [["0x10|"]]


def test_off_cpu_totals_are_neither_damage_nor_samples(sample):
    path = sample("off-cpu.perf")
    assert warnings(path) == "" and report("info", path)["end_ns"] == 2000
    assert wakeline("stats", path, "--by", "off-cpu", "--folded").stdout == "w;0x2000 3\n"
    assert list(totals(path, "sample")) == ["0x1000"]


def test_off_cpu_data_of_a_bpf_program(tmp_path):
    perf = Perf(tracepoints=[], pipe=True)
    attr = bytearray(perf.attrs()[0])
    struct.pack_into("Q", attr, 8, 10)
    struct.pack_into("Q", attr, 24, struct.unpack_from("Q", attr, 24)[0] | RAW | CALLCHAIN)
    perf.attrs = lambda: [bytes(attr)]
    perf.records.append(perf.record(78, perf.pack("QQ", 2, 1) + b"offcpu-time\0"))
    for time, length in (5000, 600_000_000), (0xffffffff << 32, 1234):
        perf.sample(time, 1, 0, [], raw=perf.pack("Iii6Q4x", 60, 7, 8, length, 3, 2**64 - 512, 0x20, 0x30, 0))
    path = perf.write(tmp_path / "perf.data")
    assert [(event["time_ns"], event["pid"]) for event in events(path)] == [(5000, 8)] * 2
    assert totals(path, "off-cpu")["0x20"]["off_cpu_ns"] == 600_001_234


def test_off_cpu_totals_as_text(tmp_path):
    path = tmp_path / "perf.txt"
    path.write_text("app  7 [000] 1.000000:   1000 cycles: \n\t    1000 spin+0x1 (/bin/app)\n\n"
                    "app  7 [000] 18446744069.414584:   5000 offcpu-time: \n\t    2000 wait+0x1 (/bin/app)\n\n")
    assert (warnings(path), report("info", path)["end_ns"]) == ("", 10**9)
    assert wakeline("stats", path, "--by", "off-cpu", "--folded").stdout == "app;wait 5000\n"


def test_both_kinds_of_core_are_sampled(sample):
    assert {name: row["count"] for name, row in totals(sample("hybrid.perf.txt"), "sample").items()} == {
        "a": 3, "b": 2}


def test_lttng_ends_a_boost_with_the_boosted_priority(lttng):
    ours, theirs = lttng / "lttng-pi", lttng / "lttng-pi-as-ftrace"
    assert events(ours) == events(theirs)
    assert report("incidents", ours)["incidents"] == report("incidents", theirs)["incidents"]


def test_lttng_gives_the_waiters_priority(tmp_path):
    # By whom, the old priority, the one told and the true one.
    changes = [(7, 10, 50, 50), (9, 50, 120, 50), (9, 50, 20, 20), (9, 20, 10, 10), (7, 10, 120, 50),
               (9, 50, 20, 20), (7, 20, 20, 50), (7, 50, 50, 50)]
    Ctf(tmp_path / "kernel", context="s32 tid;").packet(0, [
        (time, "sched_pi_setprio", by, "low", 7, old - 100, told - 100)
        for time, (by, old, told, _) in enumerate(changes, 1)])
    assert [event["fields"]["newprio"] for event in events(tmp_path)] == [row[3] for row in changes]


def test_lttngs_mask_of_a_request(lttng, tmp_path):
    assert requests(lttng / "lttng-block") == {"8,0": (3, 2, 20480)}
    letters = {4 | 8: "RA", 1024 | 1 | 512 | 32: "FWFS", 256: "F", 2 | 128: "DE", 0: "N", 4 | 64: "RM"}
    Ctf(tmp_path / "kernel").packet(0, [(time, "block_rq_issue", 0, 0, 8, mask)
                                        for time, mask in enumerate(letters, 1)])
    assert [event["fields"]["rwbs"] for event in events(tmp_path)] == list(letters.values())


@pytest.mark.parametrize("inside", ["", "ust/uid/0/64-bit/metadata"])
def test_ctf_2_is_read_or_asks_for_a_newer_babeltrace(lttng, inside):
    path = lttng / "lttng-ctf2" / inside
    if re.match(r"Babeltrace 2\.0\.", output("babeltrace2", "--version")):
        assert "CTF 2, which needs babeltrace 2.1" in wakeline("info", path, status=1).stderr
    else:
        assert report("info", path)["events"] == 47


def test_a_thread_that_names_another_keeps_its_name(sample):
    assert {event["task"] for event in events(sample("rename-nopid.txt")) if event["pid"] == 80} == {"server"}


@pytest.mark.parametrize("leaves_as", ["server", "worker"])
def test_the_switch_out_tells_who_was_renamed(tmp_path, leaves_as):
    switch = ("sched_switch: prev_comm={} prev_pid=80 prev_prio=120 prev_state=S ==> "
              "next_comm=swapper/0 next_pid=0 next_prio=120")
    path = text_trace(tmp_path, "sched_process_fork: comm=server pid=80 child_comm=server child_pid=81",
                      "task_rename: oldcomm=server newcomm=worker oom_score_adj=0",
                      "tracing_mark_write: x", switch.format(leaves_as))
    assert events(path)[2]["task"] == leaves_as


def test_a_trampoline_is_no_frame(sample, tmp_path):
    assert stacks(sample("trampoline.txt")) == [["kernel_stack", "__schedule|", "vfs_read|"]]
    dat = Dat()
    dat.event(1000, 0, "kernel_stack", 7, size=3, caller=dat.pack("3L", 0x10, 0x7fffffff, 0x20))
    assert stacks(dat.write(tmp_path / "a.dat")) == [["kernel_stack", "0x10|", "0x20|"]]
    path = text_trace(tmp_path, "kernel_stack: <stack trace >\n=> a (10)\n=> 7fffffff\n=> 0x7fffffff\n=> add (20)")
    assert stacks(path) == [["kernel_stack", "a|", "add|"]]


def test_each_kind_of_ipi_is_one_row(tmp_path):
    path = trace("newer/arm64-ipi.dat")
    entered, reasons, counts, lengths = {}, {}, Counter(), Counter()
    for time, cpu, _, name, text in trace_cmd(path):
        if name == "irq_handler_entry":
            entered[cpu] = time
        elif name == "ipi_entry":
            reasons[cpu] = text.strip("()")
        elif name == "irq_handler_exit" and cpu in reasons:
            counts[reasons[cpu]] += 1
            lengths[reasons.pop(cpu)] += time - entered[cpu]
    (tmp_path / "report.txt").write_text(output("trace-cmd", "report", "-t", path))
    for source in path, tmp_path / "report.txt":
        assert {name: (row["count"], row["total_ns"]) for name, row in totals(source, "irq").items()
                if not re.search("softirq|arch_timer", name)} == {
                    name: (counts[name], lengths[name]) for name in counts}
    assert len(counts) == 3
