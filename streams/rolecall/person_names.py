"""Comparing people's names: which are whole, and which may be short for which."""

import re
import unicodedata
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from rolecall_models.names.labels import name_in_label, name_words
from rolecall_models.names.word_lists import given_names

_find_words = re.compile(r"[^\W_]+").findall
_SUFFIXES = ("jr", "sr", "ii", "iii", "iv")
_PARTICLES = ("al", "bin", "da", "de", "del", "den", "der", "di", "du", "el", "la", "le", "st", "van", "von")
_HONORIFICS = {
    "mr": "mr",
    "先生": "mr",
    "ms": "ms",
    "miss": "ms",
    "女士": "ms",
    "小姐": "ms",
    "mrs": "mrs",
    "lady": "mrs",
}


class PersonName(NamedTuple):
    plain: str
    words: tuple[str, ...]
    is_full: bool
    initial: str = ""
    honorific: str = ""


def is_full_name(name: str) -> bool:
    """Whether a name says who somebody is in any conversation, as `Ada Okafor` does and `Ada` does not."""
    parsed = parse_name(name_in_label(name).name or "", "")
    return bool(parsed and parsed.is_full)


def folded(text: str) -> str:
    """Text without case, accents or punctuation, for finding it as a user types it."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f’]", "", unicodedata.normalize("NFKD", in_simplified_script(text)))
    return " ".join(_find_words(text.casefold().replace("'", "")))


def in_simplified_script(text: str) -> str:
    """So that a word in either Chinese script finds it in both."""
    if text.isascii() or not re.search("[\u4e00-\u9fff]", text):
        return text
    from rolecall_models.text.chinese import simplified

    return simplified(text)


@lru_cache(maxsize=4096)
def parse_name(name: str, title: str) -> PersonName | None:
    honorific = next((_HONORIFICS[word] for word in folded(title).split() if word in _HONORIFICS), "")
    if not (letters := folded(name)):
        return None
    if "\u3040" <= name[0] <= "\ud7a3":  # Chinese, Japanese and Korean names, which have no spaces to go by
        characters = tuple(unicodedata.normalize("NFC", letters).replace(" ", ""))
        return PersonName(name, characters, len(characters) > 1 and characters[0] not in "小老阿", "", honorific)
    initials = "".join(takewhile(lambda word: len(word) == 1, letters.split()))
    words = (initials,) * (len(initials) > 1) + name_words(name)
    parts = [part for part in name.split() if len(folded(part)) > 1 and folded(part) not in _SUFFIXES]
    is_surname_alone = all(folded(part) in _PARTICLES for part in parts[:-1]) and not _has_given_name(parts)
    is_full = len(words) > 1 and (len(initials) > 1 or not is_surname_alone)
    return PersonName(name, words or (letters,), is_full, initials[:1], honorific)


def _has_given_name(parts: list[str]) -> bool:
    """`Al Gore` has one, and `Van Hollen` has not."""
    return len(parts) > 1 and folded(parts[0]) in given_names()


def is_short_for(short: PersonName, full: PersonName) -> bool:
    """A surname may stand for a full name. A given name does not: a second speaker called John is another John."""
    honorifics = {short.honorific, full.honorific}
    if ("mr" in honorifics and honorifics & {"ms", "mrs"}) or (short.honorific == "mrs" and not full.honorific):
        return False
    if len(full.words[0]) == 1:
        return short.words == full.words[:1]
    words = full.words[:-1] if full.words[-1] in _SUFFIXES and short.words[-1] not in _SUFFIXES else full.words
    return words[-len(short.words) :] == short.words and words[0].startswith(short.initial)
