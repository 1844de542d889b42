"""The command's formats, errors and limits."""
import csv
import io
import resource
import signal
import subprocess

import pytest
from querying import SAMPLE, rows, tuples
from support import BUILD, WAKELINE, wakeline

COUNTING = "with recursive n(i) as (select 1 union all select i + 1 from n)"
ODD = """select null as a, -5 as a, 0.1 as r, 1e999 as big, x'00ff' as b,
    '=1,"' || char(27) || char(10) || cast(x'ff' as text) as "t\x1b" """


def test_odd_values_stay_text_in_every_format():
    assert rows(SAMPLE, ODD) == [{"a": None, "a:2": -5, "r": 0.1, "big": None, "b": "00ff",
                                  "t\\x1b": '=1,"\\x1b\n\\xff'}]
    assert list(csv.reader(io.StringIO(wakeline("query", SAMPLE, ODD, "--format", "csv").stdout))) \
        == [["a", "a:2", "r", "big", "b", "t\\x1b"], ["", "-5", "0.1", "inf", "00ff", "'=1,\"\\x1b\n\\xff"]]
    assert wakeline("query", SAMPLE, ODD).stdout.splitlines()[1].split() \
        == ["–", "-5", "0.1", "inf", "00ff", '=1,"\\x1b\\x0a\\xff']


def test_no_rows_and_very_many():
    assert rows(SAMPLE, "select 1 as a where 0") == []
    assert wakeline("query", SAMPLE, "select 1 as a where 0", "--format", "csv").stdout == "a\n"
    text = wakeline("query", SAMPLE, f"{COUNTING} select i from n limit 150000").stdout
    assert text.split() == ["i", *map(str, range(1, 150001))]


def test_percentiles_of_reals_and_of_nothing():
    assert tuples(SAMPLE, """select percentile(column1, 0), percentile(column1, 50), percentile(column1, 100),
        percentile(null, 50) from (values (3), (null), (-2.5), (-7), (0.5), (9))""") == [(-7, 0.5, 9, None)]
    assert "from 0 to 100" in wakeline("query", SAMPLE, "select percentile(1, 101)", status=1).stderr


def test_a_field_of_no_event_is_null():
    assert tuples(SAMPLE, "select field(-1, 'pid'), field(4000000000, 'pid'), field('x', 'pid'), field(0, null)") \
        == [(None,) * 4]


def test_a_mistake_is_pointed_at():
    assert wakeline("query", SAMPLE, "select 'é',\n 'é', nope from runs", status=2).stderr \
        == "wakeline: no such column: nope\n   'é', nope from runs\n        ^\n"


@pytest.mark.parametrize("sql", [
    "", "select 1; select 2", "attach 'made.db' as other", "vacuum into 'made.db'", "vacuum", "begin",
    "pragma temp_store = file", "select * from pragma_database_list", "select load_extension('made')",
    "select fts3_tokenizer('simple')", "select * from dbstat", "create table t(a)", "delete from events",
    "create temp table t as select 1", "update sqlite_master set name = 1 returning name"])
def test_only_reading_is_allowed(sql, tmp_path):
    done = wakeline("query", SAMPLE, sql, status=(1, 2), cwd=tmp_path)
    assert done.stdout == "" and done.stderr.startswith("wakeline: ") and not list(tmp_path.iterdir())


@pytest.mark.skipif("sanitize" in BUILD.name, reason="ASan needs terabytes mapped")
def test_an_endless_sort_stops_at_its_share_of_memory():
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (300 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20,) * 2)  # A temporary file would pass it.
    done = wakeline("query", SAMPLE, f"{COUNTING} select zeroblob(9000) || i from n order by -i", status=1,
                    preexec_fn=limit)
    assert "MB that it may take" in done.stderr


def test_ctrl_c_ends_an_endless_query():
    with subprocess.Popen([WAKELINE, "query", SAMPLE, f"{COUNTING} select i from n", "--format", "csv"],
                          stdout=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert process.stdout.readline() == b"i\n"
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
