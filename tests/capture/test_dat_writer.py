"""The trace.dat writer, on made-up pages of other machines, read back by trace-cmd."""
import subprocess

import pytest
from recordings import read_events
from support import BUILD

WRITER = BUILD / "tests" / "capture" / "write-dat"


@pytest.mark.parametrize("order, long_size, page_size, pages, uses_scratch", [
    ("little", 8, 4096, 200, True),
    ("little", 8, 4096, 16, False),
    ("little", 4, 4096, 17, True),
    ("big", 4, 4096, 1, False),
    ("big", 8, 65536, 3, True),
    ("little", 8, 4096, 0, True),
])
def test_trace_cmd_reads_back_every_event(tmp_path, order, long_size, page_size, pages, uses_scratch):
    scratch = tmp_path / "scratch"
    path = tmp_path / "trace.dat"
    # Through a pipe, which cannot seek.
    path.write_bytes(subprocess.check_output(
        [WRITER, order, str(long_size), str(page_size), str(pages), *[scratch] * uses_scratch]))
    per_page = (page_size - 8 - long_size) // 16
    assert read_events(path) == [
        ("clock", 42, i // per_page % 2 * 2, 2 * i, "tick", f"n={i * 2654435761 % 2**32}")
        for i in range(2 * pages * per_page)]
    if pages == 200:
        assert scratch.stat().st_size > 1 << 20  # Beyond the reserve, so blocks went through it.


def test_a_full_output_is_an_error():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([WRITER, "little", "8", "4096", "1"], stdout=full,
                              stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "No space left on device\n")
