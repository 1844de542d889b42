"""The Query page, driven by keys and clicks."""
import json
import os

from desktop import until
from querying import QUESTIONS, SAMPLE, rows
from window.dialogs import type_path


def ask(window, sql):
    window.key("ctrl+j", "ctrl+a")
    window.type(sql)
    window.key("ctrl+Return")


def is_working(window):
    tasks = f"/proc/{window.process.pid}/task"
    try:
        return any(open(f"{tasks}/{task}/stat").read().rpartition(") ")[2][0] == "R"
                   for task in os.listdir(tasks))
    except OSError:
        return True


def test_a_question_is_answered_saved_plotted_and_visited(launch, tmp_path):
    window = launch(SAMPLE)
    window.read("behind sample-loader")
    window.key("ctrl+j")
    question = "Who preempted my thread, how often, per second?"
    window.click(id="questions")
    window.click(text=question)
    expected = rows(SAMPLE, QUESTIONS[question])
    window.read(f"{len(expected)} rows · Whole trace")
    window.find(text=expected[0]["preempted_by"])

    window.click(id="save_answer")
    window.click(text="Save as JSON…")
    type_path(window, tmp_path / "rows.json", saving=True)
    window.read(f"Saved {len(expected)} rows")
    assert json.loads((tmp_path / "rows.json").read_text())["rows"] == expected

    sql = "select name, start_ns, duration_ns, pid from waits where kind = 'preempt' order by 3 desc limit 1"
    (worst,) = rows(SAMPLE, sql)
    ask(window, sql)
    window.read("1 row ·")
    start, end = worst["start_ns"], worst["start_ns"] + worst["duration_ns"]

    def shows_it(timeline):
        return timeline["view"][0] <= start and end <= timeline["view"][1] < end + 2 * (end - start)

    window.click(text=f"{start // 10**9}.{start % 10**9:09} s")
    window.timeline(shows_it)
    window.click(type="WlTimeline")
    window.key("0")
    window.timeline(lambda timeline: not shows_it(timeline))
    window.click(id="as_plot")
    window.choose("across", "pid")
    window.click(id="answer_chart")
    window.timeline(shows_it)


def test_a_mistake_is_named_and_an_endless_query_stops(launch):
    window = launch(SAMPLE)
    window.timeline()
    ask(window, "select nope from runs")
    window.read("no such column: nope")
    endless = "with recursive n(i) as (select 1 union all select i from n) select "
    ask(window, endless + "count(*) from n")
    window.find(text="Stop")
    window.key("Escape")
    window.read("was stopped")
    until(lambda: not is_working(window), "the query's thread to end")
    ask(window, endless + "i from n")
    window.read("rows; saving writes all")
