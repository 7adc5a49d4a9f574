"""Which person a speaker is, judged from the names in their own conversation.

Nothing else in the archive is consulted, so the order in which conversations are added makes no difference. A person's
id is a digest of what identifies them, and rules that users made are kept under those ids: a change to these keys needs
a migration.
"""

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


def identify(labels: Labels) -> dict[str, Identity]:
    """The identity of each speaker that has a name."""
    names = {speaker.speaker: name for speaker in labels.speakers if (name := _name_of(speaker))}
    full_names = [name for name in names.values() if name.is_full]
    identities = {}
    for speaker in labels.speakers:
        if own := names.get(speaker.speaker):
            beside = {full.words: full for full in full_names if not own.is_full and is_short_for(own, full)}
            name = next(iter(beside.values())) if len(beside) == 1 else own
            key = [*name.words]
            if not name.is_full:
                is_regular = labels.programme and speaker.role in ("host", "leader")
                key += [folded(labels.programme or "")] if is_regular else [labels.conversation_id, speaker.speaker]
                key += [name.initial, name.honorific]
            identities[speaker.speaker] = Identity(digest("\0".join(key)), name.plain, folded(own.plain))
    return identities


def _name_of(speaker: Speaker) -> PersonName | None:
    name, title = name_in_label(speaker.name or speaker.speaker)
    if speaker.name and not name and speaker.name != speaker.speaker:
        name = speaker.name  # a user's word for somebody, such as `pk910`
    return parse_name(name or "", f"{title or ''} {speaker.title or ''}")
