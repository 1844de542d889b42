"""The rules of docs/architecture.md that no compiler checks."""
import re
from collections import defaultdict
from graphlib import TopologicalSorter

from support import ROOT

# Besides its own folder, where each part's headers are looked for.
INCLUDE_PATHS = {
    "model": ["model"],
    "capture": ["capture", "model"],
    "gui/document": ["gui/document", "model"],
    "gui/draw": ["gui/draw", "gui/document", "model"],
    "gui/cli": ["gui/draw", "gui/document", "model"],
    "gui/window": ["gui/window", "gui/draw", "gui/document", "model"],
}


def sources(part):
    return sorted((ROOT / part).rglob("*.[ch]"))


def folders_included():
    included = defaultdict(set)
    for part, paths in INCLUDE_PATHS.items():
        for source in sources(part):
            for name in re.findall(r'^#include "(.+)"', source.read_text(), re.M):
                places = [source.parent, *(ROOT / path for path in paths)]
                headers = [(place / name).resolve() for place in places if (place / name).exists()]
                assert headers, (source, name)
                included[source.parent] |= {headers[0].parent} - {source.parent}
    return included


def test_no_folders_include_each_other_in_a_circle():
    """A circle raises a CycleError that lists it."""
    order = list(TopologicalSorter(folders_included()).static_order())
    assert order.index(ROOT / "model/base") < order.index(ROOT / "model/explain") \
        < order.index(ROOT / "gui/document") < order.index(ROOT / "gui/window")


def test_nothing_under_gui_names_a_cause():
    judges = "".join(source.read_text() for source in sources("model/explain/causes"))
    reasons = re.findall(r'\.reason = ("[^"]+")', judges)
    assert '"higher-priority"' in reasons
    # These are also the names of task states, an interrupt and a saved setting.
    reasons = set(reasons) - {'"blocked"', '"stopped"', '"softirq"', '"recorder"'}
    names = re.compile("|".join([r"WL_CAUSE_\w+", r"wl_\w+_judge\b", "explain/causes/", *reasons]))
    assert [(source.name, name) for source in sources("gui")
            for name in names.findall(source.read_text())] == []


def test_the_architecture_names_folders_and_files_that_exist():
    text = (ROOT / "docs/architecture.md").read_text()
    paths = re.findall(r"`((?:model|gui|capture|tools|tests)/[a-z0-9_./-]+)`", text)
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []
    rooms = [folder for part in ("model", "gui", "capture") for folder in (ROOT / part).iterdir() if folder.is_dir()]
    assert [room for room in rooms if f"`{room.relative_to(ROOT)}" not in text] == []
