"""For training: each labelled conversation in several of the forms in which it might have reached us."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from rolecall_models.names.bearers import Name, names_of_speakers
from rolecall_models.names.openings import CLIP, with_staged_opening
from rolecall_models.speakers.labeller import BROADCAST
from rolecall_models.speakers.variants import bare, excerpt, late_changes, whole_turns
from rolecall_models.training.examples import Example
from rolecall_models.transcript import Line, Transcript

_LONGEST = 1_000  # utterances of one conversation, so that long hearings do not outweigh the shows
_STAGED = 6
_EXCERPTS, _SHORTEST_EXCERPT, _LONGEST_EXCERPT = 3, 3, 180


class Talk(NamedTuple):
    """A transcript, and the truth about each speaker by number."""

    transcript: Transcript
    names: list[list[Name]]
    roles: list[str | None] | None
    """None in a meeting."""
    leads: list[bool]
    weight: float
    """Less for each episode of a programme that has many."""


def talks_of(examples: Sequence[Example], random: Random) -> list[list[Talk]]:
    """The variants of each example. One whose speakers have no names has none."""
    sizes = Counter(example.group for example in examples)
    everyone = sorted({name for example in examples for name in example.people.values() if " " in name.strip()})
    return [
        [_talk(example, names, lines, sizes[example.group] ** -0.25) for lines in _variants(example, everyone, random)]
        if names and len(example.transcript)
        else []
        for example, names in zip(examples, names_of_speakers(examples), strict=True)
    ]


def _talk(example: Example, names: dict[str, list[Name]], lines: list[Line], weight: float) -> Talk:
    transcript, roles = Transcript(lines), {CLIP: "soundbite", **(example.roles or {})}
    labels = transcript.labels
    return Talk(
        transcript,
        [names.get(label, []) for label in labels],
        [roles.get(label) for label in labels] if example.genre == BROADCAST else None,
        [roles.get(label) == "host" or label in (example.leaders or ()) for label in labels],
        weight,
    )


def _variants(example: Example, everyone: list[str], random: Random) -> Iterator[list[Line]]:
    lines = excerpt(example, 0, _LONGEST)
    yield lines
    if random.random() < 0.5:
        lines = _without_surnames(lines, example)
    yield random.choice((_captions, _captions, whole_turns, late_changes))(lines, random)
    # Names are asked for live too, and by those who join late.
    for _ in range(_EXCERPTS):
        first = 0 if random.random() < 0.6 else random.randrange(len(lines))
        part = lines[first : first + int(_SHORTEST_EXCERPT * (_LONGEST_EXCERPT / _SHORTEST_EXCERPT) ** random.random())]
        yield random.choice((_captions, whole_turns))(part, random) if random.random() < 0.4 else part
    for _ in range(_STAGED if everyone else 0):
        if staged := with_staged_opening(example, everyone, random):
            yield random.choice((_captions, whole_turns))(staged, random) if random.random() < 0.3 else staged


def _captions(lines: list[Line], random: Random) -> list[Line]:
    captions = bare(whole_turns(lines, random) if random.random() < 0.3 else lines, random)
    return [line._replace(text=" ".join(line.text.split())) for line in captions]  # no gap shows where a comma was


def _without_surnames(lines: list[Line], example: Example) -> list[Line]:
    """As colleagues would say it."""
    names = (re.findall(r"\w\w+", name) for name in example.people.values())
    full_names = "|".join(" ".join(words[-2:]) for words in names if len(words) > 1)
    if not full_names:
        return lines
    pattern = re.compile(rf"\b(?:{full_names})\b", re.IGNORECASE)
    return [line._replace(text=pattern.sub(lambda name: name[0].split()[0], line.text)) for line in lines]
