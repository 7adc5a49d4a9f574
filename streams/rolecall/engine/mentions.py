"""Watched terms, as one conversation says them."""

from rolecall.engine.speakers import identify_speakers
from rolecall.engine.statements import Statements
from rolecall.results import Mention, identified
from rolecall_models.tracker import Tracker
from rolecall_models.transcript import Line
from rolecall_models.watch_list import WatchList


class TermSpotter:
    """Follows a conversation's utterances, so that it also finds a phrase that one speaker says across two."""

    __slots__ = ("_speaker", "_unfinished", "_watch_list")

    def __init__(self, watch_list: WatchList) -> None:
        self._watch_list = watch_list
        self._speaker: str | None = None
        self._unfinished = b""

    def in_next(self, speaker: str | None, text: str) -> list[str]:
        terms, self._unfinished = self._watch_list.scan(text, self._unfinished if speaker == self._speaker else b"")
        self._speaker = speaker
        return terms

    def in_correction(self, old_text: str, text: str) -> list[str]:
        """The terms that a corrected or late utterance adds."""
        already = self._watch_list.scan(old_text)[0]
        return [term for term in self._watch_list.scan(text)[0] if term not in already]


def describe_mentions(
    conversation_id: str, tracker: Tracker, statements: Statements, found: list[tuple[Line, list[str]]]
) -> list[Mention]:
    """A mention for each term of each line, with its speaker as known from all that the tracker has read."""
    who, speakers = identify_speakers(tracker, statements), tracker.reader.speakers
    mentions = []
    for line, terms in found:
        speaker = line.speaker and statements.merges.get(line.speaker, line.speaker)
        number = speakers.index(speaker) if speaker in speakers else None
        mentions += [
            Mention(
                conversation_id=conversation_id,
                term=term,
                seq=line.seq,
                speaker=speaker,
                name=who.names[number][0] if number in who.names else None,
                role=None if number is None else who.roles[number][0],
                start=line.start,
                text=line.text,
            )
            for term in terms
        ]
    return list(map(identified, mentions))
