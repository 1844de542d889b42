"""wakeline export: geometry, text, themes, names, and what happens when it fails."""
import json
import random
import re
import resource
import shutil
import signal
import subprocess

import pytest
from drawings import (HACKBENCH, INVERSION, PREEMPTED, WAITING, assert_labels_are_clear, count_near,
                      export, pages_of, render, run, text_of)
from PIL import Image, ImageChops, ImageStat
from readers.datfile import Dat
from support import ROOT, TRACES, report, wakeline
from workbench.bench import write_ftrace

FIRST = ("--incident", 1)
REAL_NAMES = ("control-loop", "logger", "video-encode", "cycle", "queue depth", "rt-inversion",
              "ksoftirqd", "kworker", "guest")


def test_an_incident_says_who_was_late_by_how_much_and_why(tmp_path):
    text = text_of(export(INVERSION, tmp_path / "a.pdf", *FIRST))
    assert text.startswith("control-loop took 58.8 ms for “cycle”: priority inversion by video-encode")
    assert report("incidents", INVERSION)["incidents"][0]["remedy"] in text
    assert "58.8 ms, usually 539 µs" in text
    assert "Culprit video-encode (RT 30) takes CPU 1" in text
    assert "logger (RT 10) is ready, but video-encode has CPU 1" in text
    assert "+10 ms" in text
    assert not re.search("CPU [023]|queue depth|rt-inversion", text)


def test_the_dimension_spans_the_wait_on_the_ruler(tmp_path):
    pdf = export(PREEMPTED, tmp_path / "a.pdf", *FIRST)
    _, _, words = next(pages_of(pdf))
    index = {word[0]: i for i, word in reversed(list(enumerate(words)))}
    zero, thirty, unit = words[index["0"]], words[index["+30"]], words[index["+30"] + 1]
    start, per_ms = zero[1] + zero[3], (thirty[1] + unit[3] - zero[1] - zero[3]) / 30
    length = report("incidents", PREEMPTED)["incidents"][0]["duration_ns"] / 1e6

    image = render(export(PREEMPTED, tmp_path / "a.png", *FIRST))
    guides = [x for x in range(image.width)
              if count_near(image.crop((x, 0, x + 1, image.height)), (201, 74, 0)) > image.height / 3]
    assert guides[0] == pytest.approx(start, abs=4)
    assert guides[-1] == pytest.approx(start + length * per_ms, abs=4)


def test_an_incidents_ruler_has_even_steps(tmp_path):
    text = text_of(export(TRACES / "rt-pi-boost.dat", tmp_path / "a.pdf", "--incident", 2))
    ticks = [float(number) / (1000 if unit == "µs" else 1)
             for number, unit in re.findall(r"\+([\d.]+) (ms|µs)", text)]
    assert len(ticks) > 2 and ticks == pytest.approx([ticks[0] * n for n in range(1, len(ticks) + 1)])


def test_the_legend_lists_only_what_appears(tmp_path):
    def legend(source, *options):
        words = text_of(export(source, tmp_path / "a.pdf", *FIRST, *options))
        return words.rpartition(" running ")[2] if " running " in words else None

    inversion, preempted = legend(INVERSION), legend(PREEMPTED)
    assert "preempted" in inversion and "wakes" in inversion and "blocked" not in inversion
    assert "waiting for a CPU" in preempted and "preempted" not in preempted
    assert legend(PREEMPTED, "--no-legend") is None


@pytest.mark.parametrize("size", ["slide", "column", "page", "640x480"])
@pytest.mark.parametrize("source, options", [
    (INVERSION, FIRST), (PREEMPTED, ("--task", "audio-engine", "--source")), (HACKBENCH, FIRST)],
    ids=["inversion", "preempted", "hackbench"])
def test_labels_neither_overlap_nor_leave_the_page(tmp_path, source, options, size):
    assert_labels_are_clear(export(source, tmp_path / "a.pdf", "--size", size, *options))


def test_crowded_notes_in_any_script_all_appear(tmp_path):
    notes = ["first", "Задержка", "καθυστέρηση", "<b>&amp;</b>", "a long note " * 9 + "ends", "last"]
    options = [f"--note=26.{1500 + i}={note}" for i, note in enumerate(notes)]
    pdf = export(INVERSION, tmp_path / "a.pdf", *FIRST, *options, "--note=26.1-26.12=שלום",
                 "--note=25=elsewhere", "--title", "<i>Mine</i>", "--caption", "")
    text = text_of(pdf)
    assert all(note in text for note in notes) and set("שלום") <= set(text)
    assert text.startswith("<i>Mine</i> 26.09") and "elsewhere" not in text
    assert_labels_are_clear(pdf)


@pytest.mark.parametrize("options, size", [
    ((), (1920, 1080)), (("--size", "800x600"), (800, 600)), (("--scale", 0.5), (960, 540))])
def test_size_in_pixels(tmp_path, options, size):
    assert Image.open(export(PREEMPTED, tmp_path / "a.png", *FIRST, *options)).size == size


@pytest.mark.parametrize("size, inches, least_points", [("slide", 13.333, 9), ("column", 3.5, 6),
                                                        ("page", 7, 6)])
def test_text_is_sized_for_the_medium(tmp_path, size, inches, least_points):
    width, _, words = next(pages_of(export(INVERSION, tmp_path / "a.pdf", *FIRST, "--size", size)))
    assert width == pytest.approx(inches * 72, abs=0.5)
    assert min(bottom - top for _, _, top, _, bottom in words) > least_points * 1.15


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_vectors_are_true_and_look_like_the_png(tmp_path, suffix):
    path = export(HACKBENCH, tmp_path / f"a.{suffix}")
    assert path.stat().st_size < 2_000_000
    assert not re.search(rb"<image|/Subtype\s*/Image", path.read_bytes())
    ours, theirs = render(export(HACKBENCH, tmp_path / "a.png")), render(path)
    assert ours.size == theirs.size
    assert max(ImageStat.Stat(ImageChops.difference(ours.reduce(8), theirs.reduce(8))).mean) < 2.5


@pytest.mark.parametrize("name, options", [("a.png", FIRST), ("a.svg", ()), ("a.pdf", ("--report",))])
def test_the_same_input_gives_the_same_bytes(tmp_path, name, options):
    first = export(INVERSION, tmp_path / name, *options).read_bytes()
    assert b"CreationDate" not in first
    assert export(INVERSION, tmp_path / f"again-{name}", *options).read_bytes() == first


def test_themes(tmp_path):
    def draw(theme, suffix="png"):
        return render(export(INVERSION, tmp_path / f"a.{suffix}", *FIRST, "--theme", theme,
                             "--size", "640x480", "--color", "logger=#ff0000"))

    assert draw("light").getpixel((1, 1)) == (255, 255, 255, 255)
    assert draw("dark").getpixel((1, 1)) == (30, 30, 30, 255)
    assert draw("transparent").getpixel((1, 1))[3] == 0
    assert draw("transparent-dark", "svg").getpixel((1, 1))[3] == 0
    assert all(r == g == b for _, (r, g, b, _) in draw("greyscale").getcolors(640 * 480))


def test_renaming_and_recolouring(tmp_path):
    pdf = export(INVERSION, tmp_path / "a.pdf", *FIRST, "--rename", "video-encode=Codec",
                 "--rename", "236=Log", "--color", "video-encode=#00ff00")
    text = text_of(pdf)
    assert "Codec (RT 30) kept Log off" in text and "control-loop" in text
    assert "video-encode" not in text and "logger" not in text
    assert count_near(render(pdf), (0, 255, 0), 12) > 50_000


@pytest.mark.parametrize("options", [FIRST, ("--task", "logger"), ("--report",),
                                     ("--plot", "tail", "--task", "logger", "--task", "234")])
def test_no_real_name_survives_neutral_names(tmp_path, options):
    pdf = export(INVERSION, tmp_path / "a.pdf", *options, "--neutral", "--source", "--caption",
                 "logger in cycle, rt-inversion.dat", "--note", "26.12=video-encode's turn")
    text = text_of(pdf) + run("pdfinfo", pdf)
    assert "Task A" in text
    assert [name for name in REAL_NAMES if name in text] == []


@pytest.mark.parametrize("plot", ["scatter", "histogram", "tail"])
def test_plots_name_their_kind_and_their_worst(tmp_path, plot):
    pdf = export(HACKBENCH, tmp_path / "a.pdf", "--plot", plot, "--kind", "timer", "--task",
                 "cyclictest")
    assert text_of(pdf).startswith("Timer latency peaks at 15.6 ms")
    assert_labels_are_clear(pdf)


def test_report(tmp_path):
    pdf = export(PREEMPTED, tmp_path / "a.pdf", "--report")
    problems = report("problems", PREEMPTED)["problems"]
    pages = [" ".join(page.split()) for page in run("pdftotext", "-raw", pdf, "-").split("\f")[:-1]]
    assert pages[0].endswith("Page 1") and "Conclusion" in pages[0] and "rt-preempted.dat" in pages[0]
    assert problems[0]["remedy"] in pages[0]
    assert re.search(r"Worst audio-engine \(222\) RT 50 .*? 36\.9 ms", " ".join(pages))
    assert "The share of samples" in " ".join(pages)
    for number, problem in enumerate(problems, 1):
        page, = (page for page in pages if page.startswith(f"Problem {number}. "))
        assert problem["worst"]["headline"] in page
    assert_labels_are_clear(pdf)


def test_a_report_of_cycles_counts_cycles(tmp_path):
    text = text_of(export(PREEMPTED, tmp_path / "a.pdf", "--report", "--kind", "cycle"))
    assert re.search(r"Priority\s+Cycles\s+Mean", text)


def write_busy_trace(path, n_cpus, n_rounds):
    """Many short waits on each CPU, and on the first a single one of 900 µs."""
    lines, pick = [], random.Random(1)
    for cpu in range(n_cpus):
        for turn in range(n_rounds):
            pid, woken = 100 + cpu * 20 + pick.randrange(20), 1_000_000 + turn * 1000
            ran = woken + (900 if (cpu, turn) == (0, n_rounds // 2) else pick.randrange(2, 9))
            events = [
                (woken, "<idle>-0", f"sched_waking: comm=t{pid} pid={pid} prio=120 target_cpu={cpu:03}"),
                (ran, "<idle>-0", f"sched_switch: prev_comm=swapper/{cpu} prev_pid=0 prev_prio=120 "
                 f"prev_state=R ==> next_comm=t{pid} next_pid={pid} next_prio=120"),
                (pick.randrange(ran + 1, woken + 999), f"t{pid}-{pid}",
                 f"sched_switch: prev_comm=t{pid} prev_pid={pid} prev_prio=120 prev_state=S ==> "
                 f"next_comm=swapper/{cpu} next_pid=0 next_prio=120")]
            lines += [(time, f"{task} [{cpu:03}] d..2. {time / 1e6:.6f}: {text}\n")
                      for time, task, text in events]
    path.write_text("# tracer: nop\n" + "".join(line for _, line in sorted(lines)))
    return path


def test_a_dense_slide_stays_small_and_keeps_its_spike(tmp_path):
    source = write_busy_trace(tmp_path / "busy.txt", 12, 1000)
    svg = export(source, tmp_path / "a.svg", "--size", "slide")
    assert svg.stat().st_size < 2_000_000
    image = render(svg)
    plot = image.crop((image.width * 2 // 5, 0, image.width * 2 // 3, image.height // 3))
    assert count_near(plot, WAITING) > 10
    assert "peaks at 900 µs" in text_of(export(source, tmp_path / "a.pdf"))


def test_a_failed_write_keeps_the_old_file(tmp_path):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    path = tmp_path / "a.png"
    path.write_text("old")
    done = wakeline("export", PREEMPTED, "-o", path, status=1, preexec_fn=fill_the_disk)
    assert "a.png" in done.stderr
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_a_trace_without_scheduling(tmp_path):
    source = tmp_path / "bare.txt"
    source.write_text("# tracer: nop\nsh-1 [000] ..... 1.000000: tracing_mark_write: hello\n")
    assert "CPU 0" in text_of(export(source, tmp_path / "a.pdf"))
    assert "no scheduler events" in text_of(export(source, tmp_path / "a.pdf", "--report"))
    for options in (FIRST, ("--plot", "tail")):
        assert "sched_switch" in wakeline("export", source, "-o", tmp_path / "b.png", *options,
                                          status=1).stderr


@pytest.mark.parametrize("options, status", [
    ("-o a.jpg", 2), ("-o a.png --size 10x10", 2), ("-o a.png --theme sepia", 2),
    ("-o a.png --scale nan", 2), ("-o a.png --plot pie", 2), ("-o a.png --incident 0", 2),
    ("-o a.png --report", 2), ("-o a.pdf --report --incident 1", 2), ("-o a.png --note x=y", 2),
    ("-o a.png --color logger=red", 2), ("-o a.png --rename logger", 2),
    ("-o a.png --incident 40", 1), ("-o a.png --rename nobody=x", 1), ("-o none/a.png", 1),
    ("-o a.png --size 16000x9000 --scale 8", 1)])
def test_mistakes_are_told_and_write_nothing(tmp_path, options, status):
    done = wakeline("export", INVERSION, *options.split(), status=status, cwd=tmp_path)
    assert done.stderr.startswith("wakeline: ") and not list(tmp_path.iterdir())


def test_a_session_gives_the_rows_view_and_notes(tmp_path):
    shutil.copy(PREEMPTED, tmp_path)
    session = shutil.copy(ROOT / "tests/workbench/sessions/version-1.wakeline", tmp_path)
    for source in ((), (PREEMPTED,)):
        wakeline("export", *source, "--session", session, "-o", tmp_path / "a.pdf")
        text = text_of(tmp_path / "a.pdf")
        assert all(words in text for words in ("Drop-out", "Run-queue", "CPU 1", "audio-engine"))
        assert "CPU 0" not in text
    wakeline("export", "-o", tmp_path / "a.pdf", status=2)


def test_a_sessions_trace_gives_its_warnings(tmp_path):
    (tmp_path / "a.wakeline").write_text(json.dumps({
        "format": "wakeline-session", "version": 1, "traces": [{"path": str(TRACES / "rt-dropped.dat")}]}))
    assert "lost" in wakeline("export", tmp_path / "a.wakeline", "-o", tmp_path / "a.png").stderr


def test_a_plot_of_too_many_tasks_names_the_worst_and_counts_all(tmp_path):
    dat, idle = Dat(), (0, "swapper")
    for n in range(1, 13):
        dat.waking(n * 10**8, 0, n, "worker", flags=8)
        dat.switch(n * 10**8 + n * 10**6, 0, idle, (n, "worker"))
        dat.switch(n * 10**8 + 5 * 10**7, 0, (n, "worker"), idle)
    text = text_of(export(dat.write(tmp_path / "t.dat"), tmp_path / "a.pdf", "--plot", "tail",
                          "--task", "worker"))
    assert "peaks at 12.0 ms" in text and "worker (6) " in text and "5 others" in text
    assert "12 samples: median 6.00 ms" in text


def test_a_vcpu_leaves_the_guest_by_lines_of_any_layout(tmp_path):
    exits = ["reason=HLT", "vcpu=0 reason=MSR_WRITE", "reason=HLT"]
    host = write_ftrace(tmp_path / "host.txt", [
        ("qemu", 500, 0, 1_000_000 + 1000 * n + offset, *line) for n, text in enumerate(exits)
        for offset, line in ((0, ("kvm_entry", "vcpu_id=0")), (800, ("kvm_exit", text)))])
    (tmp_path / "a.wakeline").write_text(json.dumps({
        "format": "wakeline-session", "version": 1, "traces": [{"path": str(host)}],
        "rows": [{"kind": "vcpu", "task": "qemu", "pid": 500}]}))
    assert text_of(export(tmp_path / "a.wakeline", tmp_path / "a.pdf")).count("in the guest") == 3


@pytest.mark.parametrize("drawn", [0, 1], ids=["first trace", "added trace"])
def test_a_sessions_filters_choose_the_ticks(tmp_path, drawn):
    def draw(*filters):
        (tmp_path / "a.wakeline").write_text(json.dumps({
            "format": "wakeline-session", "version": 1,
            "traces": [{"path": str(PREEMPTED)}] * (drawn + 1),
            "rows": [{"kind": "cpu", "cpu": 1, "trace": drawn}],
            "filters": [{"target": target, "expression": text} for target, text in filters]}))
        done = wakeline("export", "--session", tmp_path / "a.wakeline", "-o", tmp_path / "a.png")
        return (tmp_path / "a.png").read_bytes(), done.stderr

    plain, filtered = draw(), draw(("timeline", "sched_migrate_task"))
    assert plain != filtered == draw(("both", "sched_migrate_task"))
    assert draw(("list", "sched_migrate_task")) == plain
    picture, warning = draw(("both", "sched_switch: no_such_field == 3"))
    assert picture == plain[0] and "is left out" in warning


def test_a_tracers_worst_case_has_no_victim(tmp_path):
    text = text_of(export(TRACES / "rt-wakeup_rt.txt", tmp_path / "a.pdf", "--incident", 1))
    assert "1.855 ms" in text and "Victim" not in text


def test_files_and_json_are_the_same_with_a_decimal_comma(tmp_path):
    if subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"],
                      capture_output=True).returncode:
        pytest.skip("needs the sources of locales")
    profile, figure = TRACES / "rt-profile.perf.txt.xz", tmp_path / "a.svg"

    def outputs(name):
        env = {"LC_ALL": name, "LOCPATH": str(tmp_path), "LANGUAGE": "en"}
        run = lambda *args: wakeline(*args, env=env).stdout
        return [run("stats", HACKBENCH, "--by", "event"),
                run("stats", HACKBENCH, "--by", "irq", "--json"),
                run("stats", profile, "--by", "sample", "--json"),
                run("stats", profile, "--by", "sample", "--folded"),
                run("explain", INVERSION, "--json"),
                run("export", INVERSION, "--incident", 1, "-o", figure) + figure.read_text()]

    plain, german = outputs("C.UTF-8"), outputs("de_DE.UTF-8")
    assert "24926" in plain[0] and "24 926" in german[0]
    assert plain[1:] == german[1:]


@pytest.mark.parametrize("options, named", [([], True), (["--neutral"], False),
                                            (["--neutral", "--source"], True)])
def test_a_neutral_report_names_the_kernel_only_when_asked(tmp_path, options, named):
    dat = Dat()
    dat.options.append((5, b"Linux host 6.1.7-product x86_64\0"))
    dat.marker(1000, 0, 5, "x")
    pdf = export(dat.write(tmp_path / "a.dat"), tmp_path / "a.pdf", "--report", *options)
    assert ("6.1.7" in text_of(pdf) + run("pdfinfo", pdf)) == named


def write_trace_with_names(path, victim, rival):
    """The victim waits 20 ms behind the rival, and then writes a marker."""
    def switch(us, before, after):
        return (*before[:2], 0, us, "sched_switch",
                f"prev_comm={before[0]} prev_pid={before[1]} prev_prio={before[2]} prev_state=S ==> "
                f"next_comm={after[0]} next_pid={after[1]} next_prio={after[2]}")
    low, high, idle = (victim, 11, 49), (rival, 12, 19), ("<idle>", 0, 120)
    return write_ftrace(path, [
        switch(1_000_000, idle, low), switch(1_000_100, low, idle), switch(2_000_000, idle, high),
        (rival, 12, 0, 2_001_000, "sched_waking", f"comm={victim} pid=11 prio=49 target_cpu=000"),
        switch(2_021_000, high, low),
        (victim, 11, 0, 2_021_100, "tracing_mark_write", f"B|11|{rival} flush"),
        (victim, 11, 0, 2_041_100, "tracing_mark_write", "E|11"),
        switch(2_042_000, low, idle), switch(3_000_000, idle, low)])


@pytest.mark.parametrize("options", [FIRST, ("--report",)])
@pytest.mark.parametrize("names", [("timer", "waited"), ("latency", "CPU"), ("ms", "behind")])
def test_tasks_named_like_common_words_garble_no_sentence(tmp_path, names, options):
    def words(victim, rival):
        source = write_trace_with_names(tmp_path / "a.txt", victim, rival)
        return text_of(export(source, tmp_path / f"{victim}.pdf", *options, "--neutral"))

    plain = words("alpha", "beta")
    assert "Task A waited 20.0 ms behind Task B" in plain
    assert words(*names) == plain


def write_session_of_all_rows(path, source, tasks):
    """Rows for which the trace has nothing are left out when it is read."""
    kinds = ("task", "process", "markers", "boosts", "probes", "syscalls", "work", "off-cpu", "samples", "calls")
    rows = [{"kind": "latency"}, {"kind": "worst-case"}, {"kind": "cpu", "cpu": 0}, {"kind": "cpu", "cpu": 1},
            {"kind": "counter", "name": "queue depth"},
            *({"kind": kind, "task": task} for task in tasks for kind in kinds)]
    path.write_text(json.dumps({"format": "wakeline-session", "version": 1,
                                "traces": [{"path": str(source)}], "rows": rows}))
    return path


def test_a_new_name_reaches_markers_and_the_users_text(tmp_path):
    source = write_trace_with_names(tmp_path / "a.txt", "timer", "beta")
    session = write_session_of_all_rows(tmp_path / "a.wakeline", source, ["timer"])
    text = text_of(export(session, tmp_path / "a.pdf", "--from", 2, "--to", 2.05,
                          "--rename", "beta=Codec", "--title", "beta, betas and beta_main"))
    assert text.startswith("Codec, betas and beta_main") and "Codec flush" in text


@pytest.mark.parametrize("name", ["rt-pi-boost.dat", "stock-stacks.dat", "planted-pipes.dat",
                                  "rt-cyclictest-hackbench.dat", "rt-wakeup_rt.txt"])
def test_no_row_or_report_names_a_task_when_neutral(tmp_path, name):
    tasks = sorted({row["name"] for row in report("stats", TRACES / name, "--by", "task")["rows"]})
    session = write_session_of_all_rows(tmp_path / "a.wakeline", TRACES / name, tasks[:20])
    text = " ".join(text_of(export(session, tmp_path / "a.pdf", "--neutral", *options))
                    for options in (["--report"], ["--size", "page"]))
    assert "Task A" in text
    assert [real for real in (*tasks, "queue depth", name)
            if re.search(rf"(?<!\w){re.escape(real)}(?!\w)", text)] == []
