import gzip
import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from rolecall.readers import find_files, regroup, source
from tests.streams.readers import writers
from tests.streams.readers.readings import Reading


def zipped(name, data):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return output.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        (bytes(range(256)) * 20, "not text"),
        (b"%PDF-1.7", "PDF"),
        (b"@UTF8\n*ADA:\tHi . \x150_900\x15", "CHAT"),
        ("<!DOCTYPE html><p>Ada: Hello.</p>", "HTML"),
        (zipped("xl/workbook.xml", ""), "damaged"),
        (zipped("notes.txt", ""), "unpack it"),
        (zipped("word/document.xml", "<"), "damaged"),
        ('{"segments": [{"start": 1,', "line 1 column 27"),
        ('// saved today\n[{"text": "Hi."}]', "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ({"name": "a package", "version": 1}, "no known transcript format"),
        ([{"file": "a.vtt", "words": 120}], "no known transcript format"),
        ({"monologues": [{"speaker": 0}]}, "'elements' is missing"),
        ({"audio_url": "x", "status": "error", "error": "No audio"}, "No audio"),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\n[MUSIC]\n", "no speech found"),
        ("SPEAKER one 1 0.5 2.0 <NA> <NA> ada <NA> <NA>\n", "RTTM file has no words"),
        ("".join(f"Speaker {number}: Here.\n" for number in range(2001)), "2,001 speakers"),
    ],
    ids=lambda value: str(value)[:20].encode("ascii", "replace").hex(),
)
def test_a_bad_file_is_rejected_with_its_cause(reading, content, cause):
    result = reading(content)
    assert cause in result.reasons
    assert result.rejected[0].source.endswith("talk.dat")
    assert result.events == []


def test_a_missing_file(tmp_path):
    assert "No such file" in Reading(tmp_path / "gone.vtt").reasons


def test_size_limits_apply_to_what_a_file_unpacks_to(reading, monkeypatch):
    assert "unpacks to more than" in reading(zipped("word/document.xml", b" " * 51_000_000)).reasons
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 1_000_000)
    assert "larger than the limit" in reading(gzip.compress(b"Ada: Hello.\n" * 100_000)).reasons


def test_a_flood_of_tiny_values_is_refused_before_it_is_parsed(reading):
    assert "6,000,000 objects" in reading(gzip.compress(b"{}" * 6_100_000, 1)).reasons


def test_an_endless_paragraph(reading, monkeypatch):
    monkeypatch.setattr(regroup, "MAX_PARAGRAPH", 100)
    assert "limit of 100 characters" in reading("Ada: " + "on and " * 20).reasons


def test_too_many_utterances(reading, monkeypatch):
    monkeypatch.setattr(regroup, "MAX_UTTERANCES", 3)
    assert "limit of 3 utterances" in reading("Ada: One. Two. Three. Four.").reasons


def test_a_stated_format_overrides_recognition(reading):
    text = "Ada: Cues are timed like this.\n00:01.000 --> 00:02.000\nBen: I see.\n"
    assert reading(text, "text").said[0] == ("Ada", "Cues are timed like this.")
    assert "'channels' is missing" in reading({"segments": []}, "deepgram").reasons
    assert "use one of" in reading(text, "morse").reasons


def test_the_id_follows_the_content_and_not_the_encoding(reading):
    ids = [reading(data).opens[0].conversation_id for data in (b"A: Hi.\n", "A: Hi.\r\n".encode("utf-16"), b"A: No.\n")]
    assert ids[0] == ids[1] != ids[2]


@pytest.mark.parametrize(
    "text", ["\x1b[32mAda\xa0Li: Hi.\x1b[0m\nAda Li: So.", '```json\n[{"speaker": "Ada Li", "text": "Hi. So."}]\n```']
)
def test_what_copying_leaves_behind_is_not_speech(reading, text):
    assert reading(text).said == [("Ada Li", "Hi."), ("Ada Li", "So.")]


def test_mandarin_in_its_windows_encoding(reading):
    text = "主持人：大家好，欢迎收看今天的节目。\n李明：谢谢主持人，很高兴来到这里。\n"
    assert reading(text.encode("gb18030")).said == [("主持人", text[4:18]), ("李明", text[22:-1])]


def test_folders_are_expanded_in_order_without_what_is_no_transcript(tmp_path):
    for name in ("b/two.vtt", "a.ctm", "a.rttm", "c.rttm", "a.MP3", ".hidden/x.vtt", "~$lock.docx", "README.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b/loop").symlink_to(tmp_path)
    expected = [tmp_path / "a.ctm", tmp_path / "b/two.vtt", tmp_path / "c.rttm", Path("-")]
    assert list(find_files([tmp_path, Path("-")])) == expected
    assert list(find_files([tmp_path / "a.ctm", tmp_path / "a.rttm"])) == expected[:1]


@pytest.mark.parametrize("name", ["events", "zoom-vtt", "whisperx", "csv"])
def test_only_the_libraries_that_a_format_needs_are_loaded(tmp_path, name):
    path = tmp_path / "talk"
    path.write_text(writers.write(name, writers.conversation(0)), encoding="utf-8")
    code = "import sys, pathlib, rolecall.readers as r; list(r.read(pathlib.Path(sys.argv[1]))); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=True).stdout
    assert not {"docx", "lxml", "openpyxl", "pysubs2"} & set(loaded.split())


@pytest.mark.parametrize(
    "layout", ["one 1 A 0 1 {}", "one A 0 1 {}", "session_id,text\none,{}", '[{{"session_id": "one", "words": "{}"}}]']
)
def test_recordings_of_the_same_name_in_two_files_stay_apart(reading, layout):
    first, second = (reading(layout.format(word)).opens[0].conversation_id for word in ("hello", "goodbye"))
    assert first != second
    assert first.startswith("one-")


@pytest.mark.parametrize(("levels", "is_read"), [(100, True), (101, False)])
def test_the_nesting_limit_counts_no_bracket_in_a_string(reading, levels, is_read):
    deep = "[" * (levels - 1) + "]" * (levels - 1)
    result = reading(f'{{"segments": [{{"text": "Hi."}}], "note": "\\"{"[" * 200}\\\\", "deep": {deep}}}')
    assert (result.said == [(None, "Hi.")], "limit is 100 levels" in result.reasons) == (is_read, not is_read)


@pytest.mark.parametrize("fence", ["```", "```json", "```jsonl"])
def test_a_code_fence_round_events_is_passed_over(reading, fence):
    lines = '{"conversation_id":"a","speaker":"Ada","text":"We sail."}\n{"conversation_id":"a","text":"Good."}\n'
    result = reading(f"{fence}\n{lines}```\n")
    assert (result.said, result.rejected) == ([("Ada", "We sail."), (None, "Good.")], [])


@pytest.mark.parametrize("numbers", ["1 ", "1.5e3,", "12 34 56 78 90 12\n"])
def test_a_large_file_of_bare_numbers_is_refused_unread(reading, numbers):
    assert "there is no word in the first" in reading(numbers.encode() * 600_000).reasons


def test_values_with_no_commas_between_them_count_towards_the_limit(reading, monkeypatch):
    monkeypatch.setattr("rolecall.readers.limits.MAX_JSON_VALUES", 5_000)
    assert "limit of 5,000 values" in reading('{"text": "We sail."} ' + "1 true\n" * 3_000).reasons


def test_a_margin_before_every_line_changes_nothing(reading):
    result = reading(b"  0:0:2.0 --> 0:0:4.0\n  Ada\n  We sail.\n  0:0:5.0 --> 0:0:6.0\n  Ben\n  Good.\n")
    assert result.said == [("Ada", "We sail."), ("Ben", "Good.")]
