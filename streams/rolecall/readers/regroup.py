"""Regroups words, cues and long turns into sentence-like utterances. Files and live streams share these rules."""

import re
from collections.abc import Iterable, Iterator
from math import inf

from rolecall.errors import InputError
from rolecall.limits import MAX_UTTERANCES
from rolecall.readers.recording import Piece

LONG_PAUSE = 2.0  # seconds; always ends an utterance
SHORT_PAUSE = 0.3  # ends one that is already long, as unpunctuated speech gets
LONG_UTTERANCE = 150  # characters
LONGEST_UTTERANCE = 400
CLOCK_JUMP = 10.0  # seconds backwards
FLIP_PAUSE = 0.5  # a word set off by more than this may well be another voice

_UNSPACED = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff0f\uff1a-\uff20\uff5b-\uffef"
# Patterns with these wide ranges take milliseconds each to compile, so `re` compiles them when they are first needed.
_SPACE_IN_UNSPACED = f"(?<=[{_UNSPACED}])\n|\n(?=[{_UNSPACED}])"
_WORD_OR_IDEOGRAPH = r"[\u3400-\u9fff]|\w+"
has_word = re.compile(r"[^\W_]").search

_CLOSERS = "\"'”’)]」』）"
_FULL_STOPS = frozenset(".?!。？！؟।")
_FINAL_CHARACTERS = _FULL_STOPS | frozenset(_CLOSERS)
_SENTENCE_END = re.compile(
    rf"[.?!؟।。？！](?:(?<=[。？！])[。？！{re.escape(_CLOSERS)}]*+ ?|[{re.escape(_CLOSERS)}]*+ )(?=.)"
)
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof sen rep gov gen lt col sgt capt maj adm rev hon amb sec pres st mt msgr fr cmdr asst "  # noqa: SIM905
    "supt atty ret vs jr sr ph.d".split()
)
_is_initials = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]|[A-HJ-Z]").fullmatch
BACKCHANNELS = frozenset("yeah yes yep no ok okay right sure mm mhm mm-hmm uh-huh hmm wow aye 嗯 对 是".split())  # noqa: SIM905


def _is_unspaced(character: str) -> bool:
    return character >= "\u2e80" and bool(re.match(f"[{_UNSPACED}]", character))


def find_words(text: str) -> list[str]:
    return re.findall(r"\w+" if text.isascii() else _WORD_OR_IDEOGRAPH, text)


def ends_sentence(text: str) -> bool:
    text = text.rstrip(_CLOSERS)
    if text[-1:] != ".":
        return text[-1:] in _FULL_STOPS
    word = text[text.rfind(" ") + 1 : -1].lstrip("\"'“‘(")
    return not (word.endswith(".") or word.lower() in _ABBREVIATIONS or _is_initials(word))


def join_words(words: Iterable[str]) -> str:
    """Join with spaces, but for scripts that have none."""
    text = "\n".join(words)
    if not text.isascii() and "\n" in text and max(text) >= "\u2e80":
        text = re.sub(_SPACE_IN_UNSPACED, "", text)
    return text.replace("\n", " ")


class Regrouper:
    """Takes one track's pieces in order, and adds each utterance to `finished` as soon as it is complete."""

    def __init__(self, *, diarized: bool = False, overlaps: bool = False, limit: float = inf) -> None:
        self.finished: list[Piece] = []
        self._diarized = diarized
        self._overlaps = overlaps
        self._limit = limit
        self._words: list[str] = []
        self._length = 0
        self._open = Piece("")
        self._stray: Piece | None = None
        self._last: Piece | None = None

    def follow(self, earlier: "Regrouper") -> None:
        """Begin where another left off."""
        self._last = earlier._last

    @property
    def is_idle(self) -> bool:
        return not self._words

    def extend(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            text = piece.text
            if text.isalnum() and text.isascii() and len(text) < LONG_UTTERANCE:
                # Most pieces are a bare word that simply continues the sentence, so that case makes no calls.
                current, start, end = self._open, piece.start, piece.end
                if (
                    0 < self._length <= LONG_UTTERANCE
                    and piece.speaker == current.speaker
                    and not (piece.opens or self._stray or start is None or end is None or current.end is None)
                    and current.end <= start <= end
                    and start - current.end < LONG_PAUSE
                ):
                    self._words.append(text)
                    self._length += len(text) + 1
                    current.end = end
                else:
                    self._add(piece, text)
                continue
            text = " ".join(text.split())
            if not has_word(text):
                self._punctuate(text, piece.opens)
            elif " " in text or not text.isascii() or len(text) > LONGEST_UTTERANCE:
                for part in _split(piece, text):
                    self._add(part, part.text)
            else:
                self._add(piece, text)

    def flush(self) -> None:
        stray, self._stray = self._stray, None
        self._finish()
        if stray:
            self._append(stray, stray.text)
            self._finish()

    def _add(self, piece: Piece, text: str) -> None:
        if self._stray:
            self._settle_stray(self._stray, piece)
        if self._words:
            current = self._open
            pause = 0.0 if piece.start is None or current.end is None else piece.start - current.end
            if piece.opens or not -CLOCK_JUMP < pause < LONG_PAUSE:
                self._finish()
            elif piece.speaker != current.speaker:
                if self._diarized and abs(pause) <= FLIP_PAUSE and self._is_flip(piece, text):
                    return
                self._finish()
            elif self._length + len(text) > LONGEST_UTTERANCE or (
                self._length > LONG_UTTERANCE and pause >= SHORT_PAUSE
            ):
                self._finish()
        self._append(piece, text)

    def _is_flip(self, piece: Piece, text: str) -> bool:
        """Take in the piece, if the change of speaker may be a recogniser's slip over one word of a sentence."""
        first = self._words[0]
        runs_on = text[0].islower() and first[0].isupper()
        if runs_on and len(self._words) == 1 and _may_be_flip(first) and first[-1].isalnum():
            self._open.speaker = piece.speaker
            self._append(piece, text)
        elif not _may_be_flip(text):
            return False
        elif text[-1].isalnum() or (runs_on and not ends_sentence(text)):
            self._stray = Piece(text, piece.start, piece.end, piece.speaker)
        elif runs_on:
            self._append(piece, text)
        else:
            return False
        return True

    def _settle_stray(self, stray: Piece, following: Piece) -> None:
        """One word under another label, in the midst of a sentence, belongs to that sentence."""
        self._stray = None
        pause = 0.0 if following.start is None or stray.end is None else following.start - stray.end
        if following.speaker != self._open.speaker or following.opens or abs(pause) > FLIP_PAUSE:
            self._finish()
        self._append(stray, stray.text)

    def _append(self, piece: Piece, text: str) -> None:
        if self._words:
            current = self._open
            if piece.end is not None and (current.end is None or piece.end > current.end):
                current.end = piece.end
            if current.start is None:
                current.start = piece.start
        else:
            self._open = Piece("", piece.start, piece.end, piece.speaker)
        self._words.append(text)
        self._length += len(text) + 1 if text.isascii() or not _is_unspaced(text[0]) else 3 * len(text)
        if text[-1] in _FINAL_CHARACTERS and ends_sentence(text):
            self._finish()

    def _punctuate(self, mark: str, opens: bool) -> None:
        """Punctuation has no speaker or time of its own: it goes with the word before, if that is still open."""
        if opens:
            self.flush()
        if stray := self._stray:
            self._stray = None
            self._finish()
            self._append(stray, stray.text)
        if mark and self._words and mark not in "¿¡" and len(self._words[-1]) + len(mark) < LONGEST_UTTERANCE:
            self._words[-1] += mark if len(mark) == 1 or mark == "..." else f" {mark}"
            if ends_sentence(self._words[-1]):
                self._finish()

    def _finish(self) -> None:
        if not self._words:
            return
        utterance = self._open
        utterance.text = join_words(self._words)
        self._words, self._length = [], 0
        if utterance.start is not None:
            before = None if self._overlaps else self._last
            if before and before.end is not None and before.start is not None and before.start <= utterance.start:
                utterance.start = max(utterance.start, before.end)
            utterance.start = round(utterance.start, 3)
        if utterance.end is not None:
            utterance.end = round(utterance.end if utterance.start is None else max(utterance.start, utterance.end), 3)
        self.finished.append(utterance)
        self._last = utterance
        if len(self.finished) > self._limit:
            raise InputError(f"the conversation has more than the limit of {self._limit:,} utterances")


def regroup(pieces: Iterable[Piece], *, diarized: bool = False, overlaps: bool = False) -> list[Piece]:
    regrouper = Regrouper(diarized=diarized, overlaps=overlaps, limit=MAX_UTTERANCES)
    regrouper.extend(pieces)
    regrouper.flush()
    return regrouper.finished


def divide(piece: Piece, texts: list[str]) -> list[Piece]:
    """Share a piece's time among its parts, by their lengths. With one time unknown, only the outer ones are kept."""
    parts = [Piece(text, None, None, piece.speaker) for text in texts]
    if piece.start is not None and piece.end is not None:
        time, rate = piece.start, max(piece.end - piece.start, 0) / (sum(map(len, texts)) or 1)
        for part in parts:
            part.start = time
            part.end = time = time + rate * len(part.text)
    parts[0].start, parts[0].opens, parts[-1].end = piece.start, piece.opens, piece.end
    return parts


def _may_be_flip(text: str) -> bool:
    is_one_word = " " not in text and (len(text) <= 2 or not _is_unspaced(text[0]))
    return is_one_word and text.rstrip(",.?!").lower() not in BACKCHANNELS


def _split(piece: Piece, text: str) -> list[Piece]:
    if len(text) <= LONGEST_UTTERANCE // 3 and not _SENTENCE_END.search(text):
        return [Piece(text, piece.start, piece.end, piece.speaker, piece.opens)]
    texts, begin = [], 0
    for match in _SENTENCE_END.finditer(text):
        end = match.end()
        ending = text[max(begin, end - 24) : end].rstrip()
        if ends_sentence(ending) and has_word(ending):
            texts.append(text[begin:end].rstrip())
            begin = end
    if has_word(text, begin):
        texts.append(text[begin:])
    else:
        texts[-1] += " " + text[begin:]
    if len(text) > LONGEST_UTTERANCE // 3:
        texts = [part for sentence in texts for part in _shorten(sentence)]
    if len(texts) == 1:
        return [Piece(texts[0], piece.start, piece.end, piece.speaker, piece.opens)]
    return divide(piece, texts)


def _shorten(text: str) -> Iterator[str]:
    """Cut an endless sentence at a comma, or else between words."""
    longest = LONGEST_UTTERANCE // 3 if _is_unspaced(text[len(text) // 2]) else LONGEST_UTTERANCE
    begin = 0
    while len(text) - begin > longest:
        window = begin + longest // 2, begin + longest * 3 // 4
        cut = max(text.rfind(", ", *window), text.rfind("，", *window)) + 1 or text.rfind(" ", begin + 1, window[1]) + 1
        cut = cut or window[1]
        yield text[begin:cut].strip()
        begin = cut
    yield text[begin:].strip()
