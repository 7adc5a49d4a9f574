"""Running the name finder on a few lines."""

from types import SimpleNamespace

import numpy as np

from rolecall_models.names.finder import Given, NameFinder
from rolecall_models.speakers.labeller import BROADCAST, BROADCAST_ROLES, MEETING, Judgement
from rolecall_models.token_blocks import BlockReader
from tests.support import transcript_of


def find(model, said, roster=(), stated=None, roles=None, stops=(), knows_language=True, title=None, adverts=()):
    """What is found, by label, having read up to each of `stops` and asked there too. No `roles` means a meeting."""
    transcript = transcript_of(*said)
    reader, finder = BlockReader(model.lexicon, transcript), NameFinder(model.names, model.lexicon, transcript)
    numbers = {transcript.labels.index(label): name for label, name in (stated or {}).items()}
    sure = None if roles is None else np.eye(3)[[BROADCAST_ROLES.index(roles[who]) for who in transcript.labels]]
    judgement = Judgement(
        BROADCAST if roles else MEETING, roles and sure * 0.91 + 0.03, np.zeros(len(transcript.labels)), "test"
    )
    for stop in sorted({*stops, len(said)}):
        finder.read(reader.read_until(stop))
        evidence = SimpleNamespace(utterances=reader.utterances, knows_language=knows_language)
        found = finder.names(evidence, judgement, Given(numbers, roster, title, adverts))
    return {reader.speakers[number]: name for number, name in found.items()}


def names(model, said, **options):
    return {label: found.name for label, found in find(model, said, **options).items()}
