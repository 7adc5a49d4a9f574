"""Speech for channels of several parts, and what comes of it."""

import itertools

from msgspec.structs import replace

from rolecall import Engine, Labels, Rejected
from tests.support import MEETING, SHOW, only, utterances_of


def day(source, count, first=0, timed=False):
    """Some of an example, numbered from 0."""
    spoken = itertools.islice(itertools.cycle(utterances_of(source)), first, first + count)
    times = {} if timed else {"start": None, "end": None}
    return [replace(said, seq=seq, **times) for seq, said in enumerate(spoken)]


def on_air(count):
    """The examples in turn, on one clock."""
    clock = 0.0
    for seq, said in zip(range(count), itertools.cycle([*utterances_of(SHOW), *utterances_of(MEETING)])):
        length = said.end - said.start
        yield replace(said, seq=seq, start=round(clock, 2), end=round(clock + length, 2))
        clock += length + 0.3


def parts_of(events, **settings):
    """Each part's utterances, and all the results."""
    engine = Engine(keep_parts=True, **settings)
    results = [result for event in events for result in engine.feed(event)] + engine.close_all()
    assert not only(Rejected, results)
    return [[replace(said, conversation_id="talk") for said in engine.transcript(name)] for name in engine], results


def summary(results):
    return [(each.conversation_id, each.revision, each.closed_by, each.utterances) for each in only(Labels, results)]
