"""What `replay` writes reads back the same."""

import json

import pytest

from tests.support import run

NAMES = {"a": "Ada Okafor", "b": "Ben *B* <Marsh>", None: None}
SAID = [
    ("a", "Good morning."),
    ("b", "Ada: is 2 < 3 & <b>4</b>?"),
    (None, "Hear, hear."),
    ("a", "+ We sail_now."),
    ("a", "=SUM(A1) is no formula."),
]
UNGROUPED = [("b", "so [laughs] we"), ("b", "go. And >> stay.")]


@pytest.mark.parametrize("output", ["vtt", "srt", "markdown", "utterances-csv"])
def test_speech_names_and_times_survive(reading, tmp_path, output):
    said = SAID if output == "srt" else SAID + UNGROUPED  # SRT has no place to say who wrote it
    events = [{"type": "open", "programme": 'The "Quay"', "date": "2025-05-03"}]
    events += [{"type": "speaker", "speaker": speaker, "name": name} for speaker, name in NAMES.items() if name]
    events += [{"speaker": who, "text": text, "start": 4 * n, "end": 4 * n + 3} for n, (who, text) in enumerate(said)]
    (tmp_path / "talk.jsonl").write_text("".join(json.dumps(e | {"conversation_id": "c"}) + "\n" for e in events))
    written = run("replay", tmp_path / "talk.jsonl", "--format", output).stdout
    result = reading(written)
    assert [text for _, text in result.said] == [text for _, text in said]
    called = {label: name for label, (name, _, _) in result.people.items()} if output == "utterances-csv" else {}
    assert [called.get(label, label) for label, _ in result.said] == [NAMES[who] for who, _ in said]
    if output == "markdown":
        assert [start for start, _ in result.times[:4]] == [0, 4, 8, 12]
    else:
        assert result.times == [(4 * n, 4 * n + 3) for n in range(len(said))]
    if output != "srt":
        assert (result.opens[0].programme, result.opens[0].date) == ('The "Quay"', "2025-05-03")
