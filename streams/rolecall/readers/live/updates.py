"""What a live message can say, whoever sent it."""

from msgspec import Struct

from rolecall.readers.recording import Piece


class Final(Struct, tag=True):
    """Words that the recogniser has settled on. Another with the same `key` may replace them."""

    pieces: list[Piece]
    key: str
    channel: str | None = None
    session: str | None = None
    ends_turn: bool = False
    has_unique_key: bool = False
    is_cumulative: bool = False
    """It holds all the words of its stream so far."""
    is_draft: bool = False
    """The same words may come again, with numerals and punctuation."""
    may_be_split: bool = False
    """A revision may share its words among more sentences or speakers, after later speech has come."""
    is_digest: bool = False
    """It gathers words that may also come one by one. A connection counts whichever kind it brings first."""


class Began(Struct, tag=True):
    """A connection opened, so the clock and the labels start again."""

    session: str


class Relabelled(Struct, tag=True):
    """The final with this `key` has a new speaker, or its words each have."""

    key: str
    speaker: str | None
    pieces: list[Piece]


class Partial(Struct, tag=True):
    """Words that may yet change."""


class Notice(Struct, tag=True):
    """Something to warn of, which is no fault of the message."""

    text: str


Update = Final | Began | Relabelled | Partial | Notice
