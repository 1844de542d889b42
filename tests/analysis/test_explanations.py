"""Incidents and explanations of real recordings, whose causes were planted and so are known."""
import json

import pytest
from support import TRACES, report, trace, wakeline

# Victim, cause, culprit, and the start and length where they were measured apart from Wakeline.
KNOWN = {
    "rt-preempted": ("audio-engine", "higher-priority", "sensor-fusion", 10073579170, 36890127),
    "rt-same-priority": ("mix: main [1]", "same-priority", "Web Content", 21177304709, 42416836),
    "rt-inversion": ("control-loop", "priority-inversion", "video-encode", 26095531955, 58827721),
    "stock-instances": ("mixer", "higher-priority", "indexer", None, 21425426),
    "rt-subbuf16": ("audio", "higher-priority", "dsp", None, 12874614),
}

# From planted-workload.c: the cause, and the chain from the victim to the culprit.
PLANTED = {
    "remote-lock": ("priority-inversion", ["victim", "holder", "hog"]),
    "busy-holder": ("blocked", ["victim", "holder"]),
    "pipes": ("priority-inversion", ["victim", "relay", "worker", "hog"]),
    "throttled": ("throttled", ["victim", "hog"]),
    "fair": ("fair-share", ["victim", "hog"]),
    "preempted-waking": ("higher-priority", ["victim", "hog"]),
    "preempted-wakeup": ("higher-priority", ["victim", "hog"]),
    "lock-waking": ("priority-inversion", ["victim", "holder", "hog"]),
    "lock-wakeup": ("priority-inversion", ["victim", "holder", "hog"]),
}


def names(tasks):
    return [task["name"] for task in tasks]


def worst(path):
    """The explanation given with no hint, which must be the first incident too."""
    explanation = report("explain", path)
    assert explanation.items() <= report("incidents", path)["incidents"][0].items()
    return explanation


@pytest.mark.parametrize("name", KNOWN)
def test_known_cause_is_found_with_no_hint(name):
    victim, cause, culprit, start, length = KNOWN[name]
    found = worst(trace(f"{name}.dat"))
    assert (found["task"]["name"], found["cause"], found["culprit"]["name"]) == (victim, cause, culprit)
    assert found["duration_ns"] == length and start in (None, found["start_ns"])
    assert victim in found["summary"] and culprit in found["summary"]


@pytest.mark.parametrize("name", PLANTED)
def test_planted_cause_is_found_with_no_hint(name):
    cause, chain = PLANTED[name]
    found = worst(trace(f"planted-{name}.dat"))
    assert (found["cause"], names(found["chain"])) == (cause, chain)
    assert (found["task"]["name"], found["culprit"]["name"]) == (chain[0], chain[-1])
    assert found["duration_ns"] > 30e6


def test_inversion_names_holder_and_futex_and_groups_the_holder():
    found = report("incidents", trace("rt-inversion.dat"))["incidents"][0]
    assert [(link["pid"], link["role"], link["priority"]) for link in found["chain"]] == [
        (234, "victim", "RT 50"), (236, "holder", "RT 10"), (235, "culprit", "RT 30")]
    assert found["waker"]["pid"] == 236
    assert "futex 0x" in found["summary"] and "PTHREAD_PRIO_INHERIT" in found["remedy"]
    assert 236 in [other["task"]["pid"] for other in found["others"]]


def test_boost_is_shown_and_is_no_inversion():
    path = trace("rt-pi-boost.dat")
    boost = {"task": {"pid": 249, "name": "logger"}, "donor": {"pid": 247, "name": "control-loop"},
             "priority": "RT 50", "own_priority": "RT 10", "start_ns": 42177657095,
             "duration_ns": 42178265012 - 42177657095}
    found = report("incidents", path)
    assert boost in found["boosts"]
    assert "priority-inversion" not in [incident["cause"] for incident in found["incidents"]]
    cycle = report("explain", path, "--task", 247, "--at", "42.178")
    assert boost in cycle["boosts"] and cycle["cause"] != "priority-inversion"
    assert "control-loop boosted logger (RT 10) to RT 50" in wakeline("incidents", path).stdout


def test_silence_in_an_interrupt_blames_no_task():
    path = trace("rt-cyclictest-hackbench.dat")
    found = report("explain", path, "--task", 275, "--at", "58.820779722")
    assert (found["duration_ns"], found["cause"], found["culprit"]) == (8212992, "interrupt", None)
    assert "hackbench" not in found["summary"] and names(found["chain"]) == ["cyclictest"]
    assert any("hypervisor" in note for note in found["notes"])
    for incident in report("incidents", path)["incidents"]:
        if incident["priority"] == "RT 90":
            assert (incident["culprit"] or {}).get("name") != "hackbench"


def test_real_time_threads_lead_and_the_worst_is_cyclictests_own():
    first = worst(trace("rt-cyclictest-hackbench.dat"))
    assert (first["task"]["pid"], first["kind"], first["duration_ns"]) == (276, "timer", 15563773)


def test_timer_is_the_waker_and_idle_cpu_is_noted():
    found = worst(trace("rt-preempted.dat"))
    assert (found["waker"], found["waker_interrupt"]) == (None, "hrtimer_wakeup")
    assert any("stood idle" in note for note in found["notes"])


def test_preemption_names_the_preemptor():
    found = report("explain", trace("rt-inversion.dat"), "--task", "logger", "--kind", "preempt")
    assert found["preemptor"]["name"] in ("video-encode", "control-loop")
    assert found["culprit"]["name"] == "video-encode"


def test_few_events_say_what_is_missing():
    assert any("No interrupts" in note for note in worst(trace("planted-lock-waking.dat"))["notes"])
    assert any("sched_waking" in note for note in worst(trace("planted-lock-wakeup.dat"))["notes"])


def test_filtered_recording_is_sure_only_of_the_followed_task():
    path = trace("planted-filtered.dat")
    rows = report("latency", path)["tasks"]
    assert [row["name"] for row in rows if row["count"]] == ["victim"]
    assert rows[0]["count"] > 80 and rows[0]["uncertain"] == 0
    found = worst(path)
    assert (found["cause"], found["culprit"], found["waker"]["name"]) == ("blocked", None, "relay")


def test_uncertain_waits_are_no_incidents():
    found = report("incidents", trace("rt-wrapped.dat"))
    assert found["uncertain"] > 0
    assert all(i["duration_ns"] < 100e6 and not i["uncertain"] for i in found["incidents"])


@pytest.mark.parametrize("path", sorted(TRACES.glob("*.dat")), ids=lambda path: path.stem)
def test_parts_add_up_and_no_delay_is_listed_twice(path):
    incidents = report("incidents", path, "--deadline", "300us")["incidents"]
    for i, incident in enumerate(incidents):
        assert sum(part["ns"] for part in incident["parts"]) == incident["duration_ns"] > 300e3
        for other in incidents[:i]:
            assert other["task"] != incident["task"] or (
                other["start_ns"] + other["duration_ns"] <= incident["start_ns"]
                or incident["start_ns"] + incident["duration_ns"] <= other["start_ns"])


def test_healthy_stretch_says_so():
    args = (trace("rt-preempted.dat"), "--from", "9.0", "--to", "9.9")
    found = report("incidents", *args)
    assert found["healthy"] and not found["incidents"] and "healthy" in found["verdict"]
    assert report("explain", *args)["task"]["name"] == "audio-engine"


def test_trace_without_switches_is_not_called_healthy():
    path = trace("rt-instance-16k.dat")
    found = report("incidents", path)
    assert not found["healthy"] and "sched_switch" in found["verdict"]
    assert "sched_switch" in wakeline("explain", path, status=1).stderr


def test_deadline_replaces_the_usual_limits():
    args = ("incidents", trace("rt-preempted.dat"), "--task", "audio-engine", "--deadline")
    assert [i["duration_ns"] for i in report(*args, "20ms")["incidents"]] == [36890127]
    assert report(*args, "60ms")["healthy"]


def test_any_span_and_any_incident_can_be_asked_for():
    path = trace("rt-preempted.dat")
    span = report("explain", path, "--task", 222, "--span", "--from", "10.07", "--to", "10.12")
    assert sum(part["ns"] for part in span["parts"]) == span["duration_ns"] == 50e6
    assert span["culprit"]["name"] == "sensor-fusion"
    second = report("incidents", path)["incidents"][1]
    assert report("explain", path, "--incident", 2).items() <= second.items()
    assert report("explain", path, "--at", "10.09")["start_ns"] == 10073579170


def test_text_is_for_people():
    text = " ".join(wakeline("explain", trace("rt-preempted.dat")).stdout.split())
    assert "audio-engine (RT 50) waited 36.9 ms" in text and "sensor-fusion (RT 80)" in text
    with pytest.raises(json.JSONDecodeError):
        json.loads(text)


@pytest.mark.parametrize("args, status", [
    (["explain", "--at", "soon"], 2), (["explain", "--span"], 2), (["explain", "--at", "1"], 1),
    (["explain", "--incident", "1", "--at", "10"], 2), (["explain", "--incident", "999"], 1),
    (["explain", "--task", "nobody"], 1), (["incidents", "--deadline", "0us"], 2),
    (["incidents", "--limit", "0"], 2), (["stats", "--by", "colour"], 2), (["compare"], 2),
])
def test_bad_requests_are_refused(args, status):
    done = wakeline(*args, trace("rt-preempted.dat"), status=status)
    assert done.stderr.startswith("wakeline: ") and not done.stdout
