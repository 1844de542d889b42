"""Spans made of two events: ROS 2's callbacks, GPU jobs and vblanks."""
import re
import statistics
from collections import defaultdict

import pytest
from ctffile import Ctf
from reading import events, load_all, output, warnings
from support import report, trace, wakeline

ROS = {f"ros2:{name}": " ".join(f"{'string' if 'name' in field or field == 'symbol' else 's32'} {field};"
                                for field in fields.split()) for name, fields in {
    "rcl_node_init": "node_handle node_name namespace",
    "rcl_timer_init": "timer_handle period",
    "rclcpp_timer_callback_added": "timer_handle callback",
    "rclcpp_timer_link_node": "timer_handle node_handle",
    "rcl_service_init": "service_handle node_handle service_name",
    "rclcpp_service_callback_added": "service_handle callback",
    "rclcpp_callback_register": "callback symbol",
    "callback_start": "callback", "callback_end": "callback"}.items()}
MS = 10**6


def markers(path):
    return {row["name"]: row for row in report("stats", path, "--by", "marker")["rows"]}


def ros_trace(folder):
    return Ctf(folder / "ust/uid/0/64-bit", kinds=ROS, context="s32 vtid; s32 vpid;")


def by(thread, *rows):
    return [(time, f"ros2:{name}", thread, thread, *values) for time, name, *values in rows]


def timer(time, handle, callback, period):
    return [(time, "rcl_timer_init", handle, period), (time, "rclcpp_timer_callback_added", handle, callback),
            (time, "rclcpp_timer_link_node", handle, 1)]


def call(start, length, callback):
    return [(start, "callback_start", callback), (start + length, "callback_end", callback)]


def test_callbacks_are_those_of_babeltrace():
    path, names, links, opened, spans = trace("tc-test-traces/ros2"), {}, {}, {}, defaultdict(list)
    for seconds, fraction, event, rest in re.findall(
            r"^\[(\d+)\.(\d+)\] .* ros2:(callback_\w+|\w+_(?:init|added|node)): (.*)",
            output("babeltrace2", "--clock-seconds", path), re.M):
        time, field = int(seconds + fraction), dict(re.findall(r'(\w+) = "?([^\s,"]+)', rest))
        own = defaultdict(tuple, {key: (field["vpid"], value) for key, value in field.items()})
        if event == "rcl_node_init":
            names[own["node_handle"]] = field["namespace"] + field["node_name"]
        elif event == "rcl_subscription_init":
            names[own["subscription_handle"]] = f"{names[own['node_handle']]} {field['topic_name']}"
        elif event == "rclcpp_subscription_init":
            names[own["subscription"]] = names[own["subscription_handle"]]
        elif event == "rclcpp_timer_link_node":
            names[own["timer_handle"]] = f"{names[own['node_handle']]} timer 5 ms"
        elif event.endswith("callback_added"):
            links[own["callback"]] = own["subscription"] or own["timer_handle"]
        elif event == "callback_start":
            opened[field["vtid"]] = time
        elif event == "callback_end":
            spans[names[links[own["callback"]]]].append((opened[field["vtid"]], time))
    assert sum(map(len, spans.values())) == 6065
    ours = defaultdict(list)
    for _, name, length in load_all(path)["span"]:
        ours[name].append(int(length))
    assert ours == {name: [end - start for start, end in pairs] for name, pairs in spans.items()}

    starts = [start for start, _ in spans["/source timer 5 ms"]]
    periods = [later - earlier for earlier, later in zip(starts, starts[1:])]
    row = markers(path)["/source timer 5 ms"]
    assert statistics.median_low(periods) <= row["period_ns"] <= statistics.median_high(periods)
    assert row["longest_period_ns"] == max(periods)


def test_each_kind_of_callback_has_its_name(tmp_path):
    ros_trace(tmp_path).packet(0, by(
        7, (1, "rcl_node_init", 1, "arm", "/robot"), *timer(2, 10, 11, 2_500_000), *timer(3, 20, 21, 2_500_000),
        (4, "rcl_service_init", 30, 1, "/stop"), (4, "rclcpp_service_callback_added", 30, 31),
        (4, "rclcpp_callback_register", 31, "unused"), (4, "rclcpp_callback_register", 41, "on_goal"),
        *call(100, 1, 11), *call(200, 2, 21), *call(300, 3, 31), *call(400, 4, 41), *call(500, 5, 0x51),
        # A later timer at the same addresses.
        *timer(600, 10, 11, MS), *call(700, 6, 11),
    ) + by(8, (800, "rcl_node_init", 1, "other", "/"), *timer(800, 10, 11, MS), *call(900, 7, 11)) +
        by(7, *call(1000, 8, 11)), size=4096)
    assert {name: row["total_ns"] for name, row in markers(tmp_path).items()} == {
        "/robot/arm timer 2.5 ms": 1, "/robot/arm timer 2.5 ms #2": 2, "/robot/arm /stop": 3, "on_goal": 4,
        "callback 0x51": 5, "/robot/arm timer 1 ms": 6 + 8, "/other timer 1 ms": 7}


def test_callbacks_without_one_end_have_no_length(tmp_path):
    ros_trace(tmp_path).packet(0, by(
        7, (10, "callback_end", 1), (20, "callback_start", 1), *call(100, 5, 1),
        (200, "callback_start", 1), (210, "callback_start", 2), *call(220, 3, 3), (230, "callback_end", 1),
        (300, "callback_start", 1)))
    assert {name: (row["count"], row["total_ns"]) for name, row in markers(tmp_path).items()} == {
        "callback 0x1": (2, 35), "callback 0x3": (1, 3)}


def session(folder, thread=7):
    """A timer's callback takes 100 µs every 10 ms, but once another thread preempts it for 6 ms."""
    idle, control, hog = ("swapper/0", 0, 20), ("control", 7, -51), ("planner", 9, -81)
    kernel, user = [], [(1, "rcl_node_init", 1, "arm", "/"), *timer(2, 10, 11, 10 * MS)]
    for start in range(10 * MS, 300 * MS, 10 * MS):
        delay = 6 * MS * (start == 200 * MS)
        kernel += [(start - 20, "sched_waking", *control, 0), (start - 10, "sched_switch", *idle, 0, *control)]
        if delay:
            kernel += [(start + 40, "sched_waking", *hog, 0), (start + 50, "sched_switch", *control, 256, *hog),
                       (start + 50 + delay, "sched_switch", *hog, 1, *control)]
        user += call(start, 100_000 + delay, 11)
        kernel.append((start + 100_010 + delay, "sched_switch", *control, 1, *idle))
    Ctf(folder / "kernel").packet(0, kernel, size=8192)
    return ros_trace(folder), by(thread, *user)


def test_a_late_callback_is_explained_by_the_kernels_trace(tmp_path):
    user, rows = session(tmp_path)
    user.packet(0, rows, size=4096)
    found, = report("incidents", tmp_path)["incidents"]
    assert (found["task"]["name"], found["marker"], found["duration_ns"], found["usual_ns"]) == (
        "control", "/arm timer 10 ms", 6_100_000, 100_000)
    assert (found["reason"], found["culprit"]["name"], warnings(tmp_path)) == ("higher-priority", "planner", "")


def test_no_callback_spans_a_loss_in_user_space(tmp_path):
    user, rows = session(tmp_path)
    user.packet(0, rows[:9], size=4096)
    user.packet(0, rows[11:14], 1, discarded=2, begin=rows[8][0])
    user.packet(0, rows[14:20], 2, discarded=2)
    row, = markers(tmp_path).values()
    assert row["max_ns"] == 100_000 and row.get("longest_period_ns") is None


def test_a_containers_thread_ids_are_warned_of(tmp_path):
    user, rows = session(tmp_path, thread=1)
    user.packet(0, rows, size=4096)
    assert "container" in warnings(tmp_path)


def test_recorded_gpu_jobs_and_vblanks():
    path = trace("gpuvis/amdgpu_trace.dat")
    listed = wakeline("events", path).stdout
    seen, lengths = {}, defaultdict(list)
    for task, seconds, fraction, name, text in re.findall(
            r"^ *(\S.*)-\d+ +\[.* (\d+)\.(\d+): (amdgpu_[cs]\w+|d[mr]\w+): (.*)", listed, re.M):
        time, field = int(seconds + fraction), dict(re.findall(r"(\w+)=(\w+)", text))
        key = (field["crtc"], int(field["seq"])) if "crtc" in field else (field["context"], field["seqno"])
        seen[name, key] = time, task, field
        if name == "drm_vblank_event" and (last := seen.get((name, (key[0], key[1] - 1)))):
            lengths[f"vblank of CRTC {key[0]}"].append(time - last[0])
        submitted, run = seen.get(("amdgpu_cs_ioctl", key)), seen.get(("amdgpu_sched_run_job", key))
        owner = f" ({submitted[1]})" if submitted else ""
        if name == "amdgpu_sched_run_job" and submitted:
            lengths[f"{field['timeline']} queue{owner}"].append(time - submitted[0])
        elif name == "dma_fence_signaled" and run:
            lengths[f"{field['timeline']} job{owner}"].append(time - run[0])
    assert {name: (row["count"], row["total_ns"], row["max_ns"]) for name, row in markers(path).items()} == {
        name: (len(values), sum(values), max(values)) for name, values in lengths.items()}
    assert round(markers(path)["vblank of CRTC 0"]["period_ns"] / MS, 1) == 16.7


@pytest.fixture
def gpu_text(tmp_path):
    job = "dev=0000:03:00.0, fence=5:{}, ring=gfx_0.0.0, job count:0, hw job count:1, client_id:3"
    lines = [(10, f"drm_sched_job_queue: {job.format(1)}"), (11, f"drm_sched_job_queue: {job.format(2)}"),
             (20, f"drm_sched_job_run: {job.format(1)}"),
             (21, "amdgpu_sched_run_job: timeline=gfx_0.0.0, context=5, seqno=1"),
             (30, f"drm_sched_job_run: {job.format(2)}"), (50, "drm_sched_job_done: fence=5:1 signaled"),
             (51, "dma_fence_signaled: driver=drm_sched timeline=gfx_0.0.0 context=5 seqno=1"),
             # The interrupt was off for some frames.
             *((time, f"drm_vblank_event: crtc=1, seq={count}, time=0, high-prec=true")
               for time, count in [(100, 7), (116, 8), (900, 57), (917, 58)])]
    path = tmp_path / "gpu.txt"
    path.write_text("".join(f"   game-9     [000] .....  1.{time:06d}: {text}\n" for time, text in lines))
    return path


def test_jobs_of_the_drm_scheduler(gpu_text):
    assert events(gpu_text)[0]["fields"]["fence_seqno"] == 1
    assert {name: (row["count"], row["total_ns"]) for name, row in markers(gpu_text).items()} == {
        "gfx_0.0.0 queue (game)": (2, 29_000), "gfx_0.0.0 job (game)": (1, 30_000),
        "vblank of CRTC 1": (2, 33_000)}


def test_a_gpus_time_is_exported_and_is_no_threads_incident(gpu_text, tmp_path):
    assert report("incidents", gpu_text, "--deadline", "1us")["incidents"] == []
    wakeline("cut", gpu_text, "-o", tmp_path / "cut.json")
    assert '"gfx_0.0.0 job (game)"' in (tmp_path / "cut.json").read_text()
