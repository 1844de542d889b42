"""Choosing among the traces of an archive, and coming back to the one chosen."""
import gzip
import json
import zipfile

from bench import WORST, choose_file, leave, settle, titles
from support import trace


def test_the_chosen_trace_is_what_sessions_and_recent_files_open(launch, tmp_path):
    (tmp_path / "here").mkdir()
    with zipfile.ZipFile(tmp_path / "here/sent.zip", "w") as archive:
        archive.write(trace("planted-fair.dat"), "before/<b>.dat")
        archive.write(trace("compact-zlib.pftrace"), "late/run.pftrace")
    window = launch(tmp_path / "here/sent.zip")
    window.read("sent.zip holds 2 traces")
    window.read("Perfetto · 7.8")
    window.click(text="late/run.pftrace")
    assert settle(window).timeline()["focus"][1] >= WORST[1]
    view = window.timeline()["view"]
    choose_file(window, "ctrl+s", tmp_path / "here/mine.wakeline", saving=True)
    window.read("Session saved")
    leave(window)

    window = launch()
    window.click(text="run.pftrace")
    assert window.timeline()["view"] == view
    leave(window)

    (tmp_path / "here").rename(tmp_path / "there")
    assert launch(tmp_path / "there/mine.wakeline").timeline()["view"] == view


def test_chrome_json_goes_over_the_trace_and_a_chosen_trace_beside_it(launch, tmp_path):
    (tmp_path / "app.json.gz").write_bytes(gzip.compress(json.dumps(
        [{"ph": "X", "ts": 10_073_000, "dur": 38_000, "pid": 221, "tid": 222, "name": "mix"}]).encode()))
    with zipfile.ZipFile(tmp_path / "sent.zip", "w") as archive:
        for name in "one.dat", "two.dat":
            archive.write(trace("planted-fair.dat"), name)
    window = launch(trace("compact-zlib.pftrace"), tmp_path / "app.json.gz", "-a", tmp_path / "sent.zip")
    window.click(text="two.dat")
    assert titles(window.timeline(), kind="trace")[-1] == "two.dat"
    leave(window)
    saved = json.loads((tmp_path / ".local/state/wakeline/last.wakeline").read_text())["traces"]
    assert [layer["absolute_path"] for layer in saved[0]["layers"]] == [str(tmp_path / "app.json.gz")]
    assert saved[1]["absolute_path"] == str(tmp_path / "sent.zip/two.dat")
