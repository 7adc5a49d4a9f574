"""For training: interviews with a staged opening.

The corpora have few programmes, each of which opens in its own one way, and a name that is said early in them is nearly
always the guest's. Staged openings show the other plain ways, and early names that are nobody's.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random

from rolecall_models.names.labels import name_in_label
from rolecall_models.speakers.variants import excerpt
from rolecall_models.training.examples import Example
from rolecall_models.transcript import Line

CLIP = "a staged clip"
_SHORTEST, _LONGEST = 2, 300  # utterances of the talk that follows


@cache
def _scripts() -> list[list[str]]:
    paragraphs = Path(__file__).with_name("openings.txt").read_text("utf-8").split("\n\n")[1:]
    return [paragraph.splitlines() for paragraph in paragraphs]


def with_staged_opening(example: Example, others: Sequence[str], random: Random) -> list[Line]:
    """A stretch of a show after a made-up opening, or nothing if it has no host and guest. `others` are full names."""
    first = random.randrange(len(example.transcript))
    lines = excerpt(example, first, first + int(_SHORTEST * (_LONGEST / _SHORTEST) ** random.random()))
    roles, people = example.roles or {}, example.people
    busiest = [speaker for speaker, _ in Counter(line.speaker for line in lines).most_common() if speaker in people]
    host, guest = (next((one for one in busiest if roles.get(one) == role), None) for role in ("host", "guest"))
    if not (host and guest):
        return []
    names = {"host": people[host], "self": people[host], "guest": people[guest], "absent": random.choice(others)}
    names = {key: name_in_label(label).name or label for key, label in names.items()}
    names |= {f"{key}_given": name.split()[0] for key, name in names.items()}
    of_guest, of_host, of_self, of_absent, into_clip = (random.choice(script).format(**names) for script in _scripts())
    asides = [line.text for line in lines if line.speaker == host]
    said = [text for text, chance in ((of_guest, 0.6), (of_self, 0.3), (of_absent, 0.6)) if random.random() < chance]
    said += random.choices(asides, k=random.choice((0, 0, 1, 2, 4, 8)))
    random.shuffle(said)
    opening = [(host, text) for text in said] + [(guest, of_host)] * (random.random() < 0.3)
    if random.random() < 0.2:
        opening += [(host, into_clip), (CLIP, random.choice(lines).text), (host, random.choice(asides))]
    return [Line(0, speaker, None, None, text) for speaker, text in opening] + lines
