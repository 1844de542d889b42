"""Paths and helpers that all tests share."""
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("WAKELINE_BUILD", ROOT / "build"))
WAKELINE = BUILD / "wakeline"
TRACES = ROOT / "tests" / "traces"
SHARED = Path(os.environ.get("WAKELINE_SHARED", ROOT.parent / "shared")) / "traces"

# A sanitizer's report must never pass for the program's own status 1.
os.environ["ASAN_OPTIONS"] = "exitcode=99:allocator_may_return_null=1"
os.environ["UBSAN_OPTIONS"] = "exitcode=99:halt_on_error=1:print_stacktrace=1"
os.environ["LSAN_OPTIONS"] = f"suppressions={ROOT}/tests/leaks.supp:print_suppressions=0"
os.environ["G_DEBUG"] = "fatal-criticals"
os.environ["G_SLICE"] = "always-malloc"
os.environ["LC_ALL"] = "C.UTF-8"


def trace(name):
    """A trace of ours, or else one of the optional collection, without which the test skips."""
    for folder in (TRACES, SHARED / "recorded", SHARED / "public", SHARED / "faults"):
        if (folder / name).exists():
            return folder / name
    pytest.skip("needs the optional trace collection")


def wakeline(*args, status=0, **options):
    """Run the command with no display, check its exit status and return the finished process."""
    env = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    env.update(options.pop("env", {}))
    done = subprocess.run([WAKELINE, *map(str, args)], capture_output=True, env=env,
                          encoding="utf-8", timeout=120, **options)
    assert done.returncode in (status if isinstance(status, tuple) else (status,)), done.stderr
    return done


def report(*args):
    return json.loads(wakeline(*args, "--json").stdout)
