"""Picking the labels that stand from a run of results."""

from collections.abc import Iterable

from rolecall.results import Labels, Result


def newest_labels(results: Iterable[Result]) -> list[Labels]:
    """The last labels of each conversation, in the order of their first.

    A first revision begins another conversation, even under a known id, as when two copies of a file are replayed.
    """
    newest: list[Labels] = []
    places: dict[str, int] = {}
    for result in results:
        if isinstance(result, Labels):
            if result.revision > 1 and result.conversation_id in places:
                newest[places[result.conversation_id]] = result
            else:
                places[result.conversation_id] = len(newest)
                newest.append(result)
    return newest
