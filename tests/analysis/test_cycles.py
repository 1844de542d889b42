"""Cycles, and which delay leads the list."""
import pytest
from readers.datfile import Dat
from support import report, trace, wakeline

MS = 10**6
IDLE, AUDIO = (0, "swapper"), (7, "audio", 49)
# By synth's own clock, in ms.
DROPOUTS = [1156.3, 699.9, 597.3, 532.7, 412.9, 298.7, 171.2, 169.2, 159.6, 103.6, 94.7]


@pytest.mark.parametrize("options", [[], ["--deadline", "20ms"]])
def test_dropouts_of_a_thread_without_markers_head_the_list(options):
    found = report("incidents", trace("synth-dropouts.dat"), *options)["incidents"][:len(DROPOUTS)]
    assert {(one["task"]["name"], one["kind"]) for one in found} == {("audio", "cycle")}
    assert [one["duration_ns"] / MS for one in found] == pytest.approx(DROPOUTS, rel=0.02)


def test_the_holder_is_the_reason_though_interrupts_slowed_it():
    first, second = report("incidents", trace("synth-before.dat"))["incidents"][:2]
    assert [round(one["start_ns"] / 1e9, 3) for one in (first, second)] == [13.728, 15.842]
    assert (second["cause"], second["culprit"]["name"]) == ("blocked", "logger")


def test_every_timer_is_a_cycle_even_if_it_was_due_when_set():
    (row,) = report("latency", trace("arm64-7.3.dat"), "--task", 155, "--kind", "cycle")["tasks"]
    assert row["count"] == 709


def overrunning(path):
    dat = Dat()
    for n in range(1, 30):
        dat.waking(n * 10 * MS, 0, *AUDIO, flags=8)
        dat.switch(n * 10 * MS + 1000, 0, IDLE, AUDIO)
        dat.switch(n * 10 * MS + {7: 9, 15: 3}.get(n, 2) * MS, 0, AUDIO, IDLE)
    return dat.write(path)


def test_deadlines_and_gates_judge_cycles(tmp_path):
    path = overrunning(tmp_path / "t.dat")
    late = lambda deadline: [one["start_ns"] for one in report("incidents", path, "--deadline", deadline)["incidents"]]
    assert (late("10ms"), late("5ms"), late("2.5ms")) == ([], [70 * MS], [70 * MS, 150 * MS])
    wakeline("latency", path, "--kind", "cycle", "--fail-over", "8ms", status=3)
    wakeline("latency", path, "--kind", "cycle", "--fail-over", "9ms", status=0)


@pytest.mark.parametrize("writer_does, priority, writer_priority, has_period", [
    ("spin", 120, 120, False), ("sleep", 120, 120, True), ("start anew", 120, 120, True), ("spin", 49, 120, True),
    ("spin", 120, 49, True)])
def test_a_busy_writer_s_speed_is_no_period(writer_does, priority, writer_priority, has_period, tmp_path):
    dat, reader, writer = Dat(), (7, "reader", priority), (8, "writer", writer_priority)
    dat.switch(MS, 1, IDLE, writer)
    for time in range(10 * MS, 500 * MS, 10 * MS):
        if writer_does != "spin":
            dat.switch(time - 8 * MS, 1, writer, IDLE, "S" if writer_does == "sleep" else "X")
            writer = (writer[0] + (writer_does != "sleep"), *writer[1:])
            dat.waking(time - MS, 1, *writer, flags=8)
            dat.switch(time - MS + 1000, 1, IDLE, writer)
        if time != 210 * MS:
            dat.waking(time, 1, *reader, by=writer[0])
            dat.switch(time + 1000, 0, IDLE, reader)
            dat.switch(time + (15 if time == 200 * MS else 1) * MS, 0, reader, IDLE)
    found = report("explain", dat.write(tmp_path / "t.dat"), "--task", "reader", "--kind", "cycle")
    assert (found["duration_ns"], "missed its period" in found["summary"]) == (15 * MS, has_period)


def test_a_chosen_kernel_thread_that_misses_is_not_healthy(tmp_path):
    dat, thread = Dat(), (7, "irq/25-eth0", 49)
    dat.waking(MS, 0, *thread, flags=8)
    dat.switch(4 * MS, 0, IDLE, thread)
    dat.switch(5 * MS, 0, thread, IDLE)
    found = report("incidents", dat.write(tmp_path / "t.dat"), "--task", "irq/25-eth0", "--deadline", "1ms")
    assert not found["healthy"] and len(found["incidents"]) == 1


def test_a_wait_at_start_up_counts():
    found = report("incidents", trace("startup.dat"))
    assert not found["healthy"] and found["incidents"][0]["duration_ns"] == 80 * MS


def test_an_open_wait_has_a_culprit_without_sched_wakeup():
    found = report("incidents", trace("open-wait.perf.txt.xz"))["incidents"][0]
    assert (round(found["duration_ns"] / MS), found["culprit"]["name"]) == (29, "sensor-fusion")


@pytest.mark.parametrize("name, pid, milliseconds", [("android-blog/list_jank.html.xz", 24874, 35),
                                                     ("catapult/android_systrace.html", 655, 27)])
def test_a_late_frame_leads_on_a_phone(name, pid, milliseconds):
    found = report("incidents", trace(name))["incidents"][0]
    assert (found["task"]["pid"], found["kind"], round(found["duration_ns"] / MS)) == (pid, "marker", milliseconds)


def test_an_incident_s_number_does_not_depend_on_the_limit():
    path = trace("rt-cyclictest-hackbench.dat")
    many = report("incidents", path, "--limit", 200)["incidents"]
    assert report("incidents", path, "--limit", 7)["incidents"] == many[:7]
    assert report("explain", path, "--incident", 107).items() <= many[106].items()


def test_an_open_wait_is_listed_as_a_lower_bound():
    assert "≥ 35.1 ms" in wakeline("incidents", trace("open-wait.dat")).stdout
