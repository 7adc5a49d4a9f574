import json
from pathlib import Path

import pytest

from rolecall.events import Open
from rolecall.readers import find_files, read
from rolecall.readers.dates import find_date


def opened(folder, name, text="Ada: Hello.\n"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return [event for batch in read(path, None, {folder}) for event in batch.events if type(event) is Open]


@pytest.mark.parametrize(
    ("name", "programme", "date"),
    [
        ("talk.txt", None, None),
        ("Quayside/2025-05-03.txt", "Quayside", "2025-05-03"),
        ("radio/Quayside/Season 2/transcripts/ep4.txt", "Quayside", None),
        ("Quayside/2025/05/03/a.txt", "Quayside", "2025-05-03"),
        ("Quayside/with-ada-li/transcript.txt", "Quayside", None),
        ("GMT20250503-140000_Recording.txt", None, "2025-05-03"),
    ],
)
def test_what_a_path_says(tmp_path, name, programme, date):
    [event] = opened(tmp_path, name)
    assert (event.source, event.programme, event.date) == (name, programme, date)


def test_the_header_wins_over_the_path(tmp_path):
    [event] = opened(tmp_path, "Quayside/2025-05-03.txt", "Show: Tides\nDate: 1 June 2024\nAda: Hello.\n")
    assert (event.programme, event.date) == ("Tides", "2024-06-01")


def test_events_are_told_their_source_only_where_they_hold_speech(tmp_path):
    events = [{"conversation_id": "a", "text": "Hi."}, {"conversation_id": "b", "type": "speaker", "speaker": "1"}]
    [event] = opened(tmp_path, "log.jsonl", "".join(json.dumps(event) + "\n" for event in events))
    assert (event.conversation_id, event.source) == ("a", "log.jsonl")


@pytest.mark.parametrize(
    ("text", "date"),
    [
        *((text, "2025-05-03") for text in ("May 3rd, 2025", "3 May 2025", "3.5.2025", "2025_05_03", "2025年5月3日")),
        ("25/12/2024", "2024-12-25"),
        ("3/5/2025", None),
        ("2025-13-45", None),
    ],
)
def test_a_date_is_never_guessed(text, date):
    assert find_date(text) == date


@pytest.mark.parametrize(
    ("globs", "found"),
    [(["*.vtt"], ["a.VTT", "x/b.vtt"]), (["x/*"], ["x/b.vtt", "x/c.txt"]), (["**/c.*", "a*"], ["a.VTT", "x/c.txt"])],
)
def test_globs_pick_files_in_a_folder(tmp_path, globs, found):
    (tmp_path / "x").mkdir()
    for name in ("a.VTT", "x/b.vtt", "x/c.txt"):
        (tmp_path / name).touch()
    assert list(find_files([tmp_path, Path("given.json")], globs)) == [
        *(tmp_path / name for name in found),
        Path("given.json"),
    ]


def test_our_own_results_in_a_folder_are_passed_over(tmp_path):
    own = {
        "report.html": '<!doctype html>\n<meta name="generator" content="rolecall">',
        "shows.db": "SQLite format 3\0",
        "shows.db-wal": "",
        "speakers.csv": "conversation_id,revision,status",
        "results.jsonl": '{"type":"labels","conversation_id":"a"}',
    }
    for name, text in own.items():
        (tmp_path / name).write_text(text)
    assert list(find_files([tmp_path])) == []
