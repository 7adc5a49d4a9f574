"""Turns subtitle and caption cues into speech, for files and live streams alike."""

import re
from collections.abc import Container
from operator import eq

from rolecall.readers.captions.repeats import RollUp
from rolecall.readers.labels import LabelCounts, holds_speech, is_function, is_surely_person, label, looks_like_name
from rolecall.readers.recording import Cue, Piece
from rolecall.readers.regroup import divide
from rolecall.readers.sentences import unwrapped
from rolecall.readers.text.notes import is_sound, may_have_note, split_at_changes, without_label, without_notes
from rolecall_models.names.word_lists import given_names

# "[Ada]:", "[SPEAKER_00]" or "Ada:"
_PREFIX = re.compile(
    r"(?:- ?)?(?:[\[(]((?i:speaker)[ _]?\w\d*(?=[\])])|[^\[\]\n]{1,80}(?=\]:))[\])]:?"
    r"|(?:\[[^\[\]]{1,40}\] ?)?([^\s:：\[][^:：\n]{0,79}?)(?::(?=\s|$)|：))\s*"
)
_BRACKETED_NAME = re.compile(r"(?:- ?)?\[([A-Z][^\[\]:]{0,60})\](?!:)\s*")
# A name in brackets stays with its words on the next line.
_LINE_BREAK = re.compile(r"(?<!\])\n|\n(?=[-\[>]|[^:\n]{1,40}: )")
_DASH = re.compile(r"-(?: +|$|(?=[A-Z\[(]))")  # another voice
_CAPTION_LABEL = re.compile(r"([A-Za-z][\w.'’-]*(?: [\w.'’-]+){0,2}):(?=\s|$)")
_DESCRIPTION_CUES = 2  # after the one in which it begins
_LONGEST_DESCRIPTION = 60  # characters in any one cue


class CueReader:
    """Knows who is speaking and what is still on screen.

    It learns how a source names its speakers from all the cues so far, which for a file are all that there are.
    """

    def __init__(self) -> None:
        self.has_voices = False
        self._labels = LabelCounts()
        self._roll_up = RollUp()
        self._first_name: str | None = None
        self._last_name: str | None = None
        self._names_repeated = self._changes = self._named_changes = self._dashed_names = self._sentences = 0
        self._has_names = False
        self._sure_names: dict[str, str | None] = {}
        self._speaker: str | None = None
        self._last_text = ""
        self._description_cues = 0

    def read(self, cues: list[Cue]) -> list[Piece]:
        if not cues:
            return []
        self._survey(cues)
        # Zoom and Teams name every cue, so there one with no name is nobody's. Podcasts name only each change.
        names_every_cue = self._names_repeated >= max(self._labels.unlabelled, 1)
        pieces: list[Piece] = []
        sure_names = self._sure_names
        for below, (cue, text) in enumerate(zip(cues, self._roll_up.new_texts(cues), strict=True), 1):
            words = text
            if cue.voice is not None:
                self._speaker = label(cue.voice)
            elif ": " in text and (parts := text.partition(": "))[0] in sure_names:
                self._speaker, words = sure_names[parts[0]], parts[2]
            elif names_every_cue and text is cue.text:
                self._speaker = None
            if _has_markings(words) or words[:1] == "-" or "\n-" in words or self._description_cues:
                pieces += self._marked_pieces(cue, text, cues[below : below + _DESCRIPTION_CUES])
            else:
                pieces.append(Piece(unwrapped(words) if "\n" in words else words, cue.start, cue.end, self._speaker))
            self._last_text = text
        return pieces

    def _survey(self, cues: list[Cue]) -> None:
        names: list[str | None] = []
        seen: set[str | None] = set()
        for cue in cues:
            name, text = cue.voice, cue.text
            if name is not None:
                self.has_voices = True
            elif _has_markings(text) and (name := text.partition(": ")[0]) not in seen:
                name = self._survey_text(text)
                seen.add(name if name != text else None)
            names.append(name)
        if not (self._labels.labelled or self._labels.unlabelled):
            self._first_name = names[0]
        self._names_repeated += sum(map(eq, names, [self._last_name or "", *(name or "" for name in names)]))
        self._last_name = names[-1]
        self._sentences += sum("." in cue.text for cue in cues[:100])
        self._labels.count(names)
        self._roll_up.survey(cues)
        self._has_names = self._are_labels_names()
        self._sure_names = {}

    def _survey_text(self, text: str) -> str | None:
        """What may be a name at the start of the cue."""
        for _, part in split_at_changes(text)[1:]:
            name = _prefix(part.lstrip())
            self._changes += 1
            self._named_changes += name is not None and not is_function(name)
        if bracketed := _bracketed_name(text):
            self._dashed_names += text[0] == "-"
            return bracketed[1]
        return _prefix(text.lstrip("> "))

    def _are_labels_names(self) -> bool:
        """One `Spotify:` does not make a speaker, nor does `>> Reporter:`, which many people share."""
        labels = self._labels
        if self.has_voices:
            return False
        if self._changes and labels.labelled < labels.unlabelled:
            return self._named_changes > self._changes / 2
        if self._dashed_names or (self._first_name and labels.accepts(self._first_name)):
            return True
        is_common = labels.labelled > labels.unlabelled or labels.names * 5 > max(labels.unlabelled, 5)
        return is_common or 2 <= labels.distinct_names <= labels.names / 2

    def _marked_pieces(self, cue: Cue, text: str, following: list[Cue]) -> list[Piece]:
        """The slow way, for a cue that may hold labels, changes of speaker or notes."""
        turns: list[Piece] = []
        for line in _LINE_BREAK.split(without_label(text, cue.voice) if cue.voice else text):
            for opens, part in split_at_changes(line):
                if opens and cue.voice is None:
                    self._speaker = None
                words, is_new = self._take_label(part.strip(), is_first=not turns, is_marked=bool(opens))
                if is_new or opens or not turns or turns[-1].speaker != self._speaker:
                    turns.append(Piece(words, None, None, self._speaker, is_new, opens))
                else:
                    turns[-1].text += "\n" + words
                self._last_text = words or self._last_text
        turns = [turn for turn in turns if turn.text or turn.opens or turn.is_new] or turns
        for turn in turns:
            turn.text = self._spoken(unwrapped(turn.text), following)
        shares = divide(Piece("", cue.start, cue.end), [turn.text for turn in turns])
        for turn, share in zip(turns, shares, strict=True):
            turn.start, turn.end = share.start, share.end
        return turns

    def _take_label(self, text: str, *, is_first: bool, is_marked: bool) -> tuple[str, bool]:
        """The words after any label, and whether a dash shows that another voice begins."""
        if self._has_names and (bracketed := _bracketed_name(text, self._labels.counts)):
            self._speaker = label(bracketed[1])
            return text[bracketed.end() :], text[0] == "-"
        if dash := _DASH.match(text):
            text = text[dash.end() :]
            self._speaker = None if self._dashed_names and text else self._speaker
        prefix = _PREFIX.match(text) if self._has_names else None
        if prefix and (prefix[1] or self._is_name(prefix[2], is_first=is_first or is_marked)):
            name = prefix[1] or prefix[2]
            self._speaker, text = label(name), without_label(text[prefix.end() :], name)
            if self._labels.counts[name] > 1:
                self._sure_names[name] = self._speaker
        elif is_marked and (caption_label := _CAPTION_LABEL.match(text)) and _is_label(caption_label[1]):
            text = text[caption_label.end() :]
        return text, bool(dash)

    def _is_name(self, candidate: str, *, is_first: bool) -> bool:
        labels = self._labels
        if self._changes and holds_speech(candidate):
            return False
        # A wrapped line can begin with any words, so only a name that also begins a cue counts there.
        if not (is_first or candidate in labels.counts or candidate.isupper()):
            return False
        # Nor do words seen once and in the midst of a sentence make a speaker: "...back in / Ohio: it was cold."
        is_mid_sentence = self._last_text[-1:].isalpha() or self._last_text.endswith(",")
        is_wrapped = is_mid_sentence and self._sentences > 2 and labels.unlabelled > labels.labelled
        if is_wrapped and labels.counts[candidate] <= 1 and not candidate.isupper():
            return not candidate.isalpha() and _is_sure_label(candidate) and labels.accepts(candidate)
        return labels.accepts(candidate)

    def _spoken(self, text: str, following: list[Cue]) -> str:
        """Take out descriptions of sounds, which may begin in one cue and end in the next."""
        text = without_notes(text)
        if self._description_cues:
            self._description_cues -= 1
            if "]" in text[:_LONGEST_DESCRIPTION]:
                self._description_cues, text = 0, text.partition("]")[2]
        # In a live stream, the cue that would close the bracket is yet to come.
        if "[" in text[-_LONGEST_DESCRIPTION:] and (not following or any("]" in cue.text for cue in following)):
            self._description_cues, text = _DESCRIPTION_CUES, text.rpartition("[")[0]
        return text


def _is_sure_label(text: str) -> bool:
    """Unlike `Youth Centre`, it can hardly be the rest of a sentence."""
    return " " not in text or is_surely_person(text) or text.partition(" ")[0].endswith(".")


def _has_markings(text: str) -> bool:
    return ":" in text or ">" in text or "：" in text or may_have_note(text)


def _prefix(text: str) -> str | None:
    match = _PREFIX.match(text) if ":" in text or "：" in text or text.startswith(("[", "(")) else None
    return match and (match[1] or match[2])


def _bracketed_name(text: str, known: Container[str] = ()) -> re.Match[str] | None:
    """`- [Ada] Hello`, as captioners name a voice. With no dash, it must be known or a full name."""
    match = _BRACKETED_NAME.match(text)
    if match is None or match.end() == len(text) or not looks_like_name(match[1]) or is_sound(match[1]):
        return None
    first, _, rest = match[1].partition(" ")
    is_sure = text[0] == "-" or match[1] in known or (rest.istitle() and first.lower() in given_names())
    return match if is_sure else None


def _is_label(text: str) -> bool:
    """In captions that are all capitals, `ONE THING:` is speech."""
    return looks_like_name(text) and (" " not in text or not text.isupper() or bool(is_function(text)))
