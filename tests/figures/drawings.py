"""Exports figures, and reads them back with programs that share no code with Wakeline."""
import html
import re
import subprocess
from itertools import combinations

from PIL import Image
from support import TRACES, wakeline

INVERSION = TRACES / "rt-inversion.dat"
PREEMPTED = TRACES / "rt-preempted.dat"
HACKBENCH = TRACES / "rt-cyclictest-hackbench.dat"
WAITING = (0xE8, 0x59, 0x0C)


def run(*words):
    return subprocess.run(words, check=True, capture_output=True, encoding="utf-8").stdout


def export(source, path, *options):
    wakeline("export", source, "-o", path, *options)
    return path


def render(path):
    """Any figure as RGBA; a PDF at 144 dpi, which is a slide's own."""
    png = path.with_name(path.name + ".png")
    if path.suffix == ".svg":
        run("rsvg-convert", path, "-o", png)
    elif path.suffix == ".pdf":
        run("pdftoppm", "-r", "144", "-png", "-singlefile", path, path)
    return Image.open(path if path.suffix == ".png" else png).convert("RGBA")


def text_of(pdf):
    return " ".join(run("pdftotext", "-raw", pdf, "-").split())


def pages_of(pdf):
    """For each page its width, its height and its words, as (text, left, top, right, bottom)."""
    number = r'="(-?[\d.]+)"'
    for page in run("pdftotext", "-bbox", pdf, "-").split("<page ")[1:]:
        width, height = map(float, re.match(f"width{number} height{number}", page).groups())
        words = re.findall(f"xMin{number} yMin{number} xMax{number} yMax{number}>(.*)</word>", page)
        yield width, height, [(html.unescape(w[4]), *map(float, w[:4])) for w in words]


def assert_labels_are_clear(pdf):
    for width, height, words in pages_of(pdf):
        assert words
        # A word's box is as high as its font's line, of which the letters take the middle.
        inks = [(t, l + 0.3, top + (b - top) * 0.25, r - 0.3, b - (b - top) * 0.2)
                for t, l, top, r, b in words]
        for word in inks:
            assert 0 <= word[1] and word[3] <= width and 0 <= word[2] and word[4] <= height, word
            assert "…" not in word[0]
        for a, b in combinations(inks, 2):
            assert not (a[1] < b[3] and b[1] < a[3] and a[2] < b[4] and b[2] < a[4]), (a, b)


def count_near(image, color, tolerance=6):
    return sum(n for n, found in image.getcolors(image.width * image.height)
               if all(abs(a - b) <= tolerance for a, b in zip(found, color)))
