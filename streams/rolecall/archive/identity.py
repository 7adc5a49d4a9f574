"""Which person a speaker is, judged from the names in their own conversation.

The rest of the archive is consulted only to tell namesakes apart by their middle initials. A person's id is a digest
of what identifies them, and rules that users made are kept under those ids: a change to these keys needs a migration.
"""

from collections.abc import Callable
from typing import NamedTuple

from rolecall.archive.database import digest
from rolecall.person_names import PersonName, folded, is_short_for, parse_name
from rolecall.results import Labels, Speaker
from rolecall_models.names.labels import name_in_label


class Identity(NamedTuple):
    """`plain_name` is the person's, and `folded_name` is made from this speaker's own."""

    person: str
    plain_name: str
    folded_name: str


def identify(labels: Labels, names_of: Callable[[str], list[str]]) -> dict[str, Identity]:
    """The identity of each speaker that has a name. `names_of` gives the plain names that a person has so far."""
    names = {speaker.speaker: name for speaker in labels.speakers if (name := _name_of(speaker))}
    full_names = [name for name in names.values() if name.is_full]
    identities: dict[str, Identity] = {}

    def initials_of(key: list[str]) -> set[str]:
        person = _person_id(key)
        here = [identity.plain_name for identity in identities.values() if identity.person == person]
        return set(map(_middle_initials, [*names_of(person), *here])) - {""}

    for speaker in labels.speakers:
        if own := names.get(speaker.speaker):
            name = own if own.is_full else _full_name_for(own, full_names) or own
            key = [*name.words]
            if not name.is_full:
                is_regular = labels.programme and speaker.role in ("host", "leader")
                key += [folded(labels.programme or "")] if is_regular else [labels.conversation_id, speaker.speaker]
                key += [name.initial, name.honorific]
            elif (own_initials := _middle_initials(name.plain)) and (
                initials_of([*key, own_initials]) or initials_of(key) - {own_initials}
            ):
                key.append(own_initials)
            identities[speaker.speaker] = Identity(_person_id(key), name.plain, folded(own.plain))
    return identities


def _full_name_for(short: PersonName, full_names: list[PersonName]) -> PersonName | None:
    """The only person whom a surname can mean."""
    fitting = [full for full in full_names if is_short_for(short, full)]
    initials = {_middle_initials(full.plain) for full in fitting} - {""}
    return fitting[-1] if len({full.words for full in fitting}) == 1 and len(initials) <= 1 else None


def _person_id(key: list[str]) -> str:
    return digest("\0".join(key))


def _middle_initials(name: str) -> str:
    """`hw` of `George H. W. Bush`."""
    return "".join(word for word in folded(name).split()[1:-1] if len(word) == 1 and word.isascii())


def _name_of(speaker: Speaker) -> PersonName | None:
    name, title = name_in_label(speaker.name or speaker.speaker)
    if speaker.name and not name and speaker.name != speaker.speaker:
        # A user's word for somebody, such as `pk910` or `Audience Member`, does not say who that is in another show.
        word = parse_name(speaker.name, "")
        return word and word._replace(is_full=False)
    return parse_name(name or "", f"{title or ''} {speaker.title or ''}")
