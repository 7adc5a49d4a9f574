"""Shows put together from two, so that the networks learn what tells a co-host from a guest.

It is how they are brought in and seen off. How they talk in between says less: a co-host may be the expert who answers
every question, and a guest may chat as an equal.
"""

from collections import Counter
from dataclasses import replace
from random import Random

from rolecall_models.speakers.variants import degraded, excerpt, one_segment, said_by
from rolecall_models.training.examples import Example
from rolecall_models.transcript import Line

_LEAST_LINES = 120
_LARGEST_CAST = 6


def can_donate(example: Example) -> bool:
    """Whether it is a long show with a small cast and no clips, as a podcast is."""
    roles = list((example.roles or {}).values())
    suits = "host" in roles and "soundbite" not in roles and 2 <= len(roles) <= _LARGEST_CAST
    return suits and len(example.transcript) >= _LEAST_LINES


def can_splice(example: Example) -> bool:
    return "host" in (example.roles or {}).values() and len(example.transcript) >= _LEAST_LINES


def splice(example: Example, lines: list[Line], donor: Example, random: Random) -> tuple[Example, list[Line]]:
    """The labels and lines of a random splice, given the example's lines."""
    if not can_donate(example):
        lines = with_other_middle(example, one_segment(example, lines, random), donor, random)
    elif random.random() < 0.4 and len(_cast(example, lines, "host")) > 1:
        example, lines = with_interview(example, lines, donor, random)
    else:
        lines = with_other_middle(example, lines, donor, random)
    return example, degraded(lines, random)


def with_other_middle(example: Example, lines: list[Line], donor: Example, random: Random) -> list[Line]:
    """The show's own start and end, round a stretch of the donor's talk that its cast takes over."""
    hosts, guests = _cast(example, lines, "host"), _cast(example, lines, "guest")
    if not hosts or not 2 <= len(hosts + guests) <= _LARGEST_CAST:
        return lines
    host, *others = hosts + guests
    entered = max(next(at for at, line in enumerate(lines) if line.speaker == who) for who in (host, *others))
    start = lines[: entered + random.randint(10, 40)]
    end = lines[len(start) :][-random.randint(15, 40) :]
    first = random.randrange(len(donor.transcript) // 5, len(donor.transcript) // 2)
    middle = excerpt(donor, first, min(first + random.randint(80, 400), len(donor.transcript) * 9 // 10))
    voices = [voice for voice, _ in Counter(line.speaker for line in middle).most_common()]
    donor_hosts = _cast(donor, middle, "host")[:1]
    random.shuffle(others)
    taken_over = {voice: others[at % len(others)] for at, voice in enumerate(v for v in voices if v not in donor_hosts)}
    return start + [said_by(taken_over.get(line.speaker, host), line) for line in middle] + end


def with_interview(example: Example, lines: list[Line], donor: Example, random: Random) -> tuple[Example, list[Line]]:
    """A show of co-hosts, with the start and end of the donor's interview as one of its segments."""
    hosts, size = _cast(example, lines, "host"), len(donor.transcript)
    segment = excerpt(donor, 0, random.randint(50, min(200, size - 20))) + excerpt(donor, size - 20, size)
    guests = {voice: f"{donor.name} {voice}" for voice in _cast(donor, segment, "guest")}
    interviewers = dict(zip(_cast(donor, segment, "host"), hosts * 4, strict=False))
    cast = guests | interviewers
    segment = [said_by(cast[line.speaker], line) for line in segment if line.speaker and line.speaker in cast]
    place = random.randrange(10, len(lines) * 2 // 3)
    roles = (example.roles or {}) | dict.fromkeys(guests.values(), "guest")
    return replace(example, roles=roles), lines[:place] + segment + lines[place:]


def _cast(example: Example, lines: list[Line], role: str) -> list[str]:
    """Those in the lines who have the role, in order of appearance."""
    heard = dict.fromkeys(line.speaker for line in lines)
    return [speaker for speaker in heard if speaker and (example.roles or {}).get(speaker) == role]
