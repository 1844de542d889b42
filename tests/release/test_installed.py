"""What `meson install` puts in place, each file before its validator.

With WAKELINE_INSTALLED, the prefix there is tested instead: tools/check-packages unpacks the Debian
packages for that.
"""
import json
import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from desktop import PATIENCE, until
from support import BUILD, ROOT, TRACES

pytestmark = pytest.mark.xdist_group("installed")
APP = "org.wakeline.Wakeline"


def run(*argv, status=0, env=None, **options):
    done = subprocess.run(list(map(str, argv)), capture_output=True, encoding="utf-8",
                          env={**os.environ, **(env or {})}, **options)
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    """The folder that stands for /, and the prefix."""
    if "WAKELINE_INSTALLED" in os.environ:
        return Path(os.environ["WAKELINE_INSTALLED"]), "/usr"
    root = tmp_path_factory.mktemp("root")
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    return root, next(option["value"] for option in options if option["name"] == "prefix")


@pytest.fixture(scope="module")
def wakeline(installation):
    return Path("{}{}/bin/wakeline".format(*installation))


@pytest.fixture(scope="module")
def share(wakeline):
    return wakeline.parent.parent / "share"


@pytest.fixture(scope="module")
def options(wakeline):
    """Each command's long options, read more loosely than the generator does. "" is the window."""
    helps = {name: run(wakeline, name, "--help-all")
             for name in re.findall(r"(?m)^\s+wakeline ([a-z]+)", run(wakeline, "--help"))}
    helps[""] = run(f"{wakeline}-window", "--help-all")
    assert {"info", "record", "check"} < set(helps)
    return {name: set(re.findall(r"(?m)^ +(?:-., )?(--[a-z-]+)", text)) for name, text in helps.items()}


def test_it_explains_the_sample_and_finds_its_recorder(wakeline, share, tmp_path):
    sample = share / "wakeline/sample.dat"
    explanation = json.loads(run(wakeline, "explain", sample, "--json", cwd=tmp_path))
    assert explanation == json.loads(run(BUILD / "wakeline", "explain", sample, "--json"))
    run(wakeline, "export", sample, "--incident", 1, "-o", "slide.png", cwd=tmp_path)
    assert (tmp_path / "slide.png").read_bytes().startswith(b"\x89PNG")
    assert "latency" in run(wakeline, "check", "--presets", cwd=tmp_path)


def test_the_window_opens_the_sample(wakeline, share, launch, screen):
    window = launch(share / "wakeline/sample.dat", program=wakeline)
    desktop_file = (share / f"applications/{APP}.desktop").read_text()
    window_class = re.search("StartupWMClass=(.*)", desktop_file)[1]
    found = screen.xdotool("search", "--sync", "--all", "--onlyvisible", "--pid", window.process.pid,
                           "--class", f"^{window_class}$").split()[0]
    until(lambda: "sample.dat" in screen.xdotool("getwindowname", found), "the title")


def test_without_the_window_it_names_the_package(wakeline, share, tmp_path):
    alone = shutil.copy(wakeline, tmp_path)
    assert "package “wakeline”" in run(alone, share / "wakeline/sample.dat", status=1)


def test_every_catalogue_is_installed(share):
    assert ({path.parts[-3] for path in share.glob("locale/*/LC_MESSAGES/wakeline.mo")}
            == {path.stem for path in ROOT.glob("po/*.po")})


def test_the_desktop_file_and_its_icon(share, tmp_path):
    path = share / f"applications/{APP}.desktop"
    assert run("desktop-file-validate", path) == ""
    icon = re.search("(?m)^Icon=(.*)", path.read_text())[1]
    run("rsvg-convert", "-o", tmp_path / "icon.png",
        share / f"icons/hicolor/scalable/apps/{icon}.svg")


def test_the_metainfo(wakeline, share):
    path = share / f"metainfo/{APP}.metainfo.xml"
    report = run("appstreamcli", "validate", "--no-net", "--no-color", path, status=None)
    # The project has chosen no licence, and has no home page.
    findings = set(re.findall(r"(?m)^[EW]: \S+ ([\w-]+)", report))
    assert findings - {"url-homepage-missing"} == {"metadata-license-invalid"}, report
    component = ElementTree.parse(path)
    images = [image.text.split("/", 3)[3] for image in component.iterfind(".//screenshot/image")]
    assert images and all((ROOT / image).exists() for image in images)
    version = run(wakeline, "--version").split()[1]
    assert component.find("releases/release").get("version") == version
    assert (ROOT / "debian/changelog").read_text().startswith(f"wakeline ({version})")


def test_the_schema(share):
    assert list(share.glob(f"glib-2.0/schemas/{APP}.gschema.xml"))
    assert run("glib-compile-schemas", "--strict", "--dry-run", share / "glib-2.0/schemas") == ""


def test_the_policy_is_valid_and_grants_only_the_installed_server(installation, share):
    path = share / f"polkit-1/actions/{APP}.policy"
    run("xmllint", "--nonet", "--noout", "--dtdvalid", "/usr/share/polkit-1/policyconfig-1.dtd", path)
    (action,) = ElementTree.parse(path).iterfind("action")
    assert {note.get("key").rpartition(".")[2]: note.text for note in action.iterfind("annotate")} == {
        "path": f"{installation[1]}/bin/wakeline-record", "argv1": "serve"}
    assert all(default.text.startswith("auth_admin") for default in action.find("defaults"))


@pytest.fixture(scope="module")
def desktop(share, tmp_path_factory):
    """The environment of a desktop that knows the system's file types and ours."""
    home = tmp_path_factory.mktemp("desktop")
    for folder in ("mime/packages", "applications"):
        shutil.copytree(share / folder, home / folder)
    env = {"XDG_DATA_HOME": str(home), "XDG_CONFIG_HOME": str(home), "XDG_DATA_DIRS": "/usr/share",
           "GIO_USE_VFS": "local", "PATH": f"{share.parent}/bin:{os.environ['PATH']}"}
    assert run("update-mime-database", home / "mime", env=env) == ""
    assert run("update-desktop-database", home / "applications") == ""
    return env


def type_of(path, desktop):
    return run("gio", "info", "-a", "standard::content-type", path, env=desktop).split()[-1]


@pytest.mark.parametrize("source, name, kind", [
    ("planted-fair.dat", "monday.dat", "application/x-trace-cmd"),
    ("stock-sched.perf.data.xz", "monday.data", "application/x-perf-data"),
    ("rt-wakeup_rt.txt", "trace", "text/x-ftrace"),
    ("compact-zlib.pftrace", "monday.pftrace", "application/x-perfetto-trace"),
    ("../workbench/sessions/version-1.wakeline", "monday.wakeline", "application/x-wakeline-session"),
    ("../workbench/sessions/version-1.wakeline", "monday", "application/x-wakeline-session"),
])
def test_a_double_click_leads_to_wakeline(desktop, tmp_path, source, name, kind):
    (tmp_path / name).write_bytes(subprocess.check_output(["xz", "-dcf", TRACES / source]))
    assert type_of(tmp_path / name, desktop) == kind
    assert f"{APP}.desktop" in run("gio", "mime", kind, env=desktop).partition("Recommended")[2]


def test_other_files_are_left_to_others(desktop, tmp_path):
    (tmp_path / "notes.dat").write_text("# tracers are great\n")
    assert type_of(tmp_path / "notes.dat", desktop) == "text/plain"


def test_the_man_pages(share, options):
    pages = {path.name.split(".")[0]: path for path in share.glob("man/man1/*")}
    for name in ("wakeline", "wakeline-record"):
        assert run("mandoc", "-T", "lint", "-W", "warning", pages[name]) == ""
    text = re.sub(".\b", "", run("mandoc", "-T", "utf8", pages["wakeline"]))
    sections = dict(re.findall(r"(?ms)^   wakeline ([a-z]*)(.*?)(?=^ {0,3}\S)", text))
    assert set(sections) == set(options)
    for name, section in sections.items():
        listed = set(re.findall(r"(?m)^ {7}(?:-., )?(--[a-z-]+)", section))
        assert listed == {o for o in options[name] if not o.startswith("--help")}, name


CHOICES = {"latency x --kind ": {"wakeup", "runqueue", "preempt", "timer", "cycle"},
           "events x --format ": {"text", "csv", "json"},
           "stats x --by sy": {"syscall"},
           "record --preset sch": {"scheduler"},
           "explain mon": {"monday.dat"},
           "export x -o mon": {"monday.dat"},
           "ex": {"explain", "export"}}


@pytest.fixture
def shell_options(wakeline, tmp_path):
    (tmp_path / "monday.dat").touch()
    return {"cwd": tmp_path, "env": {**os.environ, "HOME": str(tmp_path), "TERM": "dumb",
                                     "PATH": f"{wakeline.parent}:{os.environ['PATH']}"}}


def test_bash_completion(share, options, shell_options):
    script = share / "bash-completion/completions/wakeline"
    assert run("shellcheck", script) == ""

    def complete(line):
        return set(run("bash", "-c", """
            source /usr/share/bash-completion/bash_completion; source "$0"; compopt() { :; }
            COMP_LINE="wakeline $*" COMP_POINT=${#COMP_LINE} COMP_WORDS=(wakeline "$@") COMP_CWORD=$#
            _wakeline; printf '%s\n' "${COMPREPLY[@]}" """, script, *line.split(" "),
                       **shell_options).split())

    for name, wanted in options.items():
        assert complete(f"{name} --".lstrip()) == wanted, name
    for line, wanted in CHOICES.items():
        assert complete(line) == wanted, line


# Tab is pressed in a real zsh, whose compadd tells what it was offered.
ZSHRC = r"""
fpath=(%s $fpath); autoload compinit; compinit -u -D
compadd() {
  local -a found
  (( ${@[(I)-[OAD]]} )) || { builtin compadd -O found "$@"; print -rl -- $found >>~/offered; }
  builtin compadd "$@"
}
finish() { zle complete-word; BUFFER=; print FINISHED; }
zle -N finish; bindkey '^I' finish; LISTMAX=1000; unsetopt autolist; print FINISHED
"""


def test_zsh_completion(share, options, shell_options, tmp_path):
    (script,) = share.glob("zsh/*/_wakeline")
    assert run("zsh", "-n", script) == ""
    (tmp_path / ".zshrc").write_text(ZSHRC % script.parent)
    terminal, inner = pty.openpty()
    shell = subprocess.Popen(["setsid", "--ctty", "zsh", "--no-globalrcs", "-i"], stdin=inner,
                             stdout=inner, stderr=inner, **shell_options)

    def wait():
        shown = b""
        while b"FINISHED" not in shown:
            assert select.select([terminal], [], [], PATIENCE)[0], shown
            shown += os.read(terminal, 4096)

    def complete(line):
        (tmp_path / "offered").write_text("")
        os.write(terminal, f"wakeline {line}\t".encode())
        wait()
        return set((tmp_path / "offered").read_text().split())

    try:
        wait()
        for name, wanted in options.items():
            assert complete(f"{name} --".lstrip()) == wanted, name
        for line, wanted in CHOICES.items():
            assert complete(line) == wanted, line
    finally:
        shell.kill()
        shell.wait()
        os.close(inner)
        os.close(terminal)
