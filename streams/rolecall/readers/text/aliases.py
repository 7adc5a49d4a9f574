"""Tells which labels are one person: `JAKE SMITH, HOST:` at first, and `SMITH:` from then on."""

import re
from collections import Counter

from rolecall.readers.labels import (
    OFFICE_AND_HOLDER,
    is_function,
    is_heading,
    is_in_capitals,
    label,
    without_qualifiers,
)
from rolecall.readers.recording import Person, Recording

_HONORIFICS = frozenset("mr mrs ms miss dr sir lord lady".split())  # noqa: SIM905
_MANNER = re.compile(r"\s*[(\[](?:[a-z]|(?i:voice|on[ -]|off[ -]|via |through |cont(?:inu|\b)|v\.o))[^()\[\]]*[)\]]")
_is_introduction = re.compile(
    r"[^,a-z]* [A-Z'’-]{2,}(?: \([^()]*\))?, (?:[A-Z]{2}|(?i:host))|[A-Z][A-Z .'’-]+ \([a-z][a-z ]*\)$"
).match
_WITH_INITIALS = re.compile(r"([^()]+) \(([A-Z]{1,4})\)")
_SUFFIX = re.compile(r",? (?:jr|sr|ii|iii|iv)\b\.?", re.IGNORECASE)


def identify(labels: list[str]) -> tuple[list[str | None], dict[str, Person]]:
    """The speaker behind each label, in turn, and what the labels say of those people."""
    parsed = {text: _name_and_title(text) for text in dict.fromkeys(labels)}
    parsed |= _introduced_initials(parsed)
    spellings: dict[str, str] = {}
    people: dict[str, Person] = {}
    for name, title in parsed.values():
        if name.islower():  # typed in haste, if it also comes with capitals
            spellings.setdefault(name, name.title() if name.title() in parsed else name)
        person = people.setdefault(spellings.setdefault(name.casefold(), name), Person())
        person.title = person.title or title
    turns = [spellings[parsed[text][0].casefold()] for text in labels]
    longer = _longer_names(people)
    _keep_first_names_apart(longer, people, turns)
    if not any(longer.values()):
        return list(map(label, turns)), people
    last_heard: dict[str, int] = {}
    speakers = []
    for turn, (text, own_name) in enumerate(zip(labels, turns, strict=True)):
        name = own_name
        if longer[name] and not parsed[text][1]:  # of two Smiths, the one who spoke last
            name = max(longer[name], key=lambda candidate: last_heard.get(candidate, -1))
        last_heard[name] = turn
        speakers.append(label(name))
    return speakers, people


def identify_in(recording: Recording) -> None:
    """Apply these conventions to a table or to subtitles, if a label is set as `JAKE SMITH, HOST` or `JAKE (off)`."""
    if any(map(_is_introduction, {piece.speaker or "" for piece in recording.pieces})):
        pieces = [piece for piece in recording.pieces if piece.speaker]
        speakers, people = identify([piece.speaker or "" for piece in pieces])
        recording.people, recording.display_names = people | recording.people, True
        for piece, speaker in zip(pieces, speakers, strict=True):
            piece.speaker = speaker


def _introduced_initials(parsed: dict[str, tuple[str, str | None]]) -> dict[str, tuple[str, str | None]]:
    """After `Ada Okafor (AO):`, minutes have only `AO:`. Both are `Ada Okafor`, unless two people share the letters."""
    found = [match for match in map(_WITH_INITIALS.fullmatch, parsed) if match and match[2] in parsed]
    counts = Counter(match[2] for match in found)
    return {
        text: _name_and_title(match[1]) for match in found if counts[match[2]] == 1 for text in (match[0], match[2])
    }


def _keep_first_names_apart(longer: dict[str, list[str]], people: dict[str, Person], turns: list[str]) -> None:
    """In a meeting, `James` is not `Mary James`. A full name that a surname replaces has a title, or is used once."""
    counts = Counter(turns)
    order = {name: place for place, name in enumerate(counts)}
    for name, fuller in longer.items():
        if " " not in name and not is_in_capitals(name):
            longer[name] = [n for n in fuller if people[n].title or (counts[n] == 1 and order[n] < order[name])]


def _name_and_title(text: str) -> tuple[str, str | None]:
    text = " ".join(_MANNER.sub("", text).split()) or text
    if OFFICE_AND_HOLDER.fullmatch(text):
        return text, None
    bare = without_qualifiers(text).replace(" ,", ",") or text
    if (role := text.removeprefix(bare).strip(" ()[]")) and is_function(role):
        return bare, role
    in_capitals = all(map(is_in_capitals, bare.partition(",")[0].split())) and bare.upper() != bare.lower()
    if "," not in bare:
        return bare if in_capitals else text, None
    name, _, title = _SUFFIX.sub(lambda match: match[0].lstrip(","), bare if in_capitals else text).partition(", ")
    # Teams writes "Okafor, Ada".
    if (title and not (" " in name or is_function(title) or (in_capitals and " " in title))) or is_heading(name):
        return text, None
    return name, title or None


def _longer_names(people: dict[str, Person]) -> dict[str, list[str]]:
    """For `SMITH`, `Mr Smith`, `J. SMITH` and `Jake Smith`, the fuller labels that they may stand for."""
    words = {name: _words_of(name) for name in people}
    short = {name for name, parts in words.items() if len(parts) == 1 or (len(parts) == 2 and _is_prefix(parts[0]))}
    by_surname: dict[str, list[str]] = {}
    with_seat: dict[str, list[str]] = {}
    for name, parts in words.items():
        if len(parts) > 1 and len(parts[-1]) > 1 and not parts[-1].isdigit() and not is_function(parts[-1]):
            by_surname.setdefault(parts[-1], []).append(name)
        if name.endswith(")") and " " in (bare := without_qualifiers(name)):
            with_seat.setdefault(bare, []).append(name)
    longer = {}
    for name, parts in words.items():
        namesakes = [other for other in by_surname.get(parts[-1], ())[:20] if other != name]
        if name in with_seat or name.endswith(")"):
            longer[name] = with_seat.get(name, [])[:20]
        elif name in short and len(parts) == 2:
            fuller = [other for other in namesakes if other not in short or other.endswith(")")]
            longer[name] = [other for other in fuller if _may_shorten(parts[0], words[other][:-1])]
        else:
            matches = [other for other in namesakes if words[other][-len(parts) :] == parts]
            matches = [other for other in matches if words[other] != parts or other.endswith(")")]
            longer[name] = [other for other in matches if other not in short] or matches
    return longer


def _words_of(name: str) -> list[str]:
    office = OFFICE_AND_HOLDER.fullmatch(name)
    return _SUFFIX.sub("", office[2] if office else without_qualifiers(name)).casefold().split() or [name]


def _is_prefix(word: str) -> bool:
    return word.endswith(".") or word in _HONORIFICS


def _may_shorten(prefix: str, given: list[str]) -> bool:
    """`J.` may be `Jake`, and `Mr` may be anyone but `Mrs`."""
    if len(prefix) == 2 and prefix.endswith("."):
        return any(word.startswith(prefix[0]) for word in given)
    return given[0].rstrip(".") not in _HONORIFICS - {prefix.rstrip(".")}
