"""Words, topics and phrases are fitted to each language apart."""

from collections.abc import Iterable

from rolecall_models.training.examples import Example


def by_language(examples: Iterable[Example]) -> dict[str, list[Example]]:
    """The examples of each language, in their order. The language with the most comes first."""
    grouped: dict[str, list[Example]] = {}
    for example in examples:
        grouped.setdefault(example.language, []).append(example)
    return dict(sorted(grouped.items(), key=lambda item: -len(item[1])))
