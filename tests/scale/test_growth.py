"""Work grows in proportion to the number of tasks. Instructions are counted, since times vary."""
import os
import re
import subprocess
import sys

import pytest
from support import BUILD, ROOT, WAKELINE

sys.path.insert(0, str(ROOT / "tests/readers"))
from datfile import Dat  # noqa: E402

pytestmark = [pytest.mark.skipif("sanitize" in BUILD.name, reason="valgrind cannot run ASan"),
              pytest.mark.slow]
COUNTS = (100, 4100, 8100)
IDLE, MAKE = (0, "swapper"), (10, "make")


def one_by_one(dat, tasks):
    for n, task in enumerate(tasks):
        now = 10**9 + n * 10**5
        dat.waking(now, 0, *task, flags=8)
        dat.switch(now + 3000 + n % 17 * 1000, 0, IDLE, task)
        dat.switch(now + 50_000, 0, task, IDLE)


def all_at_once(dat, tasks):
    dat.switch(10**9 - 1, 0, IDLE, MAKE)
    for n, task in enumerate(tasks):
        dat.waking(10**9 + n, 0, *task, by=MAKE[0])
    for n, (before, task) in enumerate(zip([MAKE, *tasks], tasks)):
        dat.switch(10**9 + (n + 1) * 10**5, 0, before, task)


def instructions(folder, words):
    done = subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no",
                           "--cachegrind-out-file=counts", WAKELINE, *words, "t.dat"],
                          cwd=folder, env={**os.environ, "WAKELINE_THREADS": "1"},
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return int(re.search(r"^summary: (\d+)", (folder / "counts").read_text(), re.M)[1])


@pytest.mark.parametrize("plant, command", [
    (one_by_one, "events --task cc1"),
    (one_by_one, "latency --task cc1 --fail-over 1s"),
    (one_by_one, "export --task cc1 --plot tail -o f.svg"),
    (one_by_one, "export --task cc1 --report -o f.pdf"),
    (all_at_once, "incidents --limit 2000"),
])
def test_each_further_task_costs_no_more_than_the_last(plant, command, tmp_path):
    costs = []
    for count in COUNTS:
        dat = Dat(cpus=1)
        plant(dat, [(1000 + n, "cc1") for n in range(count)])
        dat.write(tmp_path / "t.dat")
        costs.append(instructions(tmp_path, command.split()))
    few, more, most = costs
    assert most - more < 1.3 * (more - few), costs
