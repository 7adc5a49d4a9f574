"""Lists of phrases that are written out and not learnt."""

import re
from pathlib import Path


def read_lists(path: Path) -> dict[str, list[str]]:
    """After a comment, a paragraph for each list: its name, and then its phrases. Ideographs come out spaced."""
    paragraphs = (paragraph.partition("\n") for paragraph in path.read_text("utf-8").split("\n\n")[1:])
    return {name: [_spaced(phrase.strip()) for phrase in phrases.split(",")] for name, _, phrases in paragraphs}


def _spaced(phrase: str) -> str:
    return phrase if phrase.isascii() else " ".join(re.sub("([\u3400-\u9fff])", r" \1 ", phrase).split())
