"""Runs each case of the GLib test programs, the executables named test-*, as a test of its own."""
import os
import subprocess

import pytest
from support import BUILD, TRACES


def cases():
    for program in sorted((BUILD / "tests").rglob("test-*")):
        if program.is_file() and os.access(program, os.X_OK) and not program.suffix:
            listing = subprocess.run([program, "-l"], capture_output=True, text=True, check=True)
            for line in listing.stdout.splitlines():
                path = line.removeprefix("# ")
                if path.startswith("/"):
                    yield pytest.param(program, path, id=path)


@pytest.mark.parametrize("program, path", cases())
def test_case(program, path):
    done = subprocess.run([program, "-p", path], capture_output=True, text=True, errors="replace",
                          env={**os.environ, "WAKELINE_TRACES": str(TRACES)})
    assert done.returncode == 0 and f"ok 1 {path}" in done.stdout, done.stdout + done.stderr
