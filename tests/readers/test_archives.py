"""Traces in zip and tar archives."""
import bz2
import gzip
import io
import lzma
import os
import signal
import subprocess
import tarfile
import time
import zipfile

import pytest
from reading import content, warnings
from support import TRACES, WAKELINE, report, wakeline

DAT = content("planted-lock-waking.dat")
JUNK = {"README": b"It was late at 1 2 3.\n", "app.json": b'{"volume": 3}', "__MACOSX/._trace": bytes(range(99)), "nil": b""}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def tarred(files):
    """A text is where a link leads."""
    packed = io.BytesIO()
    with tarfile.open(mode="w", fileobj=packed) as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(data, str):
                entry.type, entry.linkname, data = tarfile.SYMTYPE, data, b""
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def lttng(folder):
    with tarfile.open(TRACES / "stock-lttng.tar.xz") as archive:
        return {folder + entry.name.removeprefix("./"): archive.extractfile(entry).read()
                for entry in archive if entry.isfile()}


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Also checks that nothing is left behind, in the scratch space or beside the archive."""
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))

    def write(data):
        (tmp_path / "sent").write_bytes(data)
        return tmp_path / "sent"
    yield write
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["scratch", "sent"]


def counts(path):
    info = report("info", path)
    return info["format"], info["event_counts"], info["warnings"]


@pytest.mark.parametrize("pack", [None, bytes, gzip.compress, lzma.compress, bz2.compress,
                                  lambda data: subprocess.check_output(["zstd"], input=data)])
def test_the_one_trace_opens(save, pack):
    files = {"./logs/run 1/ö.bin": gzip.compress(DAT), **JUNK}
    path = save(pack(tarred(files)) if pack else zipped(files))
    assert counts(path) == counts(path / "logs/run 1/ö.bin") == counts(TRACES / "planted-lock-waking.dat")


def test_several_are_listed_and_each_can_be_named(save):
    path = save(zipped({"b/trace.txt": content("rt-wakeup_rt.txt"), "a.dat": DAT, **JUNK, **lttng("session/")}))
    said = wakeline("info", path, status=1).stderr
    assert f"3 traces: a.dat, b/trace.txt, session. Name one, as in “{path}/a.dat”" in said
    assert [counts(path / name)[0] for name in ("a.dat", "b/trace.txt", "session", "session/kernel/metadata")] \
        == ["trace.dat", "ftrace text", "CTF", "CTF"]
    assert "no such file" in wakeline("info", path / "c.dat", status=1).stderr
    assert "not a trace" in wakeline("info", path / "README", status=1).stderr
    with path.open("rb") as file:
        assert "Save it as a file" in wakeline("info", "-", stdin=file, status=1).stderr
    assert "trace itself" in wakeline("cut", path / "a.dat", "-o", path, status=1).stderr


def test_an_lttng_folder_opens_and_nothing_leads_outside(save, tmp_path, tmp_path_factory):
    plain = tmp_path_factory.mktemp("plain")
    with tarfile.open(TRACES / "stock-lttng.tar.xz") as archive:
        archive.extractall(plain)
    path = save(tarred({"out": str(tmp_path), "out/a": b"x", "../../b": b"x", f"{tmp_path}/c": b"x", **lttng("")}))
    assert counts(path) == counts(TRACES / "stock-lttng.tar.xz") == counts(plain)


def test_a_killed_process_leaves_nothing(save, tmp_path):
    path = save(tarred(lttng("")))
    with subprocess.Popen([WAKELINE, "info", path], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not list((tmp_path / "scratch").glob("*/kernel")):
            pass
        process.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 30
    while os.listdir(tmp_path / "scratch") and time.monotonic() < deadline:
        time.sleep(0.01)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_what_precedes_a_cut_is_shown(save, pack):
    data = pack({"trace.txt": content("rt-same-priority.txt")})
    path = save(data[:len(data) // 2])
    assert "archive is cut off" in warnings(path) and 3000 < report("info", path)["events"] < 6000


@pytest.mark.parametrize("files, words", [(JUNK, "holds no trace"), ({}, "holds no trace"),
                                          ({"inner.zip": zipped({"a.dat": DAT})}, "within it are not opened")])
def test_without_a_trace(save, files, words):
    assert words in wakeline("info", save(zipped(files)), status=1).stderr


def test_an_encrypted_zip_is_named(save):
    data = bytearray(zipped({"a.dat": DAT}))
    data[6] |= 1
    data[data.rindex(b"PK\1\2") + 8] |= 1
    assert "encrypted" in wakeline("info", save(data), status=1).stderr
