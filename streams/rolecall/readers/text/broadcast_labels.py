"""The conventions of broadcasters' transcripts: `JAKE SMITH, HOST:` at first, and `SMITH:` from then on."""

import re
from collections import Counter
from collections.abc import Iterable

from rolecall.readers.labels import is_function, is_heading, label, without_qualifiers
from rolecall.readers.recording import Person, Recording
from rolecall.readers.sentences import ends_sentence

_LONGEST_LABEL = 200
_LABEL_END = re.compile(r":(?<=[A-Z0-9)\"'.]:)(?=\s)")
_TOKEN = re.compile(r"\([^()]*\)[,;]?|\[[^\[\]]*\]|[^\s(\[]+")
_is_capitals = re.compile(r"(?:Ma?c|D[aeiu]|L[ae]|Van|al-|el-)?[^a-z]*|(?:Mrs?|Ms|Dr|Sen|Rep|Gov)\.").fullmatch
_MANNER = re.compile(r"\s*[(\[](?:[a-z]|(?i:voice|on[ -]|off[ -]|via |through |cont(?:inu|\b)|v\.o))[^()\[\]]*[)\]]")
_is_introduction = re.compile(r"[^,a-z]* [A-Z'’-]{2,}(?: \([^()]*\))?, (?:[A-Z]{2}|(?i:host))").match
_SUFFIX = re.compile(r",? (?:jr|sr|ii|iii|iv)\b\.?", re.IGNORECASE)


def with_line_breaks(text: str) -> str:
    """Scraped copies lose their line breaks. Put one back before each label in capitals."""
    colons = [match.start() for match in _LABEL_END.finditer(text)]
    if text.count("\n") > len(colons) * 0.8:
        return text
    found = [
        _label_start(text, max(colon - _LONGEST_LABEL, previous + 1), colon)
        for previous, colon in zip([-1, *colons], colons, strict=False)
    ]
    # Speech may also break off with no punctuation at all, before a surname that is a label elsewhere.
    names = (
        text[start:colon].partition(",")[0] for start, colon in zip(found, colons, strict=True) if start is not None
    )
    surnames = {without_qualifiers(name).rpartition(" ")[2] for name in names}
    for index, colon in enumerate(colons):
        word = text[max(colon - _LONGEST_LABEL, 0) : colon].rpartition(" ")[2]
        if found[index] is None and word in surnames:
            found[index] = colon - len(word)
    starts = [start for start in found if start is not None]
    if sum(text[start - 1 : start] not in "\n" for start in starts) <= len(starts) / 2:
        return text
    return "\n".join(text[start:end] for start, end in zip([0, *starts], [*starts, len(text)], strict=True))


def _label_start(text: str, earliest: int, colon: int) -> int | None:
    """Walk back from the colon over words in capitals, to where a sentence or a production note ends."""
    tokens = list(_TOKEN.finditer(text, earliest, colon))
    first = len(tokens)
    while first and tokens[first - 1][0].startswith("("):  # "(voice-over)"
        first -= 1
    last = first
    while first and not _comes_before_label(tokens[first - 1][0], is_last=first == last):
        first -= 1
    run = tokens[first:]
    if first and not _is_break(tokens[first - 1][0]):
        # The capitals began inside a sentence, as in "in the U.S. SMITH:".
        stops = [index for index, token in enumerate(run) if token[0].endswith(".")]
        run = run[stops[0] + 1 :] if stops else []
    while run and (run[0][0].startswith("(") or run[0][0] == "OK" or not any(map(str.isalpha, run[0][0]))):
        run = run[1:]
    return run[0].start() if run and len(without_qualifiers(text[run[0].start() : colon])) > 1 else None


def _comes_before_label(token: str, *, is_last: bool) -> bool:
    if token.startswith("("):
        return not (token.endswith((",", ";")) or len(token) < len("(MUSIC)"))
    return not _is_capitals(token) or (not is_last and _is_break(token) and token != "-")


def _is_break(token: str) -> bool:
    return (
        token.endswith(("]", ")", "-", "—", "…", "..."))
        or ends_sentence(token)
        or (token.endswith(('"', "”")) and not token.isupper())
    )


def identify(labels: Iterable[str]) -> tuple[list[str | None], dict[str, Person]]:
    """The speaker behind each label, in turn, and what the labels say of those people."""
    labels = list(labels)
    parsed = {text: _name_and_title(text) for text in dict.fromkeys(labels)}
    spellings: dict[str, str] = {}
    people: dict[str, Person] = {}
    for name, title in parsed.values():
        person = people.setdefault(spellings.setdefault(name.casefold(), name), Person())
        person.title = person.title or title
    turns = [spellings[parsed[text][0].casefold()] for text in labels]
    longer = _longer_names(people)
    _keep_first_names_apart(longer, people, turns)
    last_heard: dict[str, int] = {}
    speakers = []
    for turn, (text, own_name) in enumerate(zip(labels, turns, strict=True)):
        name = own_name
        if longer[name] and not parsed[text][1]:  # of two Smiths, the one who spoke last
            name = max(longer[name], key=lambda candidate: last_heard.get(candidate, -1))
        last_heard[name] = turn
        speakers.append(label(name))
    return speakers, people


def identify_in(transcript: Recording) -> None:
    """Apply these conventions to the labels of a table or of subtitles, if any is set as `JAKE SMITH, HOST`."""
    if any(map(_is_introduction, {piece.speaker or "" for track in transcript.tracks for piece in track})):
        pieces = [piece for track in transcript.tracks for piece in track if piece.speaker]
        speakers, people = identify(piece.speaker or "" for piece in pieces)
        transcript.people, transcript.display_names = people | transcript.people, True
        for piece, speaker in zip(pieces, speakers, strict=True):
            piece.speaker = speaker


def _keep_first_names_apart(longer: dict[str, list[str]], people: dict[str, Person], turns: list[str]) -> None:
    """In a meeting, `James` is not `Mary James`. A full name that a surname replaces has a title, or is used once."""
    counts = Counter(turns)
    first_turn = {name: turn for turn, name in reversed(list(enumerate(turns)))}
    for name, full_names in longer.items():
        if " " not in name and not _is_capitals(name):
            longer[name] = [
                full
                for full in full_names
                if people[full].title or (counts[full] == 1 and first_turn[full] < first_turn[name])
            ]


def _name_and_title(text: str) -> tuple[str, str | None]:
    text = " ".join(_MANNER.sub("", text).split()) or text
    bare = without_qualifiers(text).replace(" ,", ",") or text
    if (role := text.removeprefix(bare).strip(" ()[]")) and is_function(role):
        return bare, role
    in_capitals = all(map(_is_capitals, bare.partition(",")[0].split())) and bare.upper() != bare.lower()
    name, _, title = _SUFFIX.sub(lambda match: match[0].lstrip(","), bare if in_capitals else text).partition(", ")
    # Teams writes "Okafor, Ada".
    if (title and not (" " in name or is_function(title) or (in_capitals and " " in title))) or is_heading(name):
        return text, None
    return name, title or None


def _longer_names(people: dict[str, Person]) -> dict[str, list[str]]:
    """For `SMITH`, `MR. SMITH` and `J. SMITH`, the full names that they may stand for."""
    words = {name: _SUFFIX.sub("", name).casefold().split() or [name] for name in people}
    short = {name for name, parts in words.items() if len(parts) == 1 or (len(parts) == 2 and parts[0].endswith("."))}
    by_surname: dict[str, list[str]] = {}
    for name, parts in words.items():
        if len(parts) > 1 and len(parts[-1]) > 1 and not parts[-1].isdigit() and not is_function(parts[-1]):
            by_surname.setdefault(parts[-1], []).append(name)
    longer = {}
    for name, parts in words.items():
        namesakes = [other for other in by_surname.get(parts[-1], ())[:20] if other != name]
        if name in short and len(parts) == 2:
            initial = parts[0][0] if len(parts[0]) == 2 else ""
            full = [other for other in namesakes if other not in short]
            longer[name] = [other for other in full if any(word.startswith(initial) for word in words[other][:-1])]
        else:
            matches = [other for other in namesakes if words[other][-len(parts) :] == parts and words[other] != parts]
            longer[name] = [other for other in matches if other not in short] or matches
    return longer
