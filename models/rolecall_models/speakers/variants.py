"""Other ways in which a training conversation might have reached us: in part, with co-hosts, or badly transcribed."""

import itertools
import re
from collections.abc import Callable
from dataclasses import replace
from random import Random

from rolecall_models.speakers.labeller import BROADCAST, MEETING
from rolecall_models.training.examples import Example
from rolecall_models.transcript import Line
from rolecall_models.turn_boundaries import turns_of

LONGEST = 1_500  # utterances of one variant
_PUNCTUATION = re.compile(r"[^\w\s']")


def bare(lines: list[Line], random: Random) -> list[Line]:
    """With no punctuation and no times, like live captions."""
    return [Line(line.seq, line.speaker, None, None, _PUNCTUATION.sub(" ", line.text).upper()) for line in lines]


def whole_turns(lines: list[Line], random: Random) -> list[Line]:
    return [turn[0]._replace(end=turn[-1].end, text=" ".join(line.text for line in turn)) for turn in turns_of(lines)]


def late_changes(lines: list[Line], random: Random) -> list[Line]:
    """A diarizer that notices one change of speaker in five an utterance late."""
    return lines[:1] + [
        line._replace(speaker=before.speaker) if line.speaker != before.speaker and random.random() < 0.2 else line
        for before, line in itertools.pairwise(lines)
    ]


DEGRADATIONS: dict[str, Callable[[list[Line], Random], list[Line]]] = {
    "clean": lambda lines, _: lines,
    "bare": bare,
    "turns": whole_turns,
    "flips": late_changes,
}


def excerpt(example: Example, first: int, stop: int) -> list[Line]:
    return [example.transcript[position] for position in range(first, min(stop, len(example.transcript)))]


def with_co_hosts(example: Example, lines: list[Line], random: Random) -> tuple[Example, list[Line]]:
    """The host's part dealt to as many as five people, who change mostly between turns and now and then within one."""
    roles = example.roles or {}
    hosts = [speaker for speaker, role in roles.items() if role == "host"]
    if len(hosts) != 1:
        return example, lines
    team = hosts + [f"{hosts[0]} co-host {number}" for number in range(random.choice((1, 1, 2, 2, 3, 4)))]
    shares = [10 ** -random.random() for _ in team]
    between_turns, within_turn = random.uniform(0.15, 0.9), random.uniform(0, 0.3)
    dealt, speaking, before = [], hosts[0], None
    for line in lines:
        if line.speaker == hosts[0] and random.random() < (within_turn if before == hosts[0] else between_turns):
            speaking = random.choices(team, shares)[0]
        dealt.append(line._replace(speaker=speaking) if line.speaker == hosts[0] else line)
        before = line.speaker
    return replace(example, roles=roles | dict.fromkeys(team, "host"), leaders=team), dealt


def without_leader(example: Example, lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.speaker not in (example.leaders or ())]


def among_equals(lines: list[Line], random: Random) -> list[Line]:
    """The turns dealt out at random, so that nobody leads."""
    voices, dealt = [f"equal {number}" for number in range(random.randint(3, 8))], []
    for turn in turns_of(lines):
        voices.append(voices.pop(random.randrange(len(voices) - 1)))
        dealt += [line._replace(speaker=voices[-1]) for line in turn]
    return dealt


def vary(example: Example, random: Random) -> tuple[Example, list[Line]]:
    """A random variant's labels and lines."""
    first, size = 0, LONGEST
    if random.random() < 0.6:
        length, size = len(example.transcript), int(40 * (LONGEST / 40) ** random.random())
        first = random.randrange(max(length - size, length // 3) + 1)
    lines = excerpt(example, first, first + size)
    if example.genre == BROADCAST and random.random() < 0.3:
        example, lines = with_co_hosts(example, lines, random)
    elif example.genre == MEETING and random.random() < 0.14:
        lines = without_leader(example, lines) if random.random() < 0.6 else among_equals(lines, random)
    degrade = random.choices(list(DEGRADATIONS.values()), (5, 2, 1, 2))[0]
    return example, degrade(lines, random)
