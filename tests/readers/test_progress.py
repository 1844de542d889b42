"""Every reader tells how far it is, and gives up early when cancelled."""
import subprocess

import pytest
from long_traces import KINDS
from reading import output
from support import BUILD

READING_SHARE = 0.6


@pytest.mark.parametrize("kind", [pytest.param(kind, marks=[pytest.mark.slow] * ("perfetto" in kind))
                                  for kind in [*KINDS, "compressed"]])
def test_progress_and_cancel(tmp_path, kind):
    path = tmp_path / "trace"
    KINDS.get(kind, KINDS["event-text"])(4_000_000, path)
    if kind == "compressed":
        subprocess.run(["zstd", "-q1", path], check=True)
        path = path.with_suffix(".zst")
    *readings, cancelled = output(BUILD / "tests/readers/watch-load", path).splitlines()
    assert float(readings[-1]) >= READING_SHARE
    reached, reason = cancelled.split(" ", 1)
    assert 0 <= float(reached) < READING_SHARE / 3 and reason.endswith("cancelled")
    # CTF's first messages may only describe it.
    assert float(reached) > 0 or kind == "ctf"
