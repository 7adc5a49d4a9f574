"""The README and the docs, followed word for word."""

import re
import shlex

import pytest
import typer

from rolecall.cli import build_app
from rolecall.events import decode_event
from tests.manual import blocks, type_in
from tests.support import MEETING, ROOT, SHOW, run

README = ROOT / "README.md"
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/**/*.md")])
NEEDS_SERVERS = re.compile(r"rolecall (worker|collect|send|erase|monitor|recluster$)")


def commands(page):
    """The lines that call rolecall, without their prompts and comments."""
    lines = "".join(blocks(page, "sh", "console")).replace("\\\n", "").splitlines()
    bare = (re.sub(r"^\$ |\s+#.*| &$", "", line) for line in lines)
    return [line for line in bare if re.search(r"(^|\| )rolecall [a-z]", line)]


def pages_with(find):
    return pytest.mark.parametrize("page", list(filter(find, PAGES)), ids=lambda page: str(page.relative_to(ROOT)))


@pages_with(commands)
def test_commands_run(page, desk, model):
    for line in commands(page):
        if NEEDS_SERVERS.search(line):
            name, *arguments = shlex.split(line.rpartition("rolecall ")[2])
            typer.main.get_command(build_app([])).commands[name].make_context(name, arguments)
        else:
            type_in(line, desk)


@pages_with(lambda page: blocks(page, "python"))
def test_python_runs(page, monkeypatch, model):
    monkeypatch.chdir(ROOT)
    for source in blocks(page, "python"):
        exec(compile(source, page.name, "exec"), {})


def test_the_readme_shows_real_output(model):
    assert blocks(README, "text") == [run("replay", SHOW).stdout]


def test_the_examples_give_what_their_authors_meant(model):
    show, meeting = (run("replay", path).stdout for path in (SHOW, MEETING))
    assert "Host: Miriam Oyelaran" in show
    assert "Leader: Nadia Haddad" in meeting


def test_the_sample_events_are_valid():
    [sample] = blocks(ROOT / "docs" / "events.md", "json")
    kinds = [type(decode_event(line)).__name__ for line in sample.splitlines()]
    assert kinds == ["Open", "Utterance", "SpeakerUpdate", "Close"]


@pytest.mark.parametrize("kind", ["events", "results"])
def test_the_schemas_are_current(kind):
    assert run("schema", kind).stdout == (ROOT / "docs" / "schemas" / f"{kind}.json").read_text(encoding="utf-8")


def test_every_flag_is_documented():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    parameters = (p for command in typer.main.get_command(build_app([])).commands.values() for p in command.params)
    flags = {flag for parameter in parameters for flag in parameter.opts if flag.startswith("--")}
    assert flags - set(re.findall(r"--[a-z-]+", text)) == set()


@pages_with(bool)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
