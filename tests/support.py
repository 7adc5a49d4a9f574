"""What many tests share: the examples as events, and the command line as a process."""

import subprocess
import sys
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from rolecall import Engine, Labels, Utterance
from rolecall.readers import read
from rolecall.results import decode_result
from rolecall_models.transcript import Line, Transcript

ROOT = Path(__file__).parent.parent
SHOW = ROOT / "examples" / "talk-show.jsonl"
MEETING = ROOT / "examples" / "meeting.vtt"


@cache
def _spoken(path):
    return tuple(event for batch in read(path) for event in batch.events if isinstance(event, Utterance))


def utterances_of(path, conversation_id="talk"):
    return [replace(utterance, conversation_id=conversation_id) for utterance in _spoken(path)]


def transcript_of(*said):
    """From (speaker, text) or (speaker, text, start, end)."""
    padded = ((*row, None, None)[:4] for row in said)
    return Transcript(Line(seq, who, start, end, text) for seq, (who, text, start, end) in enumerate(padded))


def example_transcript(path):
    return transcript_of(*((said.speaker, said.text, said.start, said.end) for said in _spoken(path)))


def results_of(events, **settings):
    """All results of feeding the events one at a time, and then closing."""
    engine = Engine(**settings)
    return [result for event in events for result in engine.feed(event)] + engine.close_all()


def labels_of(events, **settings):
    return only(Labels, results_of(events, **settings))[-1]


def only(kind, results):
    return [result for result in results if isinstance(result, kind)]


def run(*arguments, stdin=b"", **options):
    """Run the command line, which must never show a traceback."""
    command = [sys.executable, "-m", "rolecall", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, check=False, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def parse(json_lines):
    return [decode_result(line) for line in json_lines.split("\n") if line]
