"""Running queries, and what docs/queries.md says of them."""
import re

from support import ROOT, TRACES, report

SAMPLE = TRACES / "rt-synth.dat"
MANUAL = (ROOT / "docs" / "queries.md").read_text()
TABLES = {name: columns.split(", ")
          for name, columns in re.findall(r"(?m)^\| `(\w+)` \| [^|]+ \| `([\w, ]+)` \|$", MANUAL)}
QUESTIONS = dict(re.findall(r"### (.*)\n\n```sql\n((?s:.*?))\n```", MANUAL))


def rows(path, sql, *options):
    return report("query", path, sql, *options)["rows"]


def tuples(path, sql, *options):
    return [tuple(row.values()) for row in rows(path, sql, *options)]
