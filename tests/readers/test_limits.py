"""Past each limit comes a clear refusal or warning, within caps on memory and processor time."""
import gzip
import lzma
import os
import resource
import struct
import subprocess
import tarfile
import zipfile

import pftrace
import pytest
from ctffile import Ctf, cycle
from datfile import Dat
from perffile import Perf
from support import BUILD, wakeline

SANITIZED = "sanitize" in BUILD.name
MEBIBYTE = 1 << 20
IDLE = "cpu_idle: state=1 cpu_id=0\n"


@pytest.fixture
def path(tmp_path):
    yield tmp_path / "trace"
    if (tmp_path / "trace").is_file():
        (tmp_path / "trace").unlink()


def said(path, status, *command, mebibytes=512, seconds=10):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds * (10 if SANITIZED else 1),) * 2)
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_DATA, (mebibytes * MEBIBYTE,) * 2)
    return wakeline(*(command or ["info"]), path, status=status, preexec_fn=cap,
                    env={"WAKELINE_THREADS": "2"}).stderr


def zstd(data):
    return subprocess.check_output(["zstd", "-1", f"--stream-size={len(data)}"], input=data)


def test_cpus_in_a_trace_dat(path):
    path.write_bytes(Dat(6).version6().replace(struct.pack("<I", 2) + b"options",
                                               struct.pack("<I", 8193) + b"options"))
    assert "more than 8192 CPUs" in said(path, 1)


def test_cpus_in_text(path):
    path.write_text(f"a-1 [8191] 1.000000: {IDLE}")
    assert said(path, 0) == ""
    path.write_text(f"a-1 [8192] 1.000000: {IDLE}")
    assert "more than 8192 CPUs" in said(path, 1)


def test_in_a_record_such_a_cpu_is_damage(path, tmp_path):
    perf = Perf()
    perf.sample(1, 8192, 7, [1])
    assert "Damaged records" in said(perf.write(path), 0)
    Ctf(tmp_path / "ctf").packet(8192, cycle(1000))
    assert "impossible time or CPU" in said(tmp_path / "ctf", 0)


def test_buffers(path):
    path.write_text("".join(f"i{i}: {'a':>16}-1 [8191] 1.000000: {IDLE}" for i in range(9)))
    assert "65536 per-CPU buffers" in said(path, 1)


def test_many_losses_on_many_cpus(path):
    path.write_text("".join(f"{i} {i % 8192} 7 x\n" for i in range(8192)) + "Lost 1 events\n" * 10**6)
    assert "lost events" in said(path, 0, seconds=3)


def test_kinds_of_event(path):
    path.write_text("".join(f"a-1 [000] 1.000000: kind{i}: n=1\n" for i in range(65536)))
    assert "more than 65535 kinds of event" in said(path, 1)


def test_tasks(path):
    with open(path, "w") as file:
        file.writelines(f"1 0 {tid} B|1|a\n" for tid in range(1, 2**21 + 2))
    assert "more than 2097152 tasks" in said(path, 1, mebibytes=2048, seconds=30)


def test_a_line_without_end(path):
    path.write_text(f"a-1 [000] 1.000000: {IDLE}a-1 [000] 1.000001: print: ")
    os.truncate(path, 700 * MEBIBYTE)
    assert "at most 1048575 bytes long" in said(path, 0)


def test_a_huge_file_that_is_no_trace_is_not_read_to_its_end(path):
    path.touch()
    os.truncate(path, 2**40)
    assert "first 64 MiB hold no event" in said(path, 1)


def test_nested_markers(path):
    path.write_text("".join(f"{i} 0 7 B|7|deeper\n" for i in range(100000)))
    assert "256" in said(path, 0, "stats", "--by", "marker")


def test_nested_calls(path):
    path.write_text("".join(f"1.{i:06} | 0) a-7 | |  {'  ' * i}call() {{\n" for i in range(3000)))
    assert "deeper than 256" in said(path, 0, "stats", "--by", "function")


def test_a_nested_filter(path):
    path.write_text(f"a-1 [000] 1.000000: {IDLE}")
    assert "deep" in said(path, 2, "events", "--filter", "(" * 500 + "CPU == 1" + ")" * 500)


@pytest.mark.parametrize("pack", [lzma.compress, zstd])
def test_a_file_that_unpacks_without_end(path, pack):
    path.write_bytes(pack(bytes(4 * MEBIBYTE)) * 1000)
    assert "unpacks to more than 500 times its size" in said(path, 1)


def test_compression_upon_compression(path):
    data = f"a-1 [000] 1.000000: {IDLE}".encode()
    for _ in range(5):
        data = gzip.compress(data)
    path.write_bytes(data)
    assert "compressed more than 4 times" in said(path, 1)


def test_perf_records_that_unpack_without_end(path):
    perf = Perf(pipe=True)
    packed = zstd(perf.record(100, bytes(32760)) * 256)
    perf.records = [perf.pack("IHH", 81, 0, len(packed) + 8) + packed] * 5000
    assert "unpacks to more than 500 times its size" in said(perf.write(path), 1)


@pytest.mark.parametrize("holds_text", [False, True])
def test_chunks_that_unpack_without_end(path, holds_text):
    dat = Dat(7, "zstd")
    dat.marker(1, 0, 5, "here")
    dat.report = b"" if holds_text else None
    chunks = dat.pack("I", 4000) + dat.block(bytes(16 * MEBIBYTE)) * 4000
    dat.chunks = lambda data, size: chunks
    assert "unpacks to more than 500 times its size" in said(dat.write(path), 1)


def test_a_section_that_claims_gigabytes(path):
    dat = Dat(7, "zstd")
    dat.marker(1, 0, 5, "here")
    block = dat.block(dat.parts()[3])
    path.write_bytes(dat.version7().replace(block, block[:4] + b"\xff" * 4 + block[8:]))
    assert "symbols are damaged" in said(path, 0)


def test_perfetto_packets_that_unpack_without_end(path):
    path.write_bytes(pftrace.field(1, {133: zstd(pftrace.packet({900: bytes(4 * MEBIBYTE)}))}) * 5000)
    assert "unpacks to more than 500 times its size" in said(path, 1)


def test_perfetto_sequences(path):
    path.write_bytes(b"".join(b"\n\4\x50" + pftrace.varint(2**14 + i) for i in range(262145)))
    assert "more than 262144 sequences" in said(path, 1)


def test_a_cpu_in_a_perfetto_bundle(path):
    path.write_bytes(pftrace.packet(pftrace.bundle(8192, [pftrace.event(1, 0, "cpu_idle")])))
    assert "Damaged packets" in said(path, 0)


def test_json_that_nests_and_goes_on_without_end(path):
    path.write_text('[{"ph": "i", "ts": 1, "name": "' + "n" * 10**7 + '"}, {"args": ' + "[" * 10**7)
    assert "lacks its end" in said(path, 0, mebibytes=64)


def test_entries_in_an_archive(path):
    path.write_bytes(zstd(tarfile.TarInfo("empty").tobuf() * 1000) * 101)
    assert "more than 100000 entries" in said(path, 1)


def test_an_archive_that_unpacks_without_end(path):
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(100):
            archive.writestr(str(number), zstd(b"\x17\x08Dtracing" + bytes(100 * MEBIBYTE)) if number == 0
                             else archive.read("0"))
    assert "unpacks to more than 500 times its size" in said(path, 1)
