"""What transcripts and captions hold besides speech."""

import re

from rolecall.readers.labels import label

_SOUNDS = (
    "laugh|chuckl|applau|music|inaudible|indistinct|unintelligible|indiscernible|cross-?talk|cheer|cough|sigh|silence"
    "|pause|noise|speaking|soundbite|overlap|clears throat|phonetic|ph\\)|sic\\)|voice-?over|on camera"
    "|through (?:an? )?(?:interpreter|translator)|笑|掌声|音乐"
)
# Round brackets can hold speech, so they go only in capitals or round the name of a sound.
_MARK = re.compile(
    rf"\\?\[[^\[\]]{{0,200}}\](?:\(http[^()\s]*\))?|\((?=[A-Z]{{2}})[^a-z()]{{4,200}}\)|[♪♫]+"
    rf"|(?i:[(（](?:\w+ ){{0,2}}(?={_SOUNDS})[^()（）]{{0,40}}[)）])"
)
_may_have_mark = re.compile(r"[\[(（♪♫]").search


def without_notes(text: str) -> str:
    """Take out descriptions of sounds, production notes and time marks. A Markdown link keeps its words."""
    return _MARK.sub(_spoken_part, text) if _may_have_mark(text) else text


def spoken_by(speaker: str | None, text: str) -> tuple[str | None, str]:
    """A segment's speaker and words. WhisperX's writers put the label in the text: `[SPEAKER_00]: Hello`."""
    if "[" in text and (prefix := re.match(r"\s*\[([^\[\]]{1,80})\]:", text)):
        speaker, text = speaker or label(prefix[1]), text[prefix.end() :]
    return speaker, without_notes(text)


def is_sound(text: str) -> bool:
    return bool(re.search(rf"\b(?:{_SOUNDS})", text.lower()))


def _spoken_part(mark: re.Match[str]) -> str:
    words, is_link, _ = mark[0].partition("](http")
    return words.lstrip("[") if is_link else " "
