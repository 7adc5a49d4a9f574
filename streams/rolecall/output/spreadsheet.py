"""Speakers, topics and utterances as CSV. A new column goes last, since programs may count them."""

from collections.abc import Iterable, Sequence
from typing import Any

from rolecall.events import Utterance
from rolecall.output.cells import csv_lines
from rolecall.results import Labels, Result, Speaker
from rolecall.sinks import Prepare, Prepared
from rolecall.transcripts import in_context, merged_transcript, topic_title

_NESTED = ("name_evidence", "follows", "signature_phrases")
_SPEAKER_FIELDS = [name for name in Speaker.__struct_fields__ if name not in _NESTED]
_WHICH_SHOW = ("source", "programme", "date")
_IDS = ("conversation_id", "speaker", "source")

Row = Sequence[object]


class _Rows:
    header: Sequence[str]
    prepare: Prepare | None = None

    def __init__(self) -> None:
        self._waiting: list[Row] = [(*self.header, *_WHICH_SHOW)]
        self._id_columns = {at for at, name in enumerate(self._waiting[0]) if name in _IDS}

    def format(self, results: Sequence[Result], closed: Prepared) -> bytes:
        rows, self._waiting = self._waiting, []
        for labels, utterances in closed:
            show = [getattr(labels, name) for name in _WHICH_SHOW]
            rows += [(labels.conversation_id, labels.revision, *row, *show) for row in self._rows(labels, utterances)]
        return csv_lines(rows, self._id_columns)

    def finish(self) -> bytes:
        return self.format([], [])

    def _rows(self, labels: Labels, utterances: Any) -> Iterable[Row]:
        raise NotImplementedError


class SpeakerRows(_Rows):
    header = ("conversation_id", "revision", "status", "genre", "language", "is_leader", *_SPEAKER_FIELDS)

    def _rows(self, labels: Labels, utterances: None) -> Iterable[Row]:
        for speaker in labels.speakers:
            shared = (labels.status, labels.genre, labels.language, speaker.speaker == labels.leader)
            yield *shared, *(getattr(speaker, name) for name in _SPEAKER_FIELDS)


class TopicRows(_Rows):
    header = ("conversation_id", "revision", "seq", "start", "end", "times_estimated", "speaker", "keywords", "title")

    def _rows(self, labels: Labels, utterances: None) -> Iterable[Row]:
        for number, topic in enumerate(labels.topics, 1):
            place = (topic.seq, topic.start, topic.end, topic.times_estimated)
            yield *place, topic.speaker, ", ".join(topic.keywords), topic_title(topic, number)


class UtteranceRows(_Rows):
    header = (
        *("conversation_id", "revision", "seq", "start", "end", "speaker", "name", "role"),
        *("topic", "topic_seq", "advert", "text"),
    )
    prepare = staticmethod(merged_transcript)

    def _rows(self, labels: Labels, utterances: list[Utterance]) -> Iterable[Row]:
        who: dict[str | None, Row] = {speaker.speaker: (speaker.name, speaker.role) for speaker in labels.speakers}
        topics = {topic.seq: (topic_title(topic, number), topic.seq) for number, topic in enumerate(labels.topics, 1)}
        for said, topic, advert in in_context(labels, utterances):
            about = topics[topic.seq] if topic else (None, None)
            yield (
                said.seq,
                said.start,
                said.end,
                said.speaker,
                *who.get(said.speaker, (None, None)),
                *about,
                advert,
                said.text,
            )
