"""What a channel's next part takes over from the one before."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from rolecall.engine.conversation import Conversation
from rolecall.engine.log import LogEntry, PartEnd, PartStart
from rolecall.engine.speech import as_utterance
from rolecall.engine.splitting import BYTES_SPOKEN_A_SECOND
from rolecall.events import Close, Open, SpeakerUpdate, Utterance, Verdict
from rolecall.limits import MAX_SPEAKERS
from rolecall_models.transcript import Line

DAY = 86_400
MOST_INHERITED_SPEAKERS = MAX_SPEAKERS // 2


def continuation(part: Conversation, from_seq: int, lines: Sequence[Line]) -> PartStart:
    """The same talk goes on, so all that was stated still holds, except a date that is a day old."""
    opening, *updates = part.statements.events(part.channel)
    assert isinstance(opening, Open)
    inherited_date = next((event.date for event in part.start.inherited if isinstance(event, Open)), None)
    seconds = part.clock.seconds if part.clock else part.speech.characters / BYTES_SPOKEN_A_SECOND
    seconds += part.start.seconds_since_date if opening.date == inherited_date else 0
    if len(updates) > MOST_INHERITED_SPEAKERS:
        heard = [each for each in updates if isinstance(each, SpeakerUpdate) and each.speaker in part.speech.labels]
        updates = [*heard[-MOST_INHERITED_SPEAKERS:]]
    opening = replace(opening, warnings=(), date=opening.date if seconds < DAY else None)
    return PartStart(
        (opening, *updates, *(as_utterance(part.channel, line) for line in lines)),
        from_seq,
        tuple(part.recognised.last_messages) if part.recognised else (),
        part.recognised.last_utterance if part.recognised else None,
        round(seconds),
        lost if (lost := part.reporter.lost_after_seq) is not None and lost >= from_seq else None,
        part.start.names_first,
    )


def fresh_start(part: Conversation, announced: Collection[Open | SpeakerUpdate] = ()) -> PartStart:
    """Another meeting or episode of the same series. Its speakers' labels may stand for other people."""
    stated = part.statements
    series = Open(
        part.channel, genre=stated.genre, language=stated.language, roster=stated.roster, programme=stated.programme
    )
    names_first = part.start.names_first and isinstance(next(iter(announced), None), SpeakerUpdate)
    # Nothing has been added since a loss, so what was lost may have been this meeting's start.
    lost_after_seq = -1 if part.reporter.lost_after_seq == part.speech.last_seq else None
    return PartStart((series, *announced), lost_after_seq=lost_after_seq, names_first=names_first)


def compact_log(part: Conversation) -> list[LogEntry]:
    """A log that gives the part as it stands, with nothing that was corrected or that moved to another part.

    What may yet turn out to be the next meeting's comes last, so that it can still be undone.
    """
    redelivery = part.redelivery
    run, announcement = (redelivery.overwrites, redelivery.announcement) if redelivery else (None, None)
    replaced = run.replaced if run else {}
    lines = {line.seq: line for line in part.speech.settled()} | replaced
    said = [as_utterance(part.channel, line) for seq in sorted(lines) if (line := lines[seq])]
    statements = announcement.statements_before if announcement else part.statements
    recognised = None if part.has_ended else part.recognised
    log: list[LogEntry] = [
        replace(
            part.start,
            inherited=(*statements.events(part.channel), *said),
            last_messages=tuple(recognised.last_messages) if recognised else (),
            last_recognised=recognised.last_utterance if recognised else None,
            lost_after_seq=part.reporter.lost_after_seq,
        )
    ]
    closed_by, verdict = (run.closed_by, run.verdict) if run else (part.closed_by, part.reporter.verdict)
    if closed_by:
        log.append(PartEnd() if part.has_ended else Close(part.channel, closed_by))
        log += [Verdict(part.channel, part.reporter.revision, verdict)] if verdict else []
    edits = [
        as_utterance(part.channel, line) if (line := part.speech.line(seq)) else Utterance(part.channel, "", seq)
        for seq in replaced
    ]
    announced = list(announcement.events if announcement else ())
    comes_first = announcement and (announcement.has_open or part.start.names_first)
    return [*log, *announced, *edits] if comes_first else [*log, *edits, *announced]
