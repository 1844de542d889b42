"""Writes Perfetto's protobuf, by hand or as its recorder would have written another trace."""
import json
import re
import struct
import subprocess
import zlib
from collections import defaultdict
from itertools import pairwise

DRAIN_PERIOD = 100_000_000
WAKE = "comm pid prio success target_cpu"
# Each event's number, and its fields in the order of theirs.
EVENTS = {
    "print": (3, "ip buf"),
    "sched_switch": (4, "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio"),
    "cpu_frequency": (11, "state cpu_id"), "cpu_idle": (13, "state cpu_id"),
    "sched_wakeup": (17, WAKE), "sched_waking": (20, WAKE), "sched_wakeup_new": (114, WAKE),
    "sched_blocked_reason": (18, "pid caller io_wait"),
    "softirq_entry": (24, "vec"), "softirq_exit": (25, "vec"), "softirq_raise": (26, "vec"),
    "irq_handler_entry": (36, "irq name"), "irq_handler_exit": (37, "irq ret"),
    "block_rq_issue": (45, "dev sector nr_sector bytes rwbs comm cmd"),
    "block_rq_complete": (125, "dev sector nr_sector errors rwbs cmd error"),
    "mm_vmscan_direct_reclaim_begin": (46, "order may_writepage gfp_flags"),
    "mm_vmscan_direct_reclaim_end": (47, "nr_reclaimed"),
    "workqueue_execute_end": (57, "work function"), "workqueue_execute_start": (58, "work function"),
    "task_newtask": (235, "pid comm clone_flags oom_score_adj"),
    "task_rename": (236, "pid oldcomm newcomm oom_score_adj"),
    "sched_process_exec": (237, "filename pid old_pid"),
    "sched_process_exit": (238, "comm pid tgid prio"),
    "sched_process_fork": (239, "parent_comm parent_pid child_comm child_pid"),
    "sys_enter": (329, "id args"), "sys_exit": (330, "id ret"),
    "sched_pi_setprio": (353, "comm newprio oldprio pid"),
    "sched_migrate_task": (491, "comm pid prio orig_cpu dest_cpu"),
    "hrtimer_start": (551, "hrtimer function expires softexpires mode"),
    "hrtimer_expire_entry": (553, "hrtimer now function"), "hrtimer_expire_exit": (554, "hrtimer"),
}
# The kernel declares these as void *, and Perfetto writes a small number in their place.
POINTERS = {"hrtimer", "function", "work", "caller", "lock_addr", "callsite"}


def varint(value):
    value &= 2**64 - 1
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes(out) + bytes([value])


def field(number, value):
    if isinstance(value, list):
        return b"".join(field(number, each) for each in value)
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, dict):
        value = message(value)
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


def message(fields):
    """From numbers to values: a list repeats, a dict nests, and None is left out."""
    return b"".join(field(number, value) for number, value in fields.items() if value is not None)


def packet(fields, sequence=1):
    return field(1, {**fields, 10: sequence})


def packet_ends(data):
    ends, at = [], 0
    while at < len(data):
        head = re.match(rb"\n[\x80-\xff]*.", data[at:at + 11], re.S)[0]
        at += len(head) + sum((byte & 127) << 7 * i for i, byte in enumerate(head[1:]))
        ends.append(at)
    return ends


def compressed(data, how="zlib", count=8):
    ends = [0, *packet_ends(data)]
    pieces = [data[start:end] for start, end in pairwise([*ends[:-1:count], len(data)])]
    return b"".join(field(1, {50: zlib.compress(piece)} if how == "zlib" else
                          {133: subprocess.check_output(["zstd"], input=piece)}) for piece in pieces)


def system(release="6.12.0", machine="x86_64"):
    return packet({45: {1: {1: "Linux", 3: release, 4: machine}}})


def snapshot(clocks, sequence=1):
    return packet({6: {1: [{1: clock, 2: time} for clock, time in clocks.items()]}}, sequence)


def event(time, pid, name, /, flags=0, **fields):
    return {"time": time, "pid": pid, "name": name, "flags": flags, "fields": fields}


def switch(time, out, into, state=1):
    """A task is its pid, name and priority."""
    return event(time, out[0], "sched_switch", prev_pid=out[0], prev_comm=out[1], prev_prio=out[2],
                 prev_state=state, next_pid=into[0], next_comm=into[1], next_prio=into[2])


def waking(time, by, task, cpu, flags=0):
    return event(time, by, "sched_waking", flags, pid=task[0], comm=task[1], prio=task[2], target_cpu=cpu)


def plain(row):
    name, fields = row["name"], row["fields"]
    if name in EVENTS:
        number, order = EVENTS[name]
        body = {i: fields.get(key) for i, key in enumerate(order.split(), 1)}
    else:
        number, body = 327, {1: name, 2: [
            {1: key, 3 if isinstance(value, str) else 4 if value < 0 else 5: value}
            for key, value in fields.items() if not isinstance(value, list)]}
    return {1: row["time"], 2: row["pid"], number: body}


def compact_sched(rows):
    names = {}

    def columns(name, keys):
        chosen = [row for row in rows if row["name"] == name]
        times = [after - before for before, after in pairwise([0] + [row["time"] for row in chosen])]
        return [b"".join(map(varint, values)) or None for values in [
            times, *([row["flags"] if key == "flags" else
                      names.setdefault(row["fields"][key], len(names)) if key.endswith("comm") else
                      row["fields"][key] for row in chosen] for key in keys.split())]]

    return {**dict(zip((1, 2, 3, 4, 6), columns("sched_switch", "prev_state next_pid next_prio next_comm"))),
            **dict(zip(range(7, 13), columns("sched_waking", "pid target_cpu prio comm flags"))),
            5: list(names)}


def bundle(cpu, rows, compact=True, extra=None):
    """The field of a packet."""
    packed = ("sched_switch", "sched_waking") if compact else ()
    return {1: {1: cpu, 2: [plain(row) for row in rows if row["name"] not in packed],
                4: compact_sched(rows) if compact else None, **(extra or {})}}


def rows_of(wakeline, path):
    """Another trace's events by CPU, but for the stacks, which Perfetto does not record so."""
    listed = subprocess.run([wakeline, "events", path, "--format", "json"], capture_output=True, check=True)
    rows = defaultdict(list)
    for each in json.loads(listed.stdout)["events"]:
        if each["event"].endswith("_stack") or each["buffer"]:
            continue
        fields = {key: int(value, 16) if isinstance(value, str) and re.fullmatch("0x[0-9a-f]+", value)
                  else value for key, value in each["fields"].items()}
        if "buf" in fields:
            fields["buf"] = fields["buf"].replace("\\x0a", "\n")
        if "dev" in fields:
            fields["dev"] = fields["dev"] >> 20 << 8 | fields["dev"] & 255
        flags = {"h": 8, "H": 24, "s": 16}.get(each["flags"][2], 0)
        symbol = re.search(r"function[= ](\w+)", each["text"])
        rows[each["cpu"]].append({**event(each["time_ns"], each["pid"], each["event"], flags),
                                  "fields": fields, "symbol": symbol and symbol[1]})
    return rows


def recorded(rows, compact=True, shift=0, tells_ends=True):
    """Reads the CPUs in turn every 100 ms, and numbers addresses afresh each time, as Perfetto does."""
    drains = defaultdict(lambda: defaultdict(list))
    for cpu in sorted(rows):
        for row in rows[cpu]:
            drains[row["time"] // DRAIN_PERIOD][cpu].append(row)
    last_times = {}
    packets = []
    for _, drain in sorted(drains.items()):
        numbers = {}
        for cpu, own in drain.items():
            is_first, symbols, hidden = not numbers, {}, []
            for row in own:
                fields = {key: numbers.setdefault(value, len(numbers) + 1) if key in POINTERS else value
                          for key, value in row["fields"].items()}
                if row.get("symbol") and "function" in fields:
                    symbols[fields["function"]] = row["symbol"]
                hidden.append({**row, "time": row["time"] + shift, "fields": fields})
            packets.append(packet({**bundle(cpu, hidden, compact, {10: last_times.get(cpu, 0) if tells_ends else None}),
                                   12: {26: [{1: key, 2: name} for key, name in symbols.items()]},
                                   13: int(is_first)}, 2))
            last_times[cpu] = hidden[-1]["time"]
    return b"".join(packets)


def track_event(time, kind, track=None, name=None, extra=None, sequence=5):
    """`kind` is one of B, E, I and C."""
    return packet({8: time, 11: {9: " BEIC".index(kind), 11: track, 23: name, **(extra or {})}}, sequence)


def program(start=1_000_000):
    """As Perfetto's library writes: names interned, and times as steps of a microsecond on a clock of
    its own, which a snapshot ties to the monotonic one. That is 500 ns behind the boot clock."""
    def step(microseconds, fields):
        return packet({8: microseconds, 13: 2, 11: fields}, 4)

    return b"".join([
        snapshot({3: start - 500, 6: start}),
        packet({13: 1, 42: 1, 59: {58: 64, 11: {11: 2}},
                6: {1: [{1: 3, 2: start - 500}, {1: 64, 2: 7, 3: 1, 4: 1000}]},
                12: {1: {1: 1, 2: "audio"}, 2: [{1: 1, 2: "mix"}, {1: 2, 2: "filter"}], 3: {1: 1, 2: "frames"}}}, 4),
        packet({60: {1: 1, 3: {1: 700, 6: "player"}}}, 4),
        packet({60: {1: 2, 5: 1, 4: {1: 700, 2: 701, 5: "mixer"}}}, 4),
        packet({60: {1: 3, 5: 1, 2: "downloads"}}, 4),
        packet({60: {1: 4, 5: 1, 2: "queued", 8: {4: 2, 5: 1}}}, 4),
        packet({60: {1: 5, 2: "GPU"}}, 4),
        step(10, {9: 1, 10: 1, 3: 1, 4: [{1: 1, 4: -256}, {10: "gain", 5: 0.5}]}),
        step(5, {9: 1, 10: 2}), step(20, {9: 2}), step(1, {9: 4, 11: 4, 30: 3}),
        step(1, {9: 4, 11: 4, 30: 4}), step(3, {9: 3, 23: "underrun"}), step(70, {9: 2}),
        track_event(start + 9000, "E", 3), track_event(start + 2000, "B", 3, "fetch"),
        track_event(start + 3000, "B", 5, "draw"), track_event(start + 3400, "E", 5),
        packet({13: 1, 59: {58: 3, 12: {1: {2: 250, 4: 1}}},
                12: {5: [{1: 1, 2: "main"}, {1: 2, 2: "schedule"}],
                     17: [{1: 1, 2: "usr"}, {1: 2, 2: "player"}, {1: 3, 2: "kernel"}],
                     16: {1: 1, 2: "id"}, 19: [{1: 1, 2: 1, 7: [1, 2]}, {1: 2, 2: 1, 7: [3]}],
                     6: [{1: 1, 2: 1, 3: 1, 4: 16}, {1: 2, 3: 1, 4: 32}, {1: 3, 3: 1, 4: 48}, {1: 4, 2: 2, 3: 2}],
                     7: {1: 1, 2: [1, 2, 3, 4]}}}, 6),
        packet({8: start + 11_500, 13: 2, 66: {1: 1, 2: 700, 3: 701, 4: 1}}, 6),
        packet({61: {1: "/usr/player", 2: "id", 3: {1: 32, 2: [{1: "inlined"}, {1: "outer"}]}}})])
