import json

import pytest

from rolecall.events import encode_event
from tests import shows
from tests.support import SHOW, run


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("phrases") / "shows.jsonl"
    path.write_bytes(b"\n".join(encode_event(event) for number in range(12) for event in shows.events(number)))
    return path


def listed(kind, *arguments):
    rows = map(json.loads, run("phrases", "--format", "jsonl", *arguments).stdout.splitlines())
    return [row["phrase"] for row in rows if row["kind"] == kind]


def test_prints_the_models_lists_side_by_side(model):
    signature, conversational, _ = model.phrases

    header, first, _ = run("phrases", "--language", "en", "--top", 2).stdout.splitlines()

    assert header.split() == ["Rank", "Signature", "(en)", "Conversational", "(en)"]
    assert first.split() == f"1 {signature.phrases[0]} {conversational.phrases[0]}".split()


def test_the_bundled_signature_list_has_the_papers_examples():
    assert {"be right back", "joining us now"} <= set(listed("signature", "--top", 150))


def test_mines_transcripts(archive):
    expected = {"thanks for joining", "for joining us", "we'll be right", "be right back"}

    assert set(listed("signature", archive, "--top", 4)) == expected


def test_what_the_given_news_says_often_is_not_conversational(archive, tmp_path):
    news = tmp_path / "news.txt"
    news.write_text("That is where the people in the news come from, they say.\n" * 50, encoding="utf-16")

    assert "from they" in listed("conversational", archive, "--top", 500)
    assert "from they" not in listed("conversational", archive, "--news", news, "--top", 500)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([SHOW], "no phrase recurs"), (["--news", SHOW], "give the transcripts too"), (["--language", "fi"], "no such")],
)
def test_says_why_there_are_no_phrases(arguments, message):
    done = run("phrases", *arguments)

    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
