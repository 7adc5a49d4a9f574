"""What was said in one conversation, packed so that thousands fit in memory and kernels can read them in place."""

import math
import struct
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

NOBODY = -1

# What the source marks at an utterance, as a row holds it.
UNMARKED, OPENS_TURN, OPENS_TOPIC = range(3)
Opens = Literal["turn", "topic"] | None
_OPENS: tuple[Opens, ...] = (None, "turn", "topic")

ROW = np.dtype([("start", "f8"), ("end", "f8"), ("text_end", "i4"), ("label", "i2"), ("opens", "u1")], align=True)
_ROW = struct.Struct("=ddihBx")
_pack_row = _ROW.pack


class Line(NamedTuple):
    """One utterance."""

    seq: int
    speaker: str | None
    start: float | None
    end: float | None
    text: str
    opens: Opens = None


class Run(NamedTuple):
    """Several utterances, a column for each field of `Line`."""

    seqs: Sequence[int]
    speakers: Sequence[str | None]
    starts: Sequence[float | None]
    ends: Sequence[float | None]
    texts: Sequence[str]
    opens: Sequence[Opens]


class Transcript:
    """Utterances in order. A *position* counts them from 0, whatever gaps their `seq` has."""

    __slots__ = ("_numbers", "labels", "rows", "seqs", "text")

    def __init__(self, lines: Iterable[Line] = ()) -> None:
        self.seqs = array("q")
        self.rows = bytearray()
        self.text = bytearray()
        self.labels: list[str] = []
        self._numbers: dict[str | None, int] = {None: NOBODY}
        for line in lines:
            self.append(*line)

    def append(
        self, seq: int, speaker: str | None, start: float | None, end: float | None, text: str, opens: Opens = None
    ) -> None:
        self.text += text.encode()
        number = self._numbers.get(speaker)
        if number is None:
            assert speaker is not None
            number = self._numbers[speaker] = len(self.labels)
            self.labels.append(speaker)
        self.rows += _pack_row(
            math.nan if start is None else start,
            math.nan if end is None else end,
            len(self.text),
            number,
            _OPENS.index(opens) if opens else UNMARKED,
        )
        self.seqs.append(seq)

    def extend(self, run: Run) -> None:
        """The same as appending each utterance, in a third of the time."""
        for speaker in dict.fromkeys(run.speakers):
            if speaker not in self._numbers and speaker is not None:
                self._numbers[speaker] = len(self.labels)
                self.labels.append(speaker)
        encoded = list(map(str.encode, run.texts))
        rows = np.zeros(len(encoded), ROW)
        rows["start"], rows["end"] = run.starts, run.ends
        rows["text_end"] = len(self.text) + np.fromiter(map(len, encoded), np.int64, len(encoded)).cumsum()
        rows["label"] = np.fromiter(map(self._numbers.__getitem__, run.speakers), np.int16, len(encoded))
        if any(run.opens):
            rows["opens"] = list(map(_OPENS.index, run.opens))
        self.text += b"".join(encoded)
        self.rows += rows.tobytes()
        self.seqs.extend(run.seqs)

    def __len__(self) -> int:
        return len(self.seqs)

    def __getitem__(self, position: int) -> Line:
        start, end, text_end, number, opens = _ROW.unpack_from(self.rows, position * _ROW.size)
        return Line(
            self.seqs[position],
            None if number == NOBODY else self.labels[number],
            None if math.isnan(start) else start,
            None if math.isnan(end) else end,
            self.text[self.text_offset(position) : text_end].decode(),
            _OPENS[opens],
        )

    def __iter__(self) -> Iterator[Line]:
        return map(self.__getitem__, range(len(self)))

    def text_offset(self, position: int) -> int:
        """Where in `text` the utterance at `position` begins, or the last one ends."""
        return _ROW.unpack_from(self.rows, (position - 1) * _ROW.size)[2] if position else 0
