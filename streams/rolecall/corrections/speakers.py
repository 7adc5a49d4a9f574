"""One conversation's labels as `speaker` events."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, get_args

from rolecall.corrections.labelling import Labelling, speaker_called
from rolecall.errors import EventError, InputError
from rolecall.events import Event, Role, SpeakerUpdate, Utterance, event_from_fields
from rolecall.newest import newest_labels
from rolecall.person_names import is_full_name
from rolecall.results import Labels


def speaker_events(
    conversation_id: str, labelling: Labelling, events: Sequence[Event] | None, complain: Callable[[str], None]
) -> list[SpeakerUpdate]:
    """Labels may call a speaker by name, which takes the conversation's `events`. Without them a label is assumed."""
    stated = _by_speaker(labelling)
    labels = _labels_for([*stated, *(labelling.merges or {}).values()], events, labelling, complain)
    by_label: dict[str, dict[str, Any]] = defaultdict(dict)
    for called, fields in stated.items():
        if called in labels:
            by_label[labels[called]] |= fields | {"same_as": labels.get(fields.get("same_as", ""))}
    _merge_namesakes(by_label)
    updates = []
    # Merges come last, since what is stated of a merged label is taken to be about the speaker that it joined.
    for label, fields in sorted(by_label.items(), key=lambda item: item[1]["same_as"] is not None):
        try:
            update = event_from_fields(
                {"type": "speaker", "conversation_id": conversation_id, "speaker": label, **fields}
            )
        except EventError as error:
            complain(f"{labelling.source}: {error}")
        else:
            assert isinstance(update, SpeakerUpdate)
            updates.append(update)
    return updates


def _by_speaker(labelling: Labelling) -> dict[str, dict[str, str]]:
    # In JSON Lines a meeting's `roles` may be job titles, and its `leaders` says who leads.
    roles = {speaker: role for speaker, role in (labelling.roles or {}).items() if role in get_args(Role)}
    is_show = labelling.genre == "broadcast" or {"host", "guest", "soundbite"} & {*roles.values()}
    roles = dict.fromkeys(labelling.leaders or (), "host" if is_show else "leader") | roles
    columns = {"role": roles, "name": labelling.people, "title": labelling.speaker_titles, "same_as": labelling.merges}
    stated: dict[str, dict[str, str]] = defaultdict(dict)
    for column, values in columns.items():
        for speaker, value in (values or {}).items():
            if value:
                stated[speaker][column] = value
    return stated


def _labels_for(
    called: Iterable[str], events: Sequence[Event] | None, labelling: Labelling, complain: Callable[[str], None]
) -> dict[str, str]:
    heard = {event.speaker for event in events or () if isinstance(event, Utterance)}
    labels = {name: name for name in called}
    if events is not None and (others := [name for name in labels if name not in heard]):
        analysed = _analysed(events)
        for name in others:
            try:
                labels[name] = speaker_called(name, analysed, labelling)
            except InputError as error:
                complain(str(error))
                del labels[name]
    return labels


def _analysed(events: Sequence[Event]) -> Labels:
    from rolecall.engine import Engine

    engine = Engine()
    results = [result for event in events for result in engine.feed(event)] + engine.close_all()
    return newest_labels(results)[0]


def _merge_namesakes(by_label: dict[str, dict[str, Any]]) -> None:
    """Two labels that are given one full name are one speaker, unless they are given different roles."""
    first_with: dict[str, str] = {}
    for label, fields in by_label.items():
        if not fields["same_as"] and is_full_name(fields.get("name", "")):
            first = first_with.setdefault(fields["name"].casefold(), label)
            if first != label and len({fields.get("role"), by_label[first].get("role")} - {None}) < 2:
                fields |= {"same_as": first, "name": None}
