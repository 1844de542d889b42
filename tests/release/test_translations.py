"""The catalogues are complete, people see their language, and programs see the same bytes in all."""
import gettext
import subprocess

import pytest
from desktop import until
from support import BUILD, ROOT, trace, wakeline
from window.dialogs import type_path

# One worker builds the locales once.
pytestmark = pytest.mark.xdist_group("translations")

LOCALES = {"de": "de_DE", "fr": "fr_FR"}
PLURAL_FORMS = {"de": "nplurals=2; plural=(n != 1);", "fr": "nplurals=2; plural=(n > 1);"}
EVENT_COUNTS = {"de": ["0 Ereignisse", "1 Ereignis", "2 Ereignisse"],
                "fr": ["0 évènement", "1 évènement", "2 évènements"]}
INVERSION, DROPPED, PROBES = map(trace, ["rt-inversion.dat", "rt-dropped.dat",
                                         "stock-probes-syscalls.dat"])


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def speaking(tmp_path_factory):
    """The environment of each language, with locales of our own, as few systems have both."""
    folder = tmp_path_factory.mktemp("locales")
    environments = {"C": {"LC_ALL": "C.UTF-8", "LANGUAGE": ""}}
    for language, name in LOCALES.items():
        run("localedef", "-i", name, "-f", "UTF-8", folder / f"{name}.UTF-8")
        environments[language] = {"LOCPATH": str(folder), "LC_ALL": f"{name}.UTF-8", "LANGUAGE": ""}
    return environments


def catalogue(language):
    with open(BUILD / f"po/{language}/LC_MESSAGES/wakeline.mo", "rb") as file:
        return gettext.GNUTranslations(file)


def test_the_template_is_current():
    run("tools/update-po", "--check")
    assert (ROOT / "po/LINGUAS").read_text().split() == list(LOCALES)


@pytest.mark.parametrize("language", LOCALES)
def test_the_catalogue_is_complete_and_says_how_it_was_made(language):
    path = f"po/{language}.po"
    run("msgfmt", "--check", "--output-file=/dev/null", path)
    # This fails for a message that is missing, untranslated or fuzzy.
    run("msgcmp", path, "po/wakeline.pot")
    comment = (ROOT / path).read_text().partition('msgid ""')[0]
    assert "machine" in comment.lower()
    header = catalogue(language).info()
    assert "language model" in header["last-translator"].lower()
    assert "@" not in header["last-translator"]
    assert header["plural-forms"] == PLURAL_FORMS[language]


@pytest.mark.parametrize("language", LOCALES)
def test_a_report_counts_none_one_and_two_events(language, speaking, tmp_path):
    for count, expected in enumerate(EVENT_COUNTS[language]):
        (tmp_path / "few.txt").write_text("# tracer: nop\n" + "".join(
            f"  a-1 [000] d..2. 1.00000{n}: tracing_mark_write: tick\n" for n in range(count)))
        wakeline("export", tmp_path / "few.txt", "--report", "-o", tmp_path / "few.pdf",
                 env=speaking[language])
        facts = run("pdftotext", tmp_path / "few.pdf", "-").splitlines()[1]
        assert expected in " ".join(facts.split()).split(" · ")


def test_a_german_explanation_blames_the_same_task(speaking):
    text = " ".join(wakeline("explain", INVERSION, env=speaking["de"]).stdout.split())
    # This sentence takes its arguments in another order than the English one.
    assert "logger wurde durch video-encode (RT 30) für 56.7 ms von CPU 1 ferngehalten." in text
    assert "Verursacher video-encode (235)" in text


@pytest.mark.parametrize("language", LOCALES)
def test_errors_are_translated(language, speaking, tmp_path):
    (tmp_path / "empty").touch()
    english = "The file is empty, so it is not a trace"
    message = wakeline("info", tmp_path / "empty", status=1, env=speaking[language]).stderr
    assert catalogue(language).gettext(english) in message and english not in message


@pytest.mark.parametrize("command", [
    ["info", DROPPED, "--json"],
    ["events", PROBES],
    ["events", PROBES, "--format", "csv"],
    ["events", PROBES, "--format", "json"],
    ["latency", DROPPED, "--json"],
    ["incidents", INVERSION, "--json"],
    ["explain", INVERSION, "--json"],
    *(["stats", INVERSION, "--by", kind, "--json"] for kind in ("task", "cpu", "marker", "irq")),
    ["stats", PROBES, "--by", "syscall", "--json"],
    ["stats", DROPPED, "--by", "off-cpu", "--folded"],
    ["compare", INVERSION, DROPPED, "--json"],
], ids=lambda command: " ".join(word for word in command if isinstance(word, str)))
def test_output_for_programs_is_the_same_in_every_language(command, speaking):
    plain = wakeline(*command, env=speaking["C"]).stdout.splitlines(keepends=True)
    assert plain
    for language in LOCALES:
        assert wakeline(*command, env=speaking[language]).stdout.splitlines(keepends=True) == plain


@pytest.mark.parametrize("name", ["part.dat", "part.json"])
def test_a_cut_is_the_same_in_every_language(name, speaking, tmp_path):
    parts = {}
    for language, env in speaking.items():
        path = tmp_path / f"{language}-{name}"
        wakeline("cut", INVERSION, "--from", 26.09, "--to", 26.16, "-o", path, env=env)
        parts[language] = path.read_bytes().splitlines(keepends=True)
    assert len(parts["C"]) > 10
    assert parts["de"] == parts["C"] and parts["fr"] == parts["C"]


def english_in(window):
    """The labels that are messages which should have been translated."""
    german = catalogue("de").gettext
    return [text for text in window.texts() if german(text) != text]


def test_the_window_speaks_german(launch, speaking):
    window = launch(INVERSION, env=speaking["de"])
    assert "auf logger" in window.read("Dies ist eine Prioritätsinversion.")
    window.read("Abhilfe: Erzeugen Sie den Mutex, den sich control-loop und logger teilen")
    assert window.timeline()["rows"][0]["title"] == "Latenzdiagramm"
    for tab, sign in [("Tasks", "Nach Latenz"), ("Notizen", "Keine Notizen"),
                      ("Statistik", "Zustände und Latenz"), ("Latenz", "Zusammen"),
                      ("Diagramme", "Keine eigenen Diagramme")]:
        window.click(text=tab)
        window.find(text=sign)
        assert english_in(window) == []
    window.key("alt+e")
    window.find(text="Farbschema")
    assert english_in(window) == []


def test_the_recorder_answers_the_window_in_german(launch, speaking):
    window = launch(env=speaking["de"])
    window.click(text="Aufzeichnen\N{NO-BREAK SPACE}…")
    window.read("warum ein Thread zu spät lief")
    assert english_in(window) == []


def save(window, key, path):
    window.key(key)
    window.find(type="GtkFileChooserWidget")
    until(lambda: any(w["focused"] and w.get("value") for w in window.widgets()), "the name")
    window.key("ctrl+a")
    window.type(str(path))
    window.key("Return")
    until(path.exists, "the file")
    until(lambda: not window.find_all(type="GtkFileChooserWidget")
          and window.find_all(focused=True), "the focus to return")
    return path.read_bytes()


@pytest.mark.slow
def test_the_window_saves_the_same_files_in_every_language(launch, speaking, tmp_path):
    listed = wakeline("events", INVERSION, "--format", "csv").stdout.encode()
    sessions = {}
    for language, env in speaking.items():
        window = launch(INVERSION, env={**env, "XDG_STATE_HOME": str(tmp_path / language)})
        window.timeline(lambda timeline: timeline.get("focus"))
        sessions[language] = save(window, "ctrl+s", tmp_path / f"{language}.wakeline")
        assert save(window, "ctrl+shift+l", tmp_path / f"{language}.csv") == listed
        window.key("ctrl+q")
        assert window.process.wait(60) == 0
    assert b"control-loop" in sessions["C"]
    assert sessions["de"] == sessions["C"] and sessions["fr"] == sessions["C"]


@pytest.mark.slow
def test_a_table_is_saved_alike_in_every_language(launch, speaking, tmp_path):
    tables = {}
    for language in ("C", "de"):
        say = catalogue("de").gettext if language == "de" else str
        window = launch(INVERSION, env={**speaking[language], "XDG_STATE_HOME": str(tmp_path / language)})
        window.timeline(lambda timeline: timeline.get("focus"))
        window.click(text=say("Statistics"))
        window.choose("by", say("Interrupt"))
        window.read("local_timer")
        window.click(id="save_table")
        type_path(window, tmp_path / f"{language}.csv", saving=True)
        until((tmp_path / f"{language}.csv").exists, "the file")
        tables[language] = (tmp_path / f"{language}.csv").read_text()
    assert " softirq," in tables["C"] and tables["de"] == tables["C"]
