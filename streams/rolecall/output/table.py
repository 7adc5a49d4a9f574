"""Results as a person wants them at a glance."""

from collections.abc import Sequence

from rolecall.output.text import clock, columns, printable
from rolecall.results import Advert, Labels, Mention, Result, Snapshot, Speaker, Topic, TopicShift
from rolecall.sinks import Prepared
from rolecall.transcripts import known_as

_ROLE_ORDER = ("host", "leader", "guest", "participant", "soundbite")


class Table:
    """Shows labels, and any snapshots and mentions. With `live`, it also shows each shift as it is found."""

    prepare = None

    def __init__(self, live: bool = False) -> None:
        self._live = live
        self._gap = ""

    def format(self, results: Sequence[Result], closed: Prepared) -> bytes:
        text = ""
        for result in results:
            if isinstance(result, Labels):
                text += self._gap + "\n".join(_labels(result)) + "\n"
            elif isinstance(result, Snapshot):
                text += printable(_snapshot(result)) + "\n"
            elif isinstance(result, TopicShift) and self._live:
                text += printable(f"{result.conversation_id}  {_when(result)}  new topic: {_about(result)}") + "\n"
            elif isinstance(result, Mention):
                text += printable(_mention(result)) + "\n"
            self._gap = "\n" if text else self._gap
        return text.encode()

    def finish(self) -> bytes:
        return b""


def _labels(labels: Labels) -> list[str]:
    heading = labels.title or known_as(labels)
    facts = [fact for fact in (labels.programme, labels.date) if fact and fact not in heading]
    facts += [labels.genre, labels.language, f"{labels.utterances:,} utterance{'s' * (labels.utterances != 1)}"]
    if labels.revision > 1:
        facts.append(f"{labels.status}, revision {labels.revision}")
    lines = [printable(f"{heading} ({', '.join(facts)})")]
    if labels.speakers:
        lines.append(printable(f"{'Host' if labels.genre == 'broadcast' else 'Leader'}: {_leader(labels)}"))
        ordered = sorted(labels.speakers, key=lambda speaker: (_ROLE_ORDER.index(speaker.role), -speaker.talk_time))
        rows = [("Speaker", "Name", "Role", "Confidence", "Talk", "Turns"), *map(_speaker_row, ordered)]
        lines += ["", *columns(rows, "<<<>>>")]
    if labels.topics:
        names = {speaker.speaker: speaker.name or speaker.speaker for speaker in labels.speakers}
        topics = [
            (
                _when(topic),
                names.get(topic.speaker or "", ""),
                _about(topic),
                ", ".join(topic.keywords) * bool(topic.title),
            )
            for topic in labels.topics
        ]
        lines += ["", *columns([("From", "Opened by", "Topic", "Keywords"), *topics], "><<<")]
    if labels.adverts:
        ends = (f"#{advert.last_seq}" if advert.end is None else clock(advert.end) for advert in labels.adverts)
        spans = (f"{_when(advert)}-{end}" for advert, end in zip(labels.adverts, ends, strict=True))
        lines += ["", f"  Adverts: {', '.join(spans)}"]
    return lines


def _speaker_row(speaker: Speaker) -> tuple[str, ...]:
    name = speaker.name if speaker.name and speaker.name != speaker.speaker else ""
    confidence = "stated" if speaker.role_stated else f"{min(speaker.confidence, 0.99):.0%}"
    return speaker.speaker, name, speaker.role, confidence, f"{speaker.talk_share:.0%}", str(speaker.turns)


def _snapshot(snapshot: Snapshot) -> str:
    title = "host" if snapshot.genre == "broadcast" else "leader"
    heard = f"{len(snapshot.speakers)} speaker{'s' * (len(snapshot.speakers) != 1)}"
    return f"{snapshot.conversation_id}  #{snapshot.seq}  {heard}, {title} so far: {_leader(snapshot)}"


def _leader(result: Labels | Snapshot) -> str:
    for speaker in result.speakers:
        if speaker.speaker == result.leader:
            return (
                f"{speaker.name} ({speaker.speaker})"
                if speaker.name not in (None, speaker.speaker)
                else speaker.speaker
            )
    return "none found"


def _mention(mention: Mention) -> str:
    who = mention.name or mention.speaker
    return f"{mention.conversation_id}  {_when(mention)}  [{mention.term}]  {f'{who}: ' if who else ''}{mention.text}"


def _about(topic: Topic | TopicShift) -> str:
    return topic.title or ", ".join(topic.keywords)


def _when(topic: Topic | TopicShift | Mention | Advert) -> str:
    return f"#{topic.seq}" if topic.start is None else clock(topic.start)
