"""Turns subtitle and caption cues into speech, one cue at a time, for files and live streams alike."""

import html
import re

from rolecall.readers.labels import LabelCounts, is_function, label, looks_like_name
from rolecall.readers.recording import Cue, Piece
from rolecall.readers.regroup import divide, join_words
from rolecall.readers.text.notes import without_notes

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?(?:\s([^<>]*))?>")
_TAG = re.compile(r"<rt>[^<]*</rt>|</?(?:[biuvc]|font|lang|ruby|span|br)\b[^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}", re.I)
# "[Ada]:", "[SPEAKER_00]" or "Ada:"
_PREFIX = re.compile(
    r"(?:- ?)?(?:[\[(]((?i:speaker)[ _]?\w\d*(?=[\])])|[^\[\]]{1,80}(?=\]:))[\])]:?"
    r"|(?:\[[^\[\]]{1,40}\] ?)?([^\s:：\[][^:：]{0,79}?)(?::(?=\s|$)|：))\s*"
)
_CHANGE = re.compile(r">{2,}")
_DASH = re.compile(r"-(?: +|$|(?=[A-Z\[]))")  # another voice
_CAPTION_LABEL = re.compile(r"([A-Za-z][\w.'’-]*(?: [\w.'’-]+){0,2}):(?=\s|$)")
_ROLL_UP_GAP = 1.0  # seconds; a line shown again after a longer gap was said again
_ROLLING_SHARE = 0.1  # of cues that scroll, above which the captions are roll-up
_MOST_ROWS = 4
_LONGEST_DESCRIPTION = 2  # cues


class CueReader:
    """Knows who is speaking and what is still on screen.

    `survey` learns how a source names its speakers. A file surveys every cue first, and a stream each as it comes.
    """

    def __init__(self) -> None:
        self.has_voices = False
        self._labels = LabelCounts()
        self._first_name: str | None = None
        self._names_repeated = 0
        self._last_name: str | None = None
        self._speaker: str | None = None
        self._changes = self._named_changes = 0
        self._surveyed: list[str] = []
        self._scrolls = 0
        self._shown = Cue(None, None, [])
        self._description_cues = 0
        self._sentences = 0
        self._is_mid_sentence = False

    def survey(self, cue: Cue) -> None:
        if not cue.lines:
            return
        if voice := _VOICE.search(cue.lines[0]):
            self.has_voices = True
            name = voice[1]
        else:
            name = self._survey_lines([plain for line in cue.lines if (plain := _plain(line).strip())])
        if name is not None:
            if not (self._labels.labelled or self._labels.unlabelled):
                self._first_name = name
            self._names_repeated += name == self._last_name
        self._last_name = name
        self._labels.count(name)

    def _survey_lines(self, lines: list[str]) -> str | None:
        """What may be a name at the start of the cue."""
        self._scrolls += 0 < _lines_shown_again(self._surveyed, lines) < len(lines)
        self._surveyed = lines
        for line in lines:
            for part in _CHANGE.split(line)[1:] if ">>" in line else ():
                name = _prefix(part.lstrip())
                self._changes += 1
                self._named_changes += name is not None and not is_function(name)
        return _prefix(lines[0].lstrip("> ")) if lines else None

    def read(self, cue: Cue) -> list[Piece]:
        whole = Piece("", cue.start, cue.end)
        turns = self._voiced_turns(cue) if self.has_voices else self._turns(self._new_lines(cue))
        if len(turns) == 1:
            whole.speaker, whole.text, whole.opens = turns[0]
            return [whole]
        pieces = divide(whole, [text for _, text, _ in turns]) if turns else []
        for piece, (speaker, _, opens) in zip(pieces, turns, strict=True):
            piece.speaker, piece.opens = speaker, opens
        return pieces

    @property
    def _names_every_cue(self) -> bool:
        """Zoom and Teams do, so there a cue with no name is nobody's. Podcasts name only each change of speaker."""
        return self._names_repeated >= max(self._labels.unlabelled, 1)

    @property
    def _has_names(self) -> bool:
        """One `Spotify:` does not make a speaker, nor does `>> Reporter:`, which many people share."""
        labels = self._labels
        if self._changes and labels.labelled < labels.unlabelled:
            return self._named_changes > self._changes / 2
        if self._first_name and labels.accepts(self._first_name):
            return True
        is_common = labels.labelled > labels.unlabelled or labels.names * 5 > max(labels.unlabelled, 5)
        return is_common or 2 <= labels.distinct_names <= labels.names / 2

    def _voiced_turns(self, cue: Cue) -> list[tuple[str | None, str, bool]]:
        unvoiced, *spans = _VOICE.split(join_words(cue.lines))
        turns = []
        if text := without_notes(_plain(unvoiced)).strip():
            turns.append((None if self._names_every_cue else self._speaker, text, False))
        for name, text in zip(spans[::2], spans[1::2], strict=True):
            self._speaker = label(name and html.unescape(name))
            turns.append((self._speaker, without_notes(_plain(text)), False))
        return turns

    def _turns(self, lines: list[str]) -> list[tuple[str | None, str, bool]]:
        if self._names_every_cue:
            self._speaker = None
        has_names = self._has_names
        runs: list[tuple[str | None, list[str], bool]] = []
        for line in lines:
            for index, part in enumerate(_CHANGE.split(line) if ">>" in line else (line,)):
                text, opens = part.strip(), index > 0
                if text[:1] == "-" and (dash := _DASH.match(text)):
                    text, opens = text[dash.end() :], True
                if index:
                    self._speaker = None
                prefix = _PREFIX.match(text) if has_names else None
                if prefix and (prefix[1] or self._is_name(prefix[2], is_first=index > 0 or not runs)):
                    self._speaker, text = label(prefix[1] or prefix[2]), text[prefix.end() :]
                elif index and (caption_label := _CAPTION_LABEL.match(text)) and _is_label(caption_label[1]):
                    text = text[caption_label.end() :]
                if opens or not runs or runs[-1][0] != self._speaker:
                    runs.append((self._speaker, [], opens))
                runs[-1][1].append(text)
                self._is_mid_sentence = text[-1:].isalpha() or text.endswith(",")
                self._sentences += "." in text
        return [(speaker, self._spoken(join_words(texts)), opens) for speaker, texts, opens in runs]

    def _is_name(self, candidate: str, *, is_first: bool) -> bool:
        labels = self._labels
        # A wrapped line can begin with any words, so only a name that also begins a cue counts there.
        if not (is_first or candidate in labels.counts or candidate.isupper()):
            return False
        # Nor does one word, seen once and in the midst of a sentence, make a speaker: "...back in / Ohio: it was cold."
        is_wrapped = self._is_mid_sentence and self._sentences > 2 and labels.unlabelled > labels.labelled
        if is_wrapped and labels.counts[candidate] <= 1 and candidate.isalpha() and not candidate.isupper():
            return False
        return labels.accepts(candidate)

    def _spoken(self, text: str) -> str:
        """Take out descriptions of sounds, which may begin in one cue and end in the next."""
        text = without_notes(text)
        if self._description_cues:
            self._description_cues -= 1
            if "]" in text:
                self._description_cues, text = 0, text.partition("]")[2]
        if "[" in text:
            self._description_cues, text = _LONGEST_DESCRIPTION, text.partition("[")[0]
        return text

    def _new_lines(self, cue: Cue) -> list[str]:
        """Roll-up captions show each line again, in the next cue or two, as it scrolls upwards."""
        lines = [plain for line in cue.lines if (plain := _plain(line).strip())]
        before, self._shown = self._shown, Cue(cue.start, cue.end, lines)
        if self._scrolls <= _ROLLING_SHARE * (self._labels.labelled + self._labels.unlabelled) and not _is_flash(cue):
            return lines
        count = _lines_shown_again(before.lines, lines)
        if count == len(lines):  # people do say "Aye." twice
            is_later = cue.start is None or before.end is None or cue.start - before.end > _ROLL_UP_GAP
            return lines if is_later else []
        # The bottom row may also grow word by word.
        kept = 0 if count else _lines_shown_again(before.lines[:-1], lines[:-1])
        if before.lines and not count and lines[kept].startswith(before.lines[-1] + " "):
            return [lines[kept][len(before.lines[-1]) :], *lines[kept + 1 :]]
        return lines[count or kept :]


def _lines_shown_again(before: list[str], lines: list[str]) -> int:
    if lines and lines[0] in before:
        for count in range(min(len(lines), len(before), _MOST_ROWS), 0, -1):
            if lines[:count] == before[-count:]:
                return count
    return 0


def _is_flash(cue: Cue) -> bool:
    """YouTube holds each finished line for a hundredth of a second, before it scrolls."""
    return cue.start is not None and cue.end is not None and 0 < cue.end - cue.start < 0.02


def _prefix(text: str) -> str | None:
    match = _PREFIX.match(text) if ":" in text or "：" in text or text.startswith(("[", "(")) else None
    return match and (match[1] or match[2])


def _is_label(text: str) -> bool:
    """In captions that are all capitals, `ONE THING:` is speech."""
    return looks_like_name(text) and (" " not in text or not text.isupper() or bool(is_function(text)))


def _plain(line: str) -> str:
    if "<" in line or "{" in line:
        line = _TAG.sub("", line)
    return html.unescape(line) if "&" in line else line
