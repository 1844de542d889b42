import os
import shutil
import subprocess

import pytest
from support import ROOT, trace

HUGE = 15 << 40  # Of a sparse file; ext4 allows no more.


@pytest.fixture(scope="session")
def long_traces(tmp_path_factory):
    """17 seconds and half a million events, in two formats."""
    folder = tmp_path_factory.mktemp("long")
    plain, text = folder / "long.dat", folder / "long.txt"
    subprocess.run([ROOT / "tools/stretch", trace("rt-cyclictest-hackbench.dat"), "5", plain],
                   check=True)
    with open(text, "wb") as out:
        subprocess.run(["trace-cmd", "report", "-N", "-t", "-i", plain], stdout=out, check=True)
    return {"dat": plain, "text": text}


@pytest.fixture(scope="session")
def huge_trace(long_traces):
    """The same, padded so that it seems too large for any memory and is read in parts."""
    path = shutil.copy(long_traces["dat"], long_traces["dat"].with_name("huge.dat"))
    os.truncate(path, HUGE)
    return path


@pytest.fixture(scope="session")
def wide_trace(tmp_path_factory):
    path = tmp_path_factory.mktemp("wide") / "wide.dat"
    subprocess.run([ROOT / "tools/make-wide", path, "512", "5000", "10"], check=True)
    return path
