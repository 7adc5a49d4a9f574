"""The numbering of a conversation's labels."""

from collections.abc import Mapping

from rolecall.engine.verdicts import revised
from rolecall.events import RoleVerdict
from rolecall.results import Labels

MOST_COMPARED = 50


def next_revision(
    labels: Labels, verdict: Mapping[str, RoleVerdict], last: int, published: Mapping[int, str]
) -> tuple[Labels, bool]:
    """The labels at the revision that follows `last`, and whether they are to be sent.

    `published` has the result ids of revisions that were sent before the conversation's state was lost. Labels that
    come out as one of those did take its number, and any others a number above them all, so none goes backwards.
    """
    ahead = sorted(revision for revision in published if revision > last)
    for revision in ahead[:MOST_COMPARED] + ahead[MOST_COMPARED:][-1:]:
        if (same := revised(labels, verdict, revision)).id == published[revision]:
            return same, revision == ahead[-1]
    return revised(labels, verdict, max([last, *ahead]) + 1), True
