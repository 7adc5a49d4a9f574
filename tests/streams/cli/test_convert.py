import json
import subprocess
import sys

import pytest

from tests.streams.readers import writers

COMMAND = [sys.executable, "-c", "from rolecall.cli import main; main()", "convert"]
SAID = writers.conversation(0, sentences=9)


def convert(*arguments, piped=b""):
    return subprocess.run([*COMMAND, *arguments], input=piped, capture_output=True, check=False)


def texts(output):
    return [event["text"] for event in map(json.loads, output.splitlines()) if event["type"] == "utterance"]


def test_a_folder_is_converted_past_a_bad_file_and_the_output_reads_back(tmp_path):
    (tmp_path / "a.json").write_text("{")
    (tmp_path / "b.txt").write_text(writers.write("zoom-vtt", SAID), encoding="utf-8")
    done = convert(tmp_path)
    assert texts(done.stdout) == [sentence.text for sentence in SAID]
    assert done.returncode == 1
    assert b"a.json: not valid JSON" in done.stderr
    assert convert("-", piped=done.stdout).stdout == done.stdout


def test_a_document_on_standard_input():
    done = convert("-", piped=writers.write("deepgram", SAID).encode())
    assert (texts(done.stdout), done.returncode) == ([sentence.text for sentence in SAID], 0)


def test_a_stream_that_ends_on_a_partial_says_so():
    done = convert("-", piped=writers.json_lines(writers.azure_live(SAID)[:3]).encode())
    assert texts(done.stdout) == [SAID[0].text]
    assert b"ends on a partial" in done.stderr


@pytest.mark.parametrize("name", ["events", "deepgram-live", "zoom-vtt", "srt"])
def test_standard_input_is_passed_on_as_it_arrives(name):
    with subprocess.Popen([*COMMAND, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(writers.write(name, SAID[:1]).encode() + b"\n")
        process.stdin.flush()
        first = next(event for event in map(json.loads, process.stdout) if event["type"] == "utterance")
    assert first["text"] == SAID[0].text
