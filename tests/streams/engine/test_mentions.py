import pytest

from rolecall import Engine, Mention, RolecallError, SpeakerUpdate, Utterance
from rolecall.watch_file import read_watch_file
from tests.support import SHOW, utterances_of


def mentions(engine, *events):
    return [result for event in events for result in engine.feed(event) if isinstance(result, Mention)]


def test_a_mention_comes_with_its_utterance_and_says_who_spoke(model):
    engine, talk = Engine(model, watch=["Goalkeeper"]), utterances_of(SHOW)
    expected = [said for said in talk if "goalkeeper" in said.text.lower()]
    assert expected
    for said in talk:
        found = mentions(engine, said)
        assert len(found) == (said in expected)
        for mention in found:
            [speaker] = (who for who in engine.snapshot(said.conversation_id).speakers if who.speaker == said.speaker)
            assert (mention.term, mention.text, mention.start) == ("Goalkeeper", said.text, said.start)
            assert (mention.speaker, mention.name, mention.role) == (said.speaker, speaker.name, speaker.role)


def test_a_correction_gives_only_the_terms_that_it_adds(model):
    engine = Engine(model, watch=["levee", "river"])
    draft, final = Utterance("a", "The river, the levy.", 0, "S1"), Utterance("a", "The river, the levee.", 0, "S1")
    found = mentions(engine, SpeakerUpdate("a", "S1", name="Ada"), draft, draft, final, final)
    assert [(mention.term, mention.name) for mention in found] == [("river", "Ada"), ("levee", "Ada")]
    engine.feed(Utterance("a", "", 0))
    assert engine.mentions("a") == []


@pytest.mark.parametrize(("second_speaker", "expected"), [("S1", [1]), ("S2", [])])
def test_a_phrase_may_span_one_speakers_utterances_and_a_restart(model, second_speaker, expected):
    engine, restarted = (Engine(model, watch=["interest rates"], keep_log=True) for _ in range(2))
    engine.feed(Utterance("a", "let us turn to interest", 0, "S1"))
    [change] = engine.changes()
    restarted.restore("a", change.entries, change.sent)
    assert [found.seq for found in mentions(restarted, Utterance("a", "rates", 1, second_speaker))] == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_watch_file_is_read_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "terms.txt"
    path.write_bytes('levee \r\n\r\n"Okafor, Ada",,\r\nZürich'.encode(encoding))
    assert read_watch_file(path) == ["levee", "Okafor, Ada", "Zürich"]


@pytest.mark.parametrize(("text", "reason"), [("\n \n", "this has 0"), ("levee\n---\n", ":2: the term '---'")])
def test_a_watch_file_that_cannot_work_is_refused(tmp_path, text, reason):
    path = tmp_path / "terms.txt"
    path.write_text(text)
    with pytest.raises(RolecallError, match=reason):
        read_watch_file(path)
