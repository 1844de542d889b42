"""A raw system call gets its right name, or else none."""
import lzma
import re
from collections import Counter

import pytest
from planting import STACK_64, Plant, pick, totals
from support import trace

CWD, STACK_32, LIBRARY_32 = 0xFFFFFF9C, 0xFFD01234, 0xF7E01000


def play(tmp_path, machine, *calls):
    """Each call is (number, *arguments), and succeeds. Returns the counts by name."""
    dat = Plant(machine)
    for i, (number, *args) in enumerate(calls, 1):
        dat.syscall(1000 * i, number, args=args)
        dat.syscall(1000 * i + 400, number, 0)
    return {name: row["count"] for name, row in totals(dat.write(tmp_path / "a.dat"), "syscall").items()}


@pytest.mark.parametrize("machine, number, name", [
    ("x86_64", 257, "openat"), ("i686", 295, "openat"), ("aarch64", 56, "openat"),
    ("armv7l", 322, "openat"), ("riscv64", 259, "riscv_flush_icache"), ("aarch64", 435, "clone3"),
    ("x86_64", 336, "uprobe"), ("x86_64", 470, "listns"), ("aarch64", 471, "rseq_slice_yield"),
    ("s390x", 257, "syscall_257"), ("x86_64", 1 << 40, f"syscall_{1 << 40}")])
def test_each_machine(tmp_path, machine, number, name):
    dat, args = Plant(machine), (CWD, 0xBE001000 if machine in ("i686", "armv7l") else STACK_64)
    dat.syscall(1000, number, args=args)
    dat.syscall(1400, number, -2)
    dat.syscall(2000, number, args=args)
    dat.lose(0)
    dat.syscall(9000, number, 3)
    dat.syscall(9100, 39, args=args)
    row = totals(dat.write(tmp_path / "trace.dat"), "syscall")[name]
    assert pick(row, "count", "total_ns", "errors", "errnos", "cut") == [1, 400, 1, "ENOENT (1)", 2]


@pytest.mark.parametrize("machine, calls, names", [
    ("x86_64", [(3, 5), (0, 5, STACK_64)], {"close": 1, "read": 1}),
    ("x86_64", [(6, 5), (3, 5, STACK_32), (3, 5, LIBRARY_32)], {"close": 1, "read": 2}),
    ("aarch64", [(6, 5), (3, 5, STACK_32), (3, 5, LIBRARY_32)], {"close": 1, "read": 2}),
    ("riscv64", [(63, 5, STACK_32), (63, 5, LIBRARY_32)], {"syscall_63": 2}),
    # Small numbers say nothing, and one large one may be left over in a register.
    ("x86_64", [(3, 5, CWD), (3, 5, STACK_32), (3, 5, STACK_32)], {"syscall_3": 3}),
    # What a program showed does not hold for the one that it executes.
    ("aarch64", [(221, STACK_64), (6, 5)], {"execve": 1, "syscall_6": 1}),
    ("x86_64", [(11, STACK_64), (3, 5)], {"munmap": 1, "close": 1})])
def test_the_width_of_a_program(tmp_path, machine, calls, names):
    assert play(tmp_path, machine, *calls) == names


def test_an_exec_may_be_among_lost_events(tmp_path):
    dat = Plant()
    dat.syscall(1000, 0)
    dat.lose(0)
    dat.syscall(9000, 3, args=[5])
    assert totals(dat.write(tmp_path / "a.dat"), "syscall").keys() == {"read", "syscall_3"}


def test_only_64_bit_programs_have_named_events(tmp_path):
    dat = Plant()
    dat.syscall(1000, 110, args=[0])
    dat.event(1001, 0, "sys_enter_getppid", 7)
    dat.syscall(1400, 110, 1)
    dat.syscall(2000, 110, pid=8, args=[0])
    assert totals(dat.write(tmp_path / "a.dat"), "syscall").keys() == {"getppid", "syscall_110"}


@pytest.mark.parametrize("calls, names", [
    ([(257, CWD, STACK_64), (0, 3, STACK_64)], {"openat", "read"}),
    ([(56, CWD, STACK_64), (63, 3, STACK_64)], {"openat", "read"}),
    ([(295, CWD, 0xBF001000), (3, 3)], {"openat", "read"}),
    ([(322, CWD, 0xBE001000), (3, 3)], {"openat", "read"}),
    ([(286, CWD, STACK_64), (3, 3, STACK_64)], {"syscall_286", "syscall_3"}),
    ([(257, CWD, STACK_64), (56, CWD, STACK_64)], {"syscall_257", "syscall_56"})])
def test_the_machine_is_told_from_the_calls(tmp_path, calls, names):
    assert play(tmp_path, None, *calls).keys() == names


def test_a_recording_of_both_widths():
    """Text, which names no machine. One program, built both ways, runs as work64, then executes
    work32 and work64s; old32 and a second work64s loop from before the recording."""
    path = trace("rt-32-bit.txt.xz")
    entries = re.findall(r"-(\d+) .*sys_enter: NR (\d+) ", lzma.open(path, "rt").read())
    rows = totals(path, "syscall")
    assert not [name for name in rows if name.startswith("syscall_")]
    numbers = Counter(int(number) for _, number in entries)
    for name, wide, narrow in ("openat", 257, 295), ("getppid", 110, 64), ("clock_nanosleep", 230, 267):
        assert numbers[wide] > 10 < numbers[narrow]
        assert 0 <= numbers[wide] + numbers[narrow] - rows[name]["count"] <= rows[name].get("cut", 0)
    assert pick(rows["execve"], "count", "cut") == [4, None]
