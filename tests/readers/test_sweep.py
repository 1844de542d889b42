"""A few of the cuts and changed copies whose full tally is in docs/formats.md."""
import pytest
from sweep import SAMPLES, sweep


@pytest.mark.parametrize("name", SAMPLES)
def test_nothing_crashes_and_every_cut_shows(tmp_path, name):
    tallies = sweep(name, tmp_path, 6, 10)
    assert tallies["cut"].keys() <= {"warned", "refused", "unseen"}
    assert tallies["changed"].keys() <= {"warned", "refused", "silent"}
    # libarchive gives nothing of a small file in a zip that is damaged.
    assert tallies["changed"]["refused"] < 10 or name == "zip"
