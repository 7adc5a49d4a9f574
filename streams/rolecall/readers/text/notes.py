"""What transcripts and captions hold besides speech: sounds, production notes and time marks."""

import re

from rolecall.events import Opens
from rolecall.readers.labels import label

_SOUNDS = (
    "laugh|chuckl|applau|music|inaudible|indistinct|unintelligible|indiscernible|cross-?talk|cheer|cough|sigh(?!t)|silence"
    "|pause|noise|speaking|soundbite|overlap|clears throat|phonetic|ph\\)|sic\\)|voice-?over|on camera"
    "|through (?:an? )?(?:interpreter|translator)|笑|掌声|音乐"
)
# Round brackets can hold speech. They go when in capitals, round a sound or a time, or outside any sentence.
_NOTE = re.compile(
    r"[\[(（♪♫#*](?:"
    r"(?<=\[)\[?[^\[\]]{0,200}\]+(?:\(http[^()\s]*\))?"
    r"|(?<=[♪♫])|(?<=#)\d\d:\d\d:\d\d-\d#"
    r"|(?<=\*)(?<!..)[a-z][a-z ]{1,30}\*$"
    rf"|(?<=\*)(?i:(?=(?:\w+ )?(?:{_SOUNDS})))[\w ]{{1,30}}\*"
    r"|(?<=\()(?:(?=[A-Z]{2})[^a-z()]{4,200}|\d+(?::\d\d)+(?:\.\d+)?)\)"
    rf"|(?<=[(（])(?i:(?:\w+ ){{0,2}}(?={_SOUNDS}))[^()（）]{{0,40}}[)）]"
    r"|(?<=[(（])(?:(?<!..)|(?<=[.?!)] .))\s*[^\s()（）.?!]+(?:\s[^\s()（）.?!]+){0,5}\s*[)）]"
    r"|(?<=[(（])(?<!..)[^()（）]{1,300}[)）]\s*$)",
    re.DOTALL,
)
# A transcriber's note has no "I" or "you" in it, but for what it quotes.
_is_said_aside = re.compile(
    r"""\((?:[^"“:]* )?(?:I(?:['’][a-z]| [a-z])|(?:we|you|me|my)\b)|\((?:We|You|My)\b.[a-z]"""
).match
_has_sound = re.compile(rf"\b(?:{_SOUNDS})").search


def may_have_note(text: str) -> bool:
    """This is several times as quick as a pattern."""
    return "[" in text or "(" in text or "*" in text or "#" in text or "（" in text or "♪" in text or "♫" in text


def without_notes(text: str) -> str:
    """Take out descriptions of sounds, production notes and time marks. A Markdown link keeps its words."""
    if not may_have_note(text):
        return text
    return _NOTE.sub(_spoken_part, text.replace("\\[", "[").strip())


def spoken_by(speaker: str | None, text: str) -> tuple[str | None, str]:
    """A segment's speaker and words. WhisperX's writers put the label in the text: `[SPEAKER_00]: Hello`."""
    if "[" in text and (prefix := re.match(r"\s*\[([^\[\]]{1,80})\]:", text)):
        speaker, text = speaker or label(prefix[1]), text[prefix.end() :]
    return speaker, without_notes(text)


def split_at_changes(text: str) -> list[tuple[Opens | None, str]]:
    """The parts between a captioner's marks, each with what it opens: a turn after `>>`, and a topic after `>>>`."""
    if ">>" not in text:
        return [(None, text)]
    first, *rest = re.split("(>{2,})", text)
    marked = zip(rest[::2], rest[1::2], strict=True)
    return [(None, first), *(("topic" if len(mark) > 2 else "turn", part) for mark, part in marked)]


def without_label(text: str, speaker: str) -> str:
    """Some tools give the name twice: once in its proper place, and again before the words."""
    rest = text.removeprefix(speaker)
    return rest[1:] if rest[:1] in (":", "：") and len(rest) < len(text) else text


def is_sound(text: str) -> bool:
    return bool(_has_sound(text.lower()))


def _spoken_part(note: re.Match[str]) -> str:
    if _is_said_aside(note[0]) or _is_acronym(note):
        return note[0]
    words, is_link, _ = note[0].partition("](http")
    return words.lstrip("[") if is_link else " "


def _is_acronym(note: re.Match[str]) -> bool:
    """Its letters are the initials of the words before it, as in "the Harbour Pilots Trade Union (HPTU)"."""
    letters = note[0][1:-1]
    if not (note[0][0] == "(" and letters.isalpha() and letters.isupper()) or is_sound(letters):
        return False
    words = note.string[max(note.start() - 200, 0) : note.start()].split()[-2 * len(letters) :]
    initials = iter(word[0].upper() for word in words)
    return all(letter in initials for letter in letters)
