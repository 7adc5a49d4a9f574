"""All that the conversation page shows, as the API sends it and a report embeds it."""

from collections.abc import Sequence

from msgspec import Struct, structs

from rolecall.engine import Engine
from rolecall.engine.part_ids import part_id, part_number
from rolecall.engine.times import UtteranceTime
from rolecall.events import Genre, Utterance
from rolecall.results import Advert, Labels, Mention, Snapshot, Speaker, Topic
from rolecall.web.mixture_plot import MixtureComponent, mixture_plot
from rolecall.web.quotes import Mark, QuotedMention, marks_of, quote_mention


class ViewUtterance(Struct, frozen=True, omit_defaults=True):
    """An utterance, under the speaker whom its label stands for. The engine estimates the times that it lacks."""

    seq: int | None
    speaker: str | None
    start: float | None
    end: float | None
    text: str
    estimated_start: float | None = None
    estimated_end: float | None = None
    marks: list[Mark] | None = None


class View(Struct, frozen=True, kw_only=True):
    """A conversation as it stands. `revision` is that of its labels, and None while it is open."""

    conversation_id: str
    channel: str | None = None
    part: int = 1
    previous_part: str | None = None
    next_part: str | None = None
    title: str | None = None
    programme: str | None = None
    date: str | None = None
    source: str | None = None
    genre: Genre | None = None
    language: str | None = None
    leader: str | None = None
    revision: int | None = None
    warnings: list[str] = []
    speakers: list[Speaker] = []
    merges: dict[str, str] = {}
    people: dict[str, str] = {}
    """In an archive, the person whom each speaker is."""
    topics: list[Topic] = []
    adverts: list[Advert] = []
    mentions: list[QuotedMention] = []
    themes: list[MixtureComponent] = []
    theme_step: int = 1
    kept: int = 0
    """How many utterances of the view sent before come ahead of these."""
    utterances: list[ViewUtterance] = []

    def after(self, earlier: "View") -> "View":
        """This view without the opening utterances that a reader of `earlier` already has."""
        pairs = enumerate(zip(earlier.utterances, self.utterances, strict=False))
        shared = min(len(earlier.utterances), len(self.utterances))
        kept = next((position for position, (old, new) in pairs if old != new), shared)
        return structs.replace(self, kept=kept, utterances=self.utterances[kept:])


def build_view(engine: Engine, latest: Snapshot | Labels, mentions: Sequence[Mention] = ()) -> View:
    """The view of a result, with the speech of its conversation, which the engine must hold."""
    timeline, statements = engine.timeline(latest.conversation_id), engine.state(latest.conversation_id).statements
    components, step = mixture_plot(engine.model, timeline, latest)
    marks: dict[int | None, list[Mark]] = {}
    for mention in mentions:
        marks.setdefault(mention.seq, []).extend(marks_of(mention))
    labels = latest if isinstance(latest, Labels) else None
    part = part_number(latest.conversation_id)
    return View(
        conversation_id=latest.conversation_id,
        channel=latest.channel,
        part=part,
        previous_part=part_id(latest.channel, part - 1) if part > 1 else None,
        next_part=part_id(latest.channel, part + 1) if labels and labels.closed_by == "split" else None,
        title=latest.title,
        programme=latest.programme,
        date=latest.date,
        source=latest.source,
        genre=latest.genre,
        language=latest.language,
        leader=latest.leader,
        revision=labels.revision if labels else None,
        warnings=labels.warnings if labels else list(statements.warnings),
        speakers=latest.speakers,
        merges=statements.merges,
        topics=labels.topics if labels else timeline.topics,
        adverts=labels.adverts if labels else timeline.adverts,
        mentions=[quote_mention(mention) for mention in mentions],
        themes=components,
        theme_step=step,
        utterances=[
            _view_utterance(said, time, marks.get(said.seq))
            for said, time in zip(timeline.utterances, timeline.times, strict=True)
        ],
    )


def _view_utterance(said: Utterance, time: UtteranceTime, marks: list[Mark] | None) -> ViewUtterance:
    estimated_start = time.start if time.on_clock and time.start_estimated else None
    estimated_end = time.end if time.on_clock and time.end_estimated else None
    return ViewUtterance(said.seq, said.speaker, said.start, said.end, said.text, estimated_start, estimated_end, marks)
