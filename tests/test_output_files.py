"""What holds for every file that a command writes."""
import json
import os
import resource
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from support import WAKELINE, trace, wakeline

WRITERS = {
    "a.dat": ["cut", "--to", 10.01, "-o"],
    "a.json": ["cut", "--to", 10.01, "-o"],
    "a.png": ["export", "--size", "400x300", "-o"],
    "a.pdf": ["export", "--to", 10.01, "-o"],
    "a.svg": ["stats", "--by", "off-cpu", "--flame-graph"],
}
each_kind = pytest.mark.parametrize("name", WRITERS)


@pytest.fixture
def source(tmp_path):
    return Path(shutil.copy(trace("rt-preempted.dat"), tmp_path / "source"))


def write(source, name, *more, **options):
    command, *rest = WRITERS[name]
    return wakeline(command, source, *rest, source.with_name(name), *more, **options)


@each_kind
def test_only_a_file_of_the_same_kind_is_replaced_unasked(source, name):
    target = source.with_name(name)
    target.write_text('{"precious": 1}')
    assert "--force" in write(source, name, status=1).stderr
    assert target.read_text() == '{"precious": 1}'
    write(source, name, "--force")
    first = target.stat().st_ino
    write(source, name)
    assert target.stat().st_ino != first and sorted(source.parent.iterdir()) == [target, source]


@each_kind
def test_an_input_is_not_replaced_through_a_link(source, name):
    source.with_name(name).symlink_to(source)
    assert "trace itself" in write(source, name, status=1).stderr
    assert source.read_bytes() == trace("rt-preempted.dat").read_bytes()


def test_an_overlay_is_an_input(source):
    overlay = source.with_name("a.json")
    overlay.write_text('10005000000 0 222 "traceEvents"\n')
    assert "trace itself" in write(source, "a.json", "--overlay", overlay, status=1).stderr


@each_kind
def test_no_more_readable_than_the_source(source, name):
    for mode in 0o644, 0o640, 0o600:
        source.chmod(mode)
        write(source, name, umask=0o022)
        assert source.with_name(name).stat().st_mode & 0o777 == mode


@each_kind
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(source, name):
    def leave_no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    target = source.with_name(name)
    target.write_text("earlier")
    assert "too large" in write(source, name, "--force", status=1, preexec_fn=leave_no_room).stderr
    assert target.read_text() == "earlier" and sorted(source.parent.iterdir()) == [target, source]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_cut_leaves_nothing(tmp_path, stop):
    def is_writing():
        with suppress(FileNotFoundError):
            return any(os.readlink(fd).startswith(str(tmp_path))
                       for fd in Path(f"/proc/{cut.pid}/fd").iterdir())

    with subprocess.Popen([WAKELINE, "cut", trace("stock-hackbench.dat"), "-o", tmp_path / "a.json"],
                          preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)) as cut:
        while not is_writing():
            assert cut.poll() is None
        cut.send_signal(stop)
    assert cut.returncode == -stop and list(tmp_path.iterdir()) == []


def test_the_ending_counts_in_any_case(source):
    wakeline("cut", source, "--to", 10.01, "-o", source.with_name("C.JSON"))
    assert json.loads(source.with_name("C.JSON").read_text())["traceEvents"]
