"""Dealing conversations into folds, so that what is fitted to some can be tried on others that it has not met."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rolecall_models.kernels import Array
from rolecall_models.training.examples import Example

FOLDS = 4
_NEVER_LEFT_OUT = -1


def by_group(examples: Sequence[Example]) -> Array:
    """Each example's fold. A corpus with too few groups is dealt out by conversation."""
    groups = defaultdict(set)
    for example in examples:
        groups[example.corpus].add(example.group)
    numbers: dict[str, int] = {}
    keys = (example.group if len(groups[example.corpus]) >= FOLDS else example.name for example in examples)
    return np.array([numbers.setdefault(key, len(numbers)) % FOLDS for key in keys])


def by_corpus(examples: Sequence[Example], folds: int = FOLDS) -> Array:
    """Each example's fold. Corpora that share a group go together, and the only one of its language and genre stays."""
    first_with: dict[str, str] = {}
    family = {example.corpus: first_with.setdefault(example.group, example.corpus) for example in examples}
    alike: defaultdict[tuple[str, str | None], dict[str, int]] = defaultdict(dict)
    kinds = [alike[example.language, example.genre] for example in examples]
    numbers = [kind.setdefault(family[each.corpus], len(kind)) for each, kind in zip(examples, kinds, strict=True)]
    return np.where([len(kind) > 1 for kind in kinds], np.array(numbers) % folds, _NEVER_LEFT_OUT)


def by_corpus_or_group(examples: Sequence[Example]) -> Array:
    """Each example's fold by corpus or, if its corpus cannot be left out, by group."""
    folds = by_corpus(examples)
    return np.where(folds == _NEVER_LEFT_OUT, by_group(examples), folds)
