"""`events --filter`, against trace-cmd and against a twin that looks at every event."""
import json
import random
import re

import pytest
from readers.datfile import Dat
from readers.reading import events, trace_cmd
from support import trace, wakeline

PREEMPTED = trace("rt-preempted.dat")


def filtered(path, *expressions, more=()):
    options = [word for expression in expressions for word in ("--filter", expression)]
    return json.loads(wakeline("events", path, "--json", *options, *more).stdout)["events"]


@pytest.mark.parametrize("expression", [
    "sched", "sched/sched_wak.*", "sched_wakeup,irq", "SCHED_SWITCH", "sched: pid != 0",
    "sched: !(pid == 0)", 'sched_switch: next_comm =~ "^AUDIO"', 'sched: comm !~ "audio"',
    "sched_switch: prev_state & 1", '.*: COMM == "audio-engine"', ".*: CPU == 1",
    "sched_switch: prev_prio < 100 || (next_prio < 100 && prev_pid == 0)",
    'hrtimer_expire_entry: function == "hrtimer_wakeup"', "sched_waking: common_pid >= 0x10",
])
def test_agrees_with_trace_cmd(expression):
    expected = sorted(row[:4] for row in trace_cmd(PREEMPTED, "-F", expression, "-i"))
    found = [(e["time_ns"], e["cpu"], e["pid"], e["event"]) for e in filtered(PREEMPTED, expression)]
    assert expected and sorted(found) == expected


def random_trace(rng, path):
    """Many equal times, and tasks that change their names."""
    dat = Dat(cpus=3)
    for cpu in range(3):
        time, running = 1000, (0, "swapper")
        for _ in range(400):
            time += rng.choice([0, 0, 1, 50])
            if rng.random() < 0.4:
                following = (rng.choice([10, 2058, 30]) + cpu, rng.choice("abc"), rng.randrange(140))
                dat.switch(time, cpu, running, following)
                running = following
            else:
                dat.event(time, cpu, "irq_handler_exit", running[0], irq=rng.randrange(8),
                          ret=rng.randrange(-4, 4))
    return dat.write(path)


def random_condition(rng, depth=0):
    """The text, and a function that decides the same."""
    if depth < 3 and rng.random() < 0.6:
        (a, first), (b, second) = (random_condition(rng, depth + 1) for _ in range(2))
        return rng.choice([(f"({a} && {b})", lambda e: first(e) and second(e)),
                           (f"({a} || {b})", lambda e: first(e) or second(e)),
                           (f"!({a})", lambda e: not first(e))])
    n, name = rng.randrange(-3, 4), rng.choice("abc")

    def having(field, test):
        return lambda e: field in e["fields"] and test(e["fields"])

    return rng.choice([
        (f"CPU >= {n}", lambda e: e["cpu"] >= n),
        (f"PID % 3 == {n}", lambda e: e["pid"] % 3 == n),
        (f'TASK == "{name}"', lambda e: e["task"] == name),
        ('EVENT != "sched_switch"', lambda e: e["event"] != "sched_switch"),
        (f"ret < {n}", having("ret", lambda f: f["ret"] < n)),
        (f"irq - ret * 2 > {n}", having("irq", lambda f: f["irq"] - f["ret"] * 2 > n)),
        (f"irq << 1 & 6 != {n}", having("irq", lambda f: f["irq"] << 1 & 6 != n)),
        ("8 / irq == 2", having("irq", lambda f: f["irq"] and 8 // f["irq"] == 2)),
        (f'next_comm != "{name}"', having("next_comm", lambda f: f["next_comm"] != name)),
    ])


def test_random_filters_agree_with_a_twin(tmp_path):
    rng = random.Random(5)
    path = random_trace(rng, tmp_path / "random.dat")
    everything = events(path)
    for _ in range(40):
        (a, first), (b, second), (c, third) = (random_condition(rng) for _ in range(3))
        start = rng.randrange(900, 5000)
        expected = [e for e in everything
                    if (first(e) or second(e)) and third(e) and e["time_ns"] >= start]
        assert filtered(path, f"{a}; {b}", c, more=("--from", f"0.{start:09}")) == expected, (a, b, c)


def test_words_search_all_columns():
    everything = events(PREEMPTED)
    time = everything[4000]["time_ns"]
    for text, words in [("AUDIO cycle", ["audio", "cycle"]), ('"vec=7 ["', ["vec=7 ["]),
                        ("==> next_pid=0", ["==>", "next_pid=0"]), ("d..2.", ["d..2."]),
                        (f"{time // 10**9}.{time % 10**9:09}",) * 2]:
        words = [words] if isinstance(words, str) else words
        expected = [e for e in everything if all(
            word in "{task} {event} {text} {flags} {0}.{1:09}".format(
                *divmod(e["time_ns"], 10**9), **e).lower() for word in words)]
        assert expected and filtered(PREEMPTED, text) == expected, text
    assert filtered(PREEMPTED, " ") == everything


@pytest.mark.parametrize("expression, fault, words", [
    ("sched_switch: nxt_pid == 1", "nxt_pid", "no field"),
    ("irq,swtch: vec == 1", "swtch", "no event"),
    ('sched_switch: prev_prio == "S"', "prev_prio", "is a number"),
    ("prev_pid == nxt_pid", "prev_pid", "is a number"),
    ("prev_state == Q", "Q", "No value of prev_state"),
    ('vec == "TIMR"', '"TIMR"', "No value of vec"),
    ("function = hrtimer_wakup", "hrtimer_wakup", "No value of function"),
    ('EVENT == "sched_swich"', '"sched_swich"', "No value of EVENT"),
    ("sched_switch: nxt_pid=222", "nxt_pid", "no field"),
    ("next_pid = ", " ", "Expected a field"),
    ("sched_swich: audio", "sched_swich", "no event"),
    ("sched_swich:next_pid == 1", "sched_swich", "no field"),
    ("sched_switch,sched_wakup", "sched_wakup", "no event"),
    ("sched:sched_swich", "sched:sched_swich", "no event"),
    ("shed/sched_switch", "shed/sched_switch", "no event"),
    ("irk:*", "irk:*", "no event"),
    ("audio*", "audio*", "No event matches"),
    ('TASK =~ "("', '"("', "regular expression"),
    ("(CPU == 1", "(", "not closed"),
    ("CPU == 1 PID", "PID", "Expected an operator"),
    ('task == "x"', "task", "Did you mean TASK"),
    ("(" * 5000 + "CPU == 1", "(", "too deeply"),
])
def test_errors_point_at_the_place(expression, fault, words):
    message, text, marks = wakeline("events", PREEMPTED, "--filter", expression,
                                    status=2).stderr.splitlines()
    assert words in message and text[slice(*re.search(r"\^+", marks).span())] == fault


@pytest.mark.parametrize("name, cases", {
    "rt-preempted.dat": [
        ("sched_switch: next_pid = 222", r" next_pid=222 ", 201),
        ("next_pid=222", r" next_pid=222 ", 201),
        ("next_pid=0", r" next_pid=0 ", None),
        ('next_comm ~ "audio*"', r" next_comm=audio", 200),
        ("(next_comm~*o-e?gine)&&CPU<9", r" next_comm=audio", 200),
        ("irq:*", r"^irq/", None),
        ("sched:sched_wak*", r"^sched/sched_wak", None),
        ("sched_wak*", r"^sched/sched_wak", None),
        ("irq:*, sched:sched_waking: pid == 222", r"^sched/sched_waking .* pid=222 ", None),
        ("sched:pid == 222", r"^sched/.* pid=222 ", None),
        ("prev_state == R", r"prev_state=R ", None),
        ("prev_state == R+ || prev_state = 'I'", r"prev_state=(R\+|I) ", None),
        ("prev_state != S", r"prev_state=[^S]", None),
        ('softirq_entry: vec == "TIMER"', r"softirq_entry .*action=TIMER", 35),
        ("function == hrtimer_wakeup", r"function=hrtimer_wakeup", None),
        ("comm=ksoftirqd/0 target_cpu=000", r" comm=ksoftirqd/0 .*target_cpu=000", None),
        ("hrtimer=0xffff8d83bea267d8", r"hrtimer=0xffff8d83bea267d8", None),
        ("prev_comm != next_comm", r"prev_comm=(\S+) .*next_comm=(?!\1 )", None)],
    "rt-same-priority.txt.xz": [
        ("prev_state == R", r"prev_state=R ", None),
        ("vec = SCHED", r"action=SCHED", None),
        ("clone_flags=1200000", r"clone_flags=1200000", None)],
    "rt-cyclictest-hackbench.dat": [("irq_handler_exit: ret == handled", r"ret=handled", None)],
    "cpu10.txt": [("target_cpu == 010", r"on-ten", 1)],
    "synth-stacks.dat": [
        ("id == futex", r"NR 202 ", None),
        ("sys_enter: futex", r"sys_enter NR 202 ", None),
        ("sys_exit: id ~ *sync", r"sys_exit NR 74 ", None)],
}.items())
def test_what_people_type_finds_what_the_list_prints(name, cases):
    lines = [(e["time_ns"], "{system}/{event} {text}".format(**e)) for e in events(trace(name))]
    for text, regex, count in cases:
        expected = [time for time, line in lines if re.search(regex, line)]
        assert [e["time_ns"] for e in filtered(trace(name), text)] == expected, text
        assert expected and count in (None, len(expected)), text


def test_a_long_name_finds_what_the_kernel_kept(tmp_path):
    dat = Dat()
    dat.waking(1000, 0, 7, "audio-engine-th")
    dat.waking(2000, 0, 8, "audio-engine")
    found = filtered(dat.write(tmp_path / "a.dat"), "comm == audio-engine-thread")
    assert [e["fields"]["pid"] for e in found] == [7]


def test_state_letters_have_no_bits():
    assert "letters" in wakeline("events", trace("rt-same-priority.txt.xz"), "-F", "prev_state & 2",
                                 status=2).stderr


def test_nonsense_is_survived(tmp_path):
    rng = random.Random(6)
    path = random_trace(rng, tmp_path / "random.dat")
    pieces = ["ret", "irq", "TASK", "TEXT", "sched", ":", ";", ",", "(", ")", "!", "-", "/", "%", "<<",
              ">>", "==", "=", "~", "*", "=~", "&&", '"', '"a"', "\\", "é", "0", "-1", "0x8000000000000000", "5ms"]
    for _ in range(60):
        text = rng.choice(["", "ret == "]) + " ".join(rng.choices(pieces, k=rng.randint(1, 7)))
        wakeline("events", path, f"--filter={text}", status=(0, 2))
    assert not filtered(path, "-0x8000000000000000 / -1 == ret % 0")
