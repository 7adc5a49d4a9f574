"""A conversation as WebVTT or SRT, with a cue for each utterance under its speaker's name."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from rolecall.errors import RolecallError
from rolecall.output.documents import timestamp, voices
from rolecall.output.text import one_line
from rolecall.results import Labels
from rolecall.transcripts import known_as

if TYPE_CHECKING:
    from rolecall.engine import Timeline
    from rolecall.engine.times import UtteranceTime

# SRT has no escapes. An unseen word joiner after the first character keeps a player from taking text for markup.
_SRT_MARKUP = re.compile(r"<(?=/?[A-Za-z\d])|\{(?=\\|\w:)|&(?=#?\w+;)|--(?=>)|\\(?=[Nnh])")
# SRT has no comments either. By these spaces after the last words, our reader knows that each cue is one utterance.
_SRT_ENDING = "   \n\n"


class _Cue(NamedTuple):
    start: int  # milliseconds
    end: int
    voice: str
    text: str


def webvtt(labels: Labels, timeline: "Timeline") -> str:
    details = {"Title": labels.title, "Programme": labels.programme, "Date": labels.date}
    note = [f"{name}: {one_line(value).replace('-->', '->')}\n" for name, value in details.items() if value]
    blocks = ["WEBVTT\n", "".join(["NOTE\nWritten by rolecall: each cue is one utterance.\n", *note])]
    for start, end, voice, text in _cues(labels, timeline):
        span = f"<v {_webvtt_text(voice)}>" if voice else ""
        blocks.append(f"{timestamp(start)} --> {timestamp(end)}\n{span}{_webvtt_text(text)}\n")
    return "\n".join(blocks)


def srt(labels: Labels, timeline: "Timeline") -> str:
    blocks, cues = [], _cues(labels, timeline)
    seems_named = all(": " in cue.text for cue in cues)
    for number, (start, end, voice, text) in enumerate(cues, 1):
        if voice:
            text = f"{_without_label(voice)}: {text}"
        elif seems_named:
            text = _without_label(text)
        line = _SRT_MARKUP.sub("\\g<0>\u2060", text)
        blocks.append(f"{number}\n{timestamp(start, ',')} --> {timestamp(end, ',')}\n{line}")
    return "\n\n".join(blocks) + _SRT_ENDING


def _webvtt_text(text: str) -> str:
    """Many readers also obey SubStation's codes, which begin with a backslash."""
    return html.escape(text, quote=False).replace("\\", "&#92;")


def _without_label(text: str) -> str:
    """With no colon that would seem to end a speaker's name."""
    return text.replace(": ", ":\u2060 ")


def _cues(labels: Labels, timeline: "Timeline") -> list[_Cue]:
    """In the order of their starts, none before zero, and each with a length, as both formats require."""
    if all(said.start is None and said.end is None for said in timeline.utterances):
        raise RolecallError(f"subtitles need times, and {known_as(labels)} has none: use --format markdown")
    called, cues = voices(labels), []
    for said, seconds in zip(timeline.utterances, _fitted(timeline.times), strict=True):
        start = max(0, round(seconds[0] * 1000))
        end = max(start + 1, round(seconds[1] * 1000))
        if text := one_line(said.text):
            cues.append(_Cue(start, end, called.get(said.speaker, ""), text))
    return sorted(cues, key=lambda cue: cue.start)


def _fitted(times: Sequence["UtteranceTime"]) -> Iterator[tuple[float, float]]:
    """Starts and ends. Estimates that run past the next measured start are squeezed, or speech would change places."""
    firsts = [position for position, time in enumerate(times) if not (position and time.start_estimated)]
    for first, stop in pairwise([*firsts, len(times)]):
        origin, last = times[first].start, times[stop - 1]
        room = times[stop].start - origin if stop < len(times) else 0
        scale = room / (last.end - origin) if last.end_estimated and 0 < room < last.end - origin else 1
        for time in times[first:stop]:
            end = origin + (time.end - origin) * scale if time.end_estimated else time.end
            yield origin + (time.start - origin) * scale, end
