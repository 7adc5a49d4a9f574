"""Reading news text, the contrast against which conversational phrases are found."""

from pathlib import Path

from rolecall.errors import InputError
from rolecall.readers.source import open_source, to_text
from rolecall_models.phrases.fit import count_news
from rolecall_models.phrases.news import NewsCounts
from rolecall_models.text.language import language_of
from rolecall_models.text.lexicon import Lexicon
from rolecall_models.token_blocks import read_as_block
from rolecall_models.transcript import Line, Transcript

_OPENING = 20_000  # characters from which the language is told


def read_news(path: Path, lexicon: Lexicon, language: str | None) -> NewsCounts:
    """Count a file of plain text in one language, which is inferred unless it is given."""
    try:
        with open_source(path) as source:
            text = to_text(source.whole())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    opening = read_as_block(lexicon, Transcript([Line(0, None, None, None, text[:_OPENING])]))
    return count_news(language or language_of(lexicon, opening.tokens), text.splitlines())
