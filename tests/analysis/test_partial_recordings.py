"""Real recordings with a part taken away must claim nothing that the whole contradicts."""
import os
import random
import re
import subprocess
from bisect import bisect_right
from collections import defaultdict, namedtuple
from functools import cache

import pytest
from support import BUILD, report, trace, wakeline

# The thread and the kind of its planted wait.
RECORDINGS = {"rt-preempted": (222, "wakeup"), "rt-same-priority": (225, "wakeup"),
              "rt-inversion": (236, "preempt"), "planted-preempted-waking": (170, "wakeup"),
              "planted-preempted-wakeup": (181, "wakeup"), "planted-throttled": (147, "wakeup"),
              "planted-fair": (165, "preempt"), "planted-pipes": (160, "preempt")}
NOT_REAL_TIME = {"planted-fair"}
SEEDS = int(os.environ.get("WAKELINE_SEEDS", 6))

Line = namedtuple("Line", "time cpu text")
Wait = namedtuple("Wait", "start certain_end measured")


@cache
def lines_of(name):
    lines = []
    for text in wakeline("events", trace(name + ".dat")).stdout.splitlines():
        cpu, seconds, nanoseconds = re.search(r"\[(\d+)\] \S+ +(\d+)\.(\d{9}):", text).groups()
        lines.append(Line(int(seconds + nanoseconds), int(cpu), text))
    return lines


def analyse(lines, path):
    """The waits, and the lowest limit that a gate passes, each by (kind, pid)."""
    path.write_text("cpus=4\n" + "".join(line.text + "\n" for line in lines))
    output = subprocess.run([BUILD / "tests/analysis/print-waits", path], check=True, text=True,
                            capture_output=True).stdout
    waits, bounds = defaultdict(list), {}
    for word, kind, pid, *numbers in map(str.split, output.splitlines()):
        if word == "wait":
            waits[kind, pid].append(Wait(*map(int, numbers)))
        else:
            bounds[kind, pid] = int(numbers[0])
    return waits, bounds


def cut_end(lines, time, chance):
    return [line for line in lines if line.time <= time]


def cut_start(lines, time, chance):
    return [line for line in lines if line.time >= time]


def drop_cpu(lines, time, chance):
    cpu = chance.choice(sorted({line.cpu for line in lines}))
    return [line for line in lines if line.cpu != cpu]


def lose_stretch(lines, time, chance):
    cpu = chance.choice(lines).cpu
    reach = int(10 ** chance.uniform(5, 8.5))
    lost = [i for i, line in enumerate(lines) if line.cpu == cpu and abs(line.time - time) < reach]
    if not lost:
        return lines
    rest = [line for line in lines[lost[0]:] if line.cpu != cpu or line.time >= time + reach]
    note = lines[lost[0]]._replace(text=f"CPU:{cpu} [LOST {len(lost)} EVENTS]")
    return lines[:lost[0]] + [note] + rest


def check_nothing_grew(whole, part):
    """Each certain part lies within a wait of the whole. Missing events may change its kind."""
    for (kind, pid), waits in part.items():
        real = sorted(whole["wakeup", pid] + whole["runqueue", pid] + whole["preempt", pid])
        for wait in waits:
            near = real[:bisect_right(real, (wait.start + 1,))][-3:]
            assert wait.certain_end == wait.start or any(
                wait.certain_end <= other.certain_end for other in near), (kind, pid, wait, near)


def check_certain_parts_are_kept(whole, part, lines):
    """Else the checks above could pass by knowing nothing."""
    for key, waits in whole.items():
        ends = {wait.start: wait.certain_end for wait in part[key]}
        for wait in waits:
            if min(wait.certain_end, lines[-1].time) - wait.start > 10**7:
                assert ends[wait.start] >= min(wait.certain_end, lines[-1].time - 10**7), (key, wait)


def check_no_gate_passes(whole, bounds, lines):
    for key, bound in bounds.items():
        for wait in whole[key]:
            recorded = min(wait.certain_end, lines[-1].time) - wait.start
            assert wait.start < lines[0].time or recorded <= bound, (key, wait, bound)


def check_verdict(waits, path):
    """A real-time thread's certain wait of 10 ms is too long by any rule. Returns whether there is one."""
    is_late = any(wait.certain_end - wait.start > 10**7 for wait in waits)
    assert not (is_late and report("incidents", path)["healthy"]), path
    return is_late


@pytest.mark.parametrize("harm", [cut_end, cut_start, drop_cpu, lose_stretch])
@pytest.mark.parametrize("name", RECORDINGS)
def test_a_part_claims_no_more_than_the_whole(name, harm, tmp_path):
    lines = lines_of(name)
    whole, _ = analyse(lines, tmp_path / "whole.txt")
    pid, kind = RECORDINGS[name]
    delay = max(whole[kind, str(pid)], key=lambda wait: wait.certain_end - wait.start)
    assert delay.certain_end - delay.start > 3 * 10**7
    n_gates = n_verdicts = 0
    for seed in range(SEEDS):
        chance = random.Random(f"{name} {seed}")
        # Every other time, in the planted delay; and once near its end, where it is surely too long.
        earliest = delay.certain_end - 10**6 if seed == 1 else delay.start
        time = chance.randrange(earliest, delay.certain_end) if seed % 2 else chance.choice(lines).time
        rest = harm(lines, time, chance)
        part, bounds = analyse(rest, tmp_path / f"{seed}.txt")
        check_nothing_grew(whole, part)
        check_no_gate_passes(whole, bounds, rest)
        if harm is cut_end:
            check_certain_parts_are_kept(whole, part, rest)
        if name not in NOT_REAL_TIME:
            n_verdicts += check_verdict(part[kind, str(pid)], tmp_path / f"{seed}.txt")
        n_gates += len(bounds)
    assert n_gates > 0
    assert n_verdicts > 0 or harm is not cut_end or name in NOT_REAL_TIME
