"""From an incident to its lines of code: stacks, the source pane and the flame graph."""
import os

from desktop import middle, until
from dialogs import type_path
from readers.datfile import Dat

MS = 1_000_000
AUDIO, FEEDER, HOG, OTHER = (7, "audio", 49), (8, "feeder", 120), (9, "hog", 19), (10, "other", 120)
IDLE = (0, "swapper")
START = [("start_thread", "./nptl/pthread_create.c", 442, "/lib/libc.so.6"), ("clone3", "", 0, "/lib/libc.so.6")]


def own(function, file, line):
    return function, file, line, "/opt/synth"


def plant(path, *callers):
    """audio is woken by feeder and waits 30 ms behind hog; later, 12 ms behind other. It slept in `callers`."""
    dat = Dat()
    for name in ("wakeline/switch_frames", "wakeline/waking_frames", "perf/cpu_clock"):
        dat.formats[name] = (["u32 period", "__data_loc char[] frames"], '"\\n%s", __get_str(frames)')

    def stack(time, cpu, name, task, kernel, user=()):
        lines = [*kernel, *(f"{function}\t{file}\t{line}\t1000\t{module}\t" for function, file, line, module in user)]
        dat.event(time + 1000, cpu, name, task[0], 0, "user-stacks", period=MS * (name == "cpu_clock"),
                  frames="".join(line + "\n" for line in lines))

    def hold_up(start, length, rival, function):
        dat.switch(start - MS, 0, IDLE, rival)
        dat.switch(start - MS, 1, IDLE, FEEDER)
        dat.waking(start, 1, *AUDIO, by=FEEDER[0])
        stack(start, 1, "waking_frames", FEEDER, ["try_to_wake_up", "futex_wake"], [own("feed", "/src/feed.c", 5)])
        dat.switch(start + MS, 1, FEEDER, IDLE)
        for time in range(start + 2 * MS, start + length, MS):
            stack(time, 0, "cpu_clock", rival, [], [own(function, "/src/hog.c", 9)])
            stack(time, 1, "cpu_clock", IDLE, ["default_idle"])
        dat.switch(start + length, 0, rival, AUDIO)
        sleep(start + length + MS)

    def sleep(time):
        dat.switch(time, 0, AUDIO, IDLE)
        stack(time, 0, "switch_frames", AUDIO, ["__schedule", "schedule", "futex_wait"],
              [("sem_wait", "./nptl/sem_wait.c", 42, "/lib/libc.so.6"), *callers, *START])

    dat.switch(1 * MS, 0, IDLE, AUDIO)
    sleep(2 * MS)
    hold_up(10 * MS, 30 * MS, HOG, "crunch")
    hold_up(300 * MS, 12 * MS, (*OTHER[:2], 19), "grind")
    return dat.write(path / "trace.dat")


def sites(window):
    texts = window.texts()
    return [tuple(texts[i + 1:i + 3]) for i, text in enumerate(texts) if text == "→"]


def test_why_lists_three_stacks_with_the_system_folded(launch, tmp_path):
    window = launch(plant(tmp_path, own("pull<b>&amp;", "/src/<i>.c", 18), own("main", "/src/main.c", 3)))
    window.find(text="Where hog ran")
    texts = window.texts()
    folded = ["3 frames of the system", "sem_wait", "→", "pull<b>&amp;", "<i>.c:18", "main", "main.c:3",
              "2 frames of the system"]
    assert texts[texts.index("Where audio waited") + 1:texts.index("Where feeder woke it")] == folded
    assert sites(window) == [("pull<b>&amp;", "<i>.c:18"), ("feed", "feed.c:5"), ("crunch", "hog.c:9")]

    window.click(text="3 frames of the system")
    window.find(text="futex_wait")
    assert "__schedule" in window.texts() and "start_thread" not in window.texts()
    window.key("Return")
    until(lambda: "futex_wait" not in window.texts(), "the frames to fold again")

    window.key("n")
    window.find(text="Where other ran")
    assert sites(window)[2] == ("grind", "hog.c:9")


def test_a_frame_opens_its_line_beside_the_timeline(launch, tmp_path):
    lines = [f"<b>line {number}</b>".encode() for number in range(1, 9001)]
    # None of these ends a line for a compiler.
    lines[5990:5993] = ["a\u2029b".encode(), b"a\rb\f", b"caf\xe9" + b"x" * 100_000]
    (tmp_path / "long.c").write_bytes(b"\r\n".join(lines))
    (tmp_path / "short.c").write_text("one\ntwo\nthree\n")
    window = launch(plant(tmp_path, own("deep", tmp_path / "long.c", 6000), own("near", "short.c", 3),
                          own("past", "short.c", 4)))
    window.click(text="long.c:6000")
    code = window.find(id="code", line="<b>line 6000</b>", marked=True, in_view=True)
    window.find(id="source_caveat", text="Only lines 4000 to 8000 are shown.")
    x, y, width, height = window.timeline()["box"]
    assert code["box"][0] >= x + width and y < middle(code["box"])[1] < y + height

    window.click(text="near")
    window.find(id="code", line="three", marked=True, in_view=True)
    assert not window.find_all(id="source_caveat")
    window.click(text="deep")
    window.find(id="code", line="<b>line 6000</b>", marked=True, in_view=True)
    window.key("Escape")
    until(lambda: not window.find_all(type="WlSourcePane"), "the pane to close")
    assert "focus" in window.timeline(lambda t: t["box"][2] > width), "Escape closes one thing at a time"

    window.click(text="past")
    window.read("The file ends at line 3")
    window.find(id="code", marked=False)
    (tmp_path / "short.c").write_text("one\ntwo\nedited\n")
    os.utime(tmp_path / "trace.dat", (1, 1))
    window.click(text="near")
    window.find(id="code", line="edited")
    window.read("newer than the trace")
    window.click(id="close_source")
    until(lambda: not window.find_all(type="WlSourcePane"), "the pane to close")
    window.key("Escape")
    window.timeline(lambda t: "focus" not in t)


def test_only_regular_text_files_are_opened(launch, tmp_path):
    os.mkfifo(tmp_path / "fifo.c")
    (tmp_path / "folder.c").mkdir()
    (tmp_path / "device.c").symlink_to("/dev/zero")
    (tmp_path / "proc.c").symlink_to("/proc/self/status")
    (tmp_path / "loop.c").symlink_to("loop.c")
    (tmp_path / "binary.c").write_bytes(b"\x7fELF\0\0")
    (tmp_path / "empty.c").touch()
    with (tmp_path / "huge.c").open("w") as huge:
        huge.truncate(2**32)
    problems = {"fifo.c": "not a regular file", "<b>.c": "not on this computer", "folder.c": "not a regular file",
                "binary.c": "not a text file", "device.c": "not a regular file", "huge.c": "larger than 16",
                "proc.c": "not a regular file", "empty.c": "is empty", "loop.c": "symbolic links"}
    window = launch(plant(tmp_path, *(own("call", tmp_path / name, 1) for name in problems)))
    window.click(text="fifo.c:1")
    for name, problem in problems.items():
        window.find(id="source_name", text=f"{name}:1")
        assert problem in window.find(id="source_problem")["text"], name
        assert not window.find_all(id="code")
        window.key("Down", "Return")


def test_the_flame_graph_follows_the_incident_without_idle(launch, tmp_path):
    window = launch(plant(tmp_path, own("pull", "/src/audio.c", 18)), env={"GTK_A11Y": "test"})
    window.find(text="Where hog ran")

    def shows(count):
        window.find(type="WlFlameView", name=f"Flame graph of All: {count} samples · 100.0%")

    window.click(text="Flame Graph")
    window.read("audio (7), hog (9), feeder (8)")
    shows(28)
    window.click(text="behind other")
    window.read("audio (7), other (10), feeder (8)")
    shows(10)
    window.choose("flame_reach", "Whole trace")
    shows(38)
    window.choose("flame_reach", "This incident")
    shows(10)
    window.click(id="flame_export")
    window.click(text=window.read("Folded"))
    type_path(window, tmp_path / "out.folded", saving=True)
    window.read("Saved out.folded")
    assert (tmp_path / "out.folded").read_text() == f"other;grind {10 * MS}\n"


def test_details_give_the_lines_of_a_switch_and_a_waking(launch, tmp_path):
    window = launch(plant(tmp_path, own("pull", "/src/audio.c", 18)))
    window.timeline(lambda t: t["cursor"] == 10 * MS)
    window.click(text="Details")
    window.find(text="sched_waking")
    window.find(text="try_to_wake_up\nfutex_wake")
    window.find(text="feed (feed.c:5)")
    window.click(text="Events")
    x, y, _, _ = window.find(type="WlEventView")["box"]
    window.click_at(x + 200, y + 60)
    window.key("Home", "Down")
    window.find(text="__schedule\nschedule\nfutex_wait")
    window.find(text="sem_wait (sem_wait.c:42)\npull (audio.c:18)\nstart_thread (pthread_create.c:442)\n"
                     "clone3 [libc.so.6]")
    window.key("Down")
    window.find(text="switch_frames")
    assert [text for text in window.texts() if "pull" in text and "pull (audio.c:18)" not in text
            and text != "pull"] == [], "the encoded frames are not shown as well"
