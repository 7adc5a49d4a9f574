"""A conversation as Markdown, with a heading for each topic and a paragraph for each turn."""

import json
import re

from rolecall.events import Utterance
from rolecall.output.documents import voices
from rolecall.output.text import clock, one_line
from rolecall.results import Labels
from rolecall.transcripts import in_context, known_as, topic_title

# What is markup anywhere in a line, what is so only at its start, and what would seem to be a turn's time.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~#$]|&(?=#?\w+;)|^[-+=:]|^\((?=-?[\d:]+\): )")
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)](?: |$))")


def markdown(labels: Labels, utterances: list[Utterance]) -> str:
    details = {"title": labels.title, "programme": labels.programme, "date": labels.date}
    # A JSON string is also a YAML one.
    front = [f"{name}: {json.dumps(one_line(value), ensure_ascii=False)}" for name, value in details.items() if value]
    lines = [
        "---",
        *front,
        "generator: rolecall",
        "---",
        "",
        f"# {_escaped(labels.title or known_as(labels))}",
    ]
    called, topics, last_topic, last_speaker = voices(labels), 0, None, None
    for said, topic, _ in in_context(labels, utterances):
        if is_new_topic := topic is not None and topic is not last_topic:
            topics += 1
            lines += ["", f"## {_escaped(topic_title(labels.topics[topics - 1], topics))}"]
        if is_new_topic or said.speaker != last_speaker or said.opens == "turn":
            lines += ["", _turn_header(called.get(said.speaker, ""), said.start) + _escaped(said.text)]
        else:
            lines.append(_escaped(said.text))
        last_topic, last_speaker = topic, said.speaker
    return "\n".join(lines) + "\n"


def _turn_header(voice: str, start: float | None) -> str:
    parts = (voice and f"**{_escaped(voice)}**", "" if start is None else f"({clock(start)})")
    return " ".join(filter(None, parts)) + ": " if any(parts) else ""


def _escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", one_line(text)))
