"""Reads a title, a programme, a date and who is present from the lines above a transcript."""

import re
from contextlib import suppress

import msgspec

from rolecall.readers.dates import find_date
from rolecall.readers.labels import is_anonymous, looks_like_name, without_qualifiers
from rolecall.readers.recording import Details

_FIELD_NAMES = {
    "title": "title,episode title,episode,meeting title,meeting,subject,headline,"
    "titel,thema,betreff,titre,sujet,objet,asunto",
    "programme": "show,show name,programme,program,series,podcast",
    "date": "date,air date,aired,recorded,recorded on,published,pubdate,meeting date,broadcast,created,datum,fecha",
    "roster": "speaker,speakers,guest,guests,host,hosts,attendees,participants,present,panel,panelists,roster,people,"
    "teilnehmer,anwesend,participantes,asistentes",
}
_MEANINGS = {name: meaning for meaning, names in _FIELD_NAMES.items() for name in names.split(",")}
_FIELD = re.compile(r"([A-Za-z_ ]{2,20}?) ?(?:[:=]\s*(.*)|$)")
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?=[a-z_-]+ ?[:=]|Title:)(.{0,20000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)", re.S
)
_MAIL_HEADER = re.compile(r"\s*From: .*\n(?:(?:Sent|Date|To|Cc|Bcc|Subject|Attachments|Importance): .*\n){2,}")
_BETWEEN_NAMES = re.compile(r"[,;，、\n]| and | & ")


def field_of(line: str) -> tuple[str, str] | None:
    """What a line such as `Show: Hardball` states, and its value. That of a bare `Attendees` is on the next lines."""
    field = _FIELD.fullmatch(line)
    meaning = _MEANINGS.get(field[1].lower().replace("_", " ")) if field else None
    return (meaning, field[2] or "") if field and meaning else None


def state(details: Details, meaning: str, value: str) -> None:
    """The first title, programme or date counts."""
    if meaning == "roster":
        details.roster += names_in(value)
    elif not getattr(details, meaning):
        setattr(details, meaning, find_date(value) if meaning == "date" else _unquoted(value.strip()) or None)


def names_in(text: str) -> list[str]:
    parts = _BETWEEN_NAMES.split(without_qualifiers(text.strip().removeprefix("[").removesuffix("]")))
    names = (part.strip(" -\"'.").removeprefix("name: ").strip("\"'") for part in parts)
    return [name for name in names if looks_like_name(name) and ":" not in name and not is_anonymous(name)]


def take_front_matter(text: str) -> tuple[str, Details]:
    """The text after any front matter or mail header, and what that states. Typed YAML is often invalid."""
    details = Details()
    if mail := _MAIL_HEADER.match(text):  # its date is not the conversation's
        state(details, "title", mail[0].partition("\nSubject: ")[2].partition("\n")[0])
        return text[mail.end() :], details
    matter = _FRONT_MATTER.match(text)
    for entry in re.split(r"\n(?=[^\s-])", matter[2]) if matter else ():
        first, _, rest = entry.partition("\n")
        if field := field_of(first):
            meaning, value = field
            is_list = meaning == "roster"
            state(details, meaning, f"{value}\n{rest}" if is_list else " ".join([value.lstrip(">|-"), *rest.split()]))
    return text[matter.end() :] if matter else text, details


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] == "'":
        return value[1:-1].replace("''", "'")
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(value, type=str)
    return value
