"""Random constraints and groupings, against a copy of each table in Python's own SQLite."""
import json
import random
import sqlite3

import pytest
from querying import SAMPLE, TABLES, tuples
from support import TRACES

TEXTS = {"name", "task", "kind", "state", "event", "priority", "woken_by", "occupant"}
KEYS = TEXTS | {"pid", "task_id", "cpu", "incident", "start_ns", "end_ns", "time_ns"}
ODD = ["null", "''", "'x'", "x'31'", "-1", "0", "0.5", "1e300", "-1e300", "9223372036854775807",
       "-9223372036854775808", "4294967296"]


def literal(rng, value):
    if value is None or rng.random() < 0.1:
        return rng.choice(ODD)
    if isinstance(value, str):
        text = rng.choice([value, value, value.upper(), value + " "]).replace("'", "''")
        return f"'{text}'" + rng.choice(["", "", " collate nocase", " collate rtrim"])
    return rng.choice([f"{value}"] * 4 + [f"{value + 1}", f"{value - 1}", f"{value}.0", f"{value}.5",
                                          f"{value - 1}.5", f"'{value}'", f"' {value}.0'"])


def condition(rng, columns, sample):
    column, other = rng.choices(columns, k=2)

    def value(of=column):
        return literal(rng, rng.choice(sample)[columns.index(of)])

    operator = rng.choice(["=", "=", "=", "is", "!=", "<", "<=", ">", ">="])
    return rng.choice([
        *[f"{column} {operator} {value()}"] * 4, f"{value()} {operator} {column}",
        f"{column} between {value()} and {value()}",
        f"{column} {rng.choice(['', '', 'collate nocase', 'not'])} in ({value()}, {value()}, {value()})",
        f"{column} in (select {value()} union all select {value()})",
        f"({column} = {value()} or {other} {operator} {value(other)})",
    ])


def statement(rng, table, columns, everything):
    """One row that sums up all the rows of a random query, in their order where it has one."""
    sample = rng.choices(everything, k=2)
    where = " and ".join(condition(rng, columns, sample) for _ in range(rng.choice([1, 1, 2, 3])))
    numbers = " + ".join(f"ifnull({column} % 1000003, 7)" for column in columns if column not in TEXTS)
    few = [column for column in columns if not column.endswith("_ns")]
    time = next((column for column in columns if column in ("start_ns", "time_ns")), "pid")
    keys = rng.sample(few, rng.choice([1, 2]))
    cells = f"json_array({', '.join(keys)}"
    order = ", ".join(key + rng.choice(["", " desc"]) for key in keys)
    inner = rng.choice([
        f"select json_array(count(*), sum({numbers})) as x from {table} where {where}",
        f"select {cells}, count(*), sum({numbers})) as x from {table} where {where} "
        f"group by {', '.join(keys)} order by {order}",
        f"select {cells}) as x from {table} where {where} order by {order} limit 9 offset 3",
        f"select {time} as x from {table} where {where} order by {time} limit 20",
    ])
    return f"select (select json_group_array(x || '') from ({inner}))"


def copy(database, path, table, options):
    columns = [column for column in TABLES[table] if column in KEYS]
    everything = tuples(path, f"select {', '.join(columns)} from {table}", *options)
    database.execute(f"create table {table}"
                     f"({', '.join(c + (' text' if c in TEXTS else ' integer') for c in columns)})")
    database.executemany(f"insert into {table} values ({', '.join('?' * len(columns))})", everything)
    return columns, everything


CASES = [*((SAMPLE, table, ("--from", "24.03", "--to", "24.4")) for table in TABLES if table != "uncertain_waits"),
         *((TRACES / "rt-dropped.dat", table, ()) for table in ("runs", "waits", "cycles", "uncertain_waits")),
         *((TRACES / "renamed.dat.xz", table, ()) for table in ("tasks", "runs", "events")),
         (TRACES / "rt-thread-exec.dat", "events", ())]


@pytest.mark.parametrize("path, table, options", CASES, ids=[f"{case[0].stem}-{case[1]}" for case in CASES])
def test_indexes_change_no_answer(path, table, options):
    rng = random.Random(f"{path.name} {table}")
    database = sqlite3.connect(":memory:")
    columns, everything = copy(database, path, table, options)
    statements = [statement(rng, table, columns, everything) for _ in range(150)]
    answers = tuples(path, " union all ".join(statements), *options)
    for sql, answer in zip(statements, answers, strict=True):
        assert answer == database.execute(sql).fetchone(), sql
    assert sum(json.loads(answer) not in ([], ["[0,null]"]) for (answer,) in answers) > 30


def test_joins_change_no_answer():
    options = ("--from", "25.2", "--to", "25.3")
    database = sqlite3.connect(":memory:")
    for table in ("tasks", "runs", "waits", "states", "spans", "events"):
        copy(database, SAMPLE, table, options)
    for sql in [
        """select r.name, count(*) from waits w join runs r on r.cpu = w.cpu and r.end_ns > w.start_ns
           and r.start_ns < w.end_ns group by r.name""",
        """select w.pid, count(e.pid) from waits w left join events e on e.time_ns = w.end_ns
           and e.event = 'sched_switch' group by w.pid""",
        """select s.state, count(*) from spans p join states s on s.task_id = p.task_id
           and s.start_ns between p.start_ns and p.end_ns group by s.state""",
        """select t.name, count(r.pid) from runs r right join tasks t on t.name = r.name group by 1""",
        """select pid, count(*) from events where task in (select name from waits where cpu = 1) group by 1""",
        """select pid, count(*) from runs where (pid, cpu) in (select pid, cpu from waits) group by 1""",
        """select distinct cpu, event from events""",
    ]:
        assert sorted(tuples(SAMPLE, sql, *options)) == sorted(database.execute(sql)) != [], sql
