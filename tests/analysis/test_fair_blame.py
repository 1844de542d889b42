"""Made-up traces in which the obvious reading blames the wrong task or gives a wrong figure."""
from readers.datfile import Dat
from support import report

MS = 10**6
IDLE, AUDIO = (0, "swapper"), (7, "audio", 49)


def test_a_worker_that_relays_an_interrupt_is_no_culprit(tmp_path):
    dat, worker = Dat(), (9, "kworker/0:1H", 100)
    dat.switch(1, 0, IDLE, worker)
    dat.switch(2000, 0, worker, AUDIO, "I")
    dat.switch(MS, 0, AUDIO, IDLE, "D")
    dat.event(41 * MS, 0, "irq_handler_entry", 0, 8, irq=25, name="nvme0q1")
    dat.waking(41 * MS + 1000, 0, *worker, flags=8)
    dat.event(41 * MS + 2000, 0, "irq_handler_exit", 0, 8, irq=25)
    dat.switch(41 * MS + 9000, 0, IDLE, worker)
    dat.waking(41 * MS + 20_000, 0, *AUDIO, by=worker[0])
    dat.switch(41 * MS + 25_000, 0, worker, AUDIO, "I")
    dat.switch(42 * MS, 0, AUDIO, IDLE)
    answer = report("explain", dat.write(tmp_path / "t.dat"), "--task", "audio", "--at", 0.02)
    assert (answer["cause"], answer["culprit"]) == ("blocked", None)
    assert "nvme0q1" in answer["summary"]


def test_a_deadline_task_s_rest_is_no_incident_but_a_missed_period_is(tmp_path):
    dat, task = Dat(), (7, "dl-loop", -1)
    dat.waking(20 * MS - 9000, 0, *task, flags=8)
    for period in (n for n in range(1, 100) if n != 50):
        dat.switch(period * 20 * MS, 0, IDLE, task)
        dat.switch(period * 20 * MS + MS, 0, task, IDLE, "R")
    incidents = report("incidents", dat.write(tmp_path / "t.dat"))["incidents"]
    assert [(one["start_ns"], one["duration_ns"]) for one in incidents] == [(981 * MS, 39 * MS)]


def test_a_span_covers_only_the_task_s_life_and_two_sleeps_are_not_told_as_one(tmp_path):
    dat = Dat()
    dat.switch(1, 1, IDLE, (8, "other"))
    dat.waking(100 * MS, 0, *AUDIO, name="sched_wakeup_new")
    for start, state in ((100, "S"), (120, "S"), (150, "Z")):
        if start > 100:
            dat.waking(start * MS, 0, *AUDIO, flags=8)
        dat.switch(start * MS, 0, IDLE, AUDIO)
        dat.switch((start + 1) * MS, 0, AUDIO, IDLE, state)
    dat.switch(300 * MS, 1, (8, "other"), IDLE)
    answer = report("explain", dat.write(tmp_path / "t.dat"), "--task", "audio", "--span")
    assert (answer["start_ns"], answer["duration_ns"]) == (100 * MS, 51 * MS)
    assert "audio slept for 48.0 ms." in answer["summary"]


def test_time_on_two_cpus_is_not_all_given_to_one(tmp_path):
    dat, holder = Dat(), (8, "holder")
    dat.switch(1, 0, IDLE, holder)
    dat.switch(2, 1, IDLE, AUDIO)
    dat.switch(MS, 1, AUDIO, IDLE)
    dat.switch(6 * MS, 0, holder, IDLE, "R")
    dat.switch(6 * MS + 1, 1, IDLE, holder)
    dat.waking(12 * MS, 1, *AUDIO, by=holder[0])
    dat.switch(12 * MS + 9000, 0, IDLE, AUDIO)
    summary = report("explain", dat.write(tmp_path / "t.dat"), "--task", "audio", "--at", 0.002)["summary"]
    assert "was busy on several CPUs for 11.0 ms." in summary
