"""The rows, tables and flame graph in the real window."""
from desktop import middle, until
from planting import APP, IDLE, Plant
from support import report, trace, wakeline
from window.dialogs import type_path


def kinds(timeline):
    return {row["kind"] for row in timeline["rows"]}


def test_power_and_block_rows_show_unasked_and_answer(launch, tmp_path):
    dat = Plant()
    dat.formats["power/cpu_frequency"] = dat.formats["power/cpu_idle"]
    dat.event(1000, 0, "cpu_frequency", state=1800000, cpu_id=0)
    dat.request(2000, "issue", 64)
    dat.event(3000, 0, "cpu_idle", state=2, cpu_id=0)
    dat.event(7000, 0, "cpu_idle", state=-1, cpu_id=0)
    dat.request(9000, "complete", 64)
    window = launch(dat.write(tmp_path / "trace.dat"))
    assert {"block-latency", "block-depth"} <= kinds(window.timeline())
    for kind, words in [("block-requests", "read, 4.0"), ("idle-state", "State 2"),
                        ("frequency", "1800 MHz")]:
        window.move(*window.place(5000, {"kind": kind}, height=0.5))
        window.read(words)
        window.move(0, 0)
        until(lambda: not any(words in text for text in window.texts()), "the tooltip to go")


def test_gpu_jobs_show_unasked_and_answer(launch, tmp_path):
    path = tmp_path / "gpu.txt"
    path.write_text("".join(f"   gfx-9     [000] .....  1.00{time}000: {name}: timeline=gfx context=4 seqno=1\n"
                            for time, name in [(1, "amdgpu_sched_run_job"), (9, "dma_fence_signaled")]))
    window = launch(path)
    window.move(*window.place(1_005_000_000, {"kind": "devices"}, height=0.25))
    window.read("gfx job")


def test_spans_show_unasked_where_there_are_no_switches(launch, tmp_path):
    (tmp_path / "lines").write_text("".join(f"{time} 0 7 B|7|mix\n{time + 400} 0 7 E\n" for time in (1000, 2000)))
    window = launch(tmp_path / "lines")
    assert "markers" in kinds(window.timeline())
    window.click(text="Latency")
    window.read("mix")


def test_a_system_call_gives_its_result(launch, tmp_path):
    dat = Plant()
    dat.switch(1000, 0, IDLE, APP)
    dat.syscall(2000, 257)
    dat.syscall(8000, 257, -2)
    dat.switch(9000, 0, APP, IDLE)
    window = launch(dat.write(tmp_path / "trace.dat"), "--task", "app")
    window.move(*window.place(5000, {"kind": "syscalls"}, height=0.5))
    window.read("Returned: -2 (ENOENT)")


def test_the_table_of_probes_goes_to_the_longest(launch):
    path = trace("stock-probes-syscalls.dat")
    row = report("stats", path, "--by", "probe")["rows"][0]
    window = launch(path)
    window.click(text="Statistics")
    window.choose("by", "Probe")
    window.click(text=row["longest_arguments"])
    longest = [row["max_at_ns"], row["max_at_ns"] + row["max_ns"]]
    assert "probes" in kinds(window.timeline(lambda t: t.get("focus") == longest))


def test_the_flame_graph_zooms(launch):
    path = trace("stock-stacks.dat")
    window = launch(path)
    window.click(text="Flame Graph")
    until(lambda: not window.find_all(id="spinner"), "the graph")
    x, y, width, _ = window.find(type="WlFlameView")["box"]
    tasks = {line.split(";")[0] for line in
             wakeline("stats", path, "--by", "off-cpu", "--folded").stdout.splitlines()}

    def task_at(share):
        window.move(x + width * share, y - 60)
        until(lambda: not any("%" in t and "\n" in t for t in window.texts()), "no tooltip")
        window.move(x + width * share, y + 35)
        return until(lambda: next((t.split("\n")[0] for t in window.texts()
                                   if t.split("\n")[0] in tasks and "%" in t), None), "a tooltip")

    left = task_at(0.02)
    assert task_at(0.98) != left
    window.click_at(x + width * 0.02, y + 35)
    assert task_at(0.98) == left


def test_calls_are_indented_and_a_sleep_names_its_call(launch):
    window = launch(trace("stock-funcgraph.dat"), "--at", "23.125218396")
    window.timeline(lambda t: t["cursor"] == 23125218396)
    window.click(text="Events")
    until(lambda: any(cells[7].startswith(" " * 27 + "--> rcu_cblist_dequeue (9)")
                      for cells in window.find(type="WlEventView")["events"]), "depth 9, indented")

    window = launch(trace("stock-probes-syscalls.dat"), "--task", "211", "--at", "49.190")
    window.timeline(lambda t: t["cursor"])
    x, y = window.place(49_190_000_000, {"kind": "task"})
    window.move(x - 2, y)
    window.move(x, y)
    window.read("In clock_nanosleep")


def test_a_tracers_samples_are_incidents_without_scheduler_events(launch):
    first = report("incidents", trace("rt-osnoise.dat"))["incidents"][0]
    shown = launch(trace("rt-osnoise.dat")).find(id="summary")["text"]
    assert shown.replace("\N{NO-BREAK SPACE}", " ") == first["summary"]


def test_a_row_of_events_goes_to_the_first(launch):
    path = trace("stock-stacks.dat")
    first = {row["name"]: row["first_at_ns"] for row in report("stats", path, "--by", "event")["rows"]}
    window = launch(path)
    window.click(text="Statistics")
    window.choose("by", "Event")
    window.click(text="sched_switch")
    window.timeline(lambda t: t.get("cursor") == first["sched_switch"])


def test_the_flame_graph_is_saved(launch, tmp_path):
    path = trace("stock-stacks.dat")
    window = launch(path)
    window.click(text="Flame Graph")
    until(lambda: not window.find_all(id="spinner"), "the graph")
    window.click(id="flame_export")
    window.click(text=window.read("Folded"))
    type_path(window, tmp_path / "out.folded", saving=True)
    window.read("Saved out.folded")
    folded = wakeline("stats", path, "--by", "off-cpu", "--folded").stdout
    assert (tmp_path / "out.folded").read_text() == folded


def test_a_long_table_scrolls_to_its_last_row(launch):
    path = trace("stock-funcgraph.dat")
    rows = report("stats", path, "--by", "function")["rows"]
    window = launch(path)
    window.click(text="Statistics")
    window.choose("by", "Function")
    window.move(*middle(window.find(text=rows[0]["name"])["box"]))
    assert len(rows) > 250

    def at_the_end():
        window.wheel(-60)
        return window.find_all(text=rows[-1]["name"])

    until(at_the_end, "the last row")
