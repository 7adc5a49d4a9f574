"""Scoring a model on labelled conversations, through the engine, beside the trivial baselines."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rolecall.engine import Engine
from rolecall.events import Close, Utterance
from rolecall.results import Labels, Snapshot, TopicShift
from rolecall_models.model import Model
from rolecall_models.speakers.labeller import BROADCAST_ROLES, MEETING
from rolecall_models.speakers.rule import rule_role
from rolecall_models.titles.overlap import title_overlap
from rolecall_models.training.examples import Example
from rolecall_models.training.measures import TOLERANCE, Estimate, estimate_ratio, score_segmentation
from rolecall_models.transcript import Line
from rolecall_models.turn_boundaries import turns_of

EARLY = 100  # utterances read when provisional roles are judged

_HONORIFICS = re.compile(
    r"mr|mrs|ms|dr|jr|sen|senator|rep|congress(wo)?man|gov|governor|president|professor|general|judge|mayor"
    r"|ambassador|secretary"
)

Fraction = tuple[float, float]


class Tally(NamedTuple):
    """One conversation's share of a measure, for the model and for a baseline."""

    measure: str
    model: Fraction
    baseline_name: str = ""
    baseline: Fraction = (0, 0)


class Score(NamedTuple):
    corpus: str
    measure: str
    conversations: int
    model: Estimate
    baseline_name: str
    baseline: float | None


class _Analysed(NamedTuple):
    labels: Labels
    early: Snapshot | None
    shifts: list[int]


def is_scored(example: Example) -> bool:
    return example.is_labelled or bool(example.topic_titles) or example.advert_spans is not None


def tally_all(model: Model, examples: Iterable[Example]) -> list[tuple[str, Tally]]:
    """The model is given the utterances alone: it is told no genre, language or name."""
    return [(example.corpus, tally) for example in examples for tally in _tallies(model, example)]


def summarise(tallies: Iterable[tuple[str, Tally]]) -> list[Score]:
    grouped = defaultdict(list)
    for corpus, tally in tallies:
        grouped[corpus, tally.measure, tally.baseline_name].append(tally)
    return [
        Score(
            corpus,
            measure,
            len(each),
            estimate_ratio([tally.model for tally in each]),
            baseline,
            estimate_ratio([tally.baseline for tally in each]).value if baseline else None,
        )
        for (corpus, measure, baseline), each in sorted(grouped.items())
        if any(tally.model[1] for tally in each)
    ]


def _tallies(model: Model, example: Example) -> Iterator[Tally]:
    if not is_scored(example):
        return
    lines = list(example.transcript)
    analysed = _analyse(model, lines)
    yield Tally("genre", (analysed.labels.genre == example.genre, 1))
    if example.roles:
        yield _roles("roles", example.roles, lines, analysed.labels)
        if analysed.early:
            yield _roles(f"roles after {EARLY} utterances", example.roles, lines[:EARLY], analysed.early)
        if example.people and example.language == "en":
            yield from _names(example, analysed.labels)
    if example.genre == MEETING and example.leaders:
        yield _leader("leader", example.leaders, lines, analysed.labels)
        middle = _middle_half(lines)
        if any(line.speaker in example.leaders for line in middle):
            yield _leader("leader in the middle half", example.leaders, middle, _analyse(model, middle).labels)
    if example.topic_starts:
        yield from _topics("shifts", len(lines), example.topic_starts, analysed.shifts)
        closed = [topic.seq for topic in analysed.labels.topics[1:]]
        yield from _topics("topics at close", len(lines), example.topic_starts, closed)
    if example.topic_titles:
        yield _titles(example.topic_titles, analysed.labels)
    if example.advert_spans is not None:
        yield from _adverts(example.advert_spans, lines, analysed.labels)


def _analyse(model: Model, lines: Sequence[Line]) -> _Analysed:
    engine, early = Engine(model), None
    for position, line in enumerate(lines):
        if position == EARLY:
            early = engine.snapshot("scored")
        engine.accept(Utterance("scored", line.text, position, line.speaker, line.start, line.end, opens=line.opens))
    engine.accept(Close("scored"))
    *shifts, labels = engine.results()
    assert isinstance(labels, Labels), labels
    return _Analysed(labels, early, [shift.seq for shift in shifts if isinstance(shift, TopicShift)])


def _most_turns(lines: Sequence[Line]) -> str | None:
    turns = Counter(turn[0].speaker for turn in turns_of(lines) if turn[0].speaker)
    return max(turns, key=turns.__getitem__, default=None)


def _roles(measure: str, truth: dict[str, str], lines: Sequence[Line], result: Labels | Snapshot) -> Tally:
    known, host = [speaker for speaker in result.speakers if speaker.speaker in truth], _most_turns(lines)
    by_rule = [BROADCAST_ROLES[rule_role(s.speaker == host, s.utterances)] == truth[s.speaker] for s in known]
    right = sum(speaker.role == truth[speaker.speaker] for speaker in known)
    return Tally(measure, (right, len(known)), "turn rule", (sum(by_rule), len(known)))


def _leader(measure: str, leaders: list[str], lines: Sequence[Line], labels: Labels) -> Tally:
    return Tally(measure, (labels.leader in leaders, 1), "most turns", (_most_turns(lines) in leaders, 1))


def _middle_half(lines: Sequence[Line]) -> list[Line]:
    """As heard by someone who joins late and leaves early, and whose clock starts then."""
    part = lines[len(lines) // 4 : 3 * len(lines) // 4]
    zero = min((time for line in part for time in (line.start, line.end) if time is not None), default=0.0)

    def shifted(time: float | None) -> float | None:
        return None if time is None else round(time - zero, 3)

    return [line._replace(start=shifted(line.start), end=shifted(line.end)) for line in part]


def _topics(kind: str, length: int, truth: list[int], found: list[int]) -> Iterator[Tally]:
    model, silence = score_segmentation(length, truth, found), score_segmentation(length, truth, ())
    for name, ours, silent in zip(("Pk", "WindowDiff", "F1"), model, silence, strict=True):
        yield Tally(f"{kind}, {name}", (ours, 1), "no shifts", (silent, 1))
    yield Tally(f"{kind}, found per true", (len(found), len(truth)))


def _titles(truth: dict[int, str], labels: Labels) -> Tally:
    """Over the topics that start where a titled one does."""
    pairs = [
        (topic, truth[at]) for topic in labels.topics for at in truth if truth[at] and abs(topic.seq - at) <= TOLERANCE
    ]
    ours = sum(title_overlap(topic.title or "", title) for topic, title in pairs)
    by_keywords = sum(title_overlap(" ".join(topic.keywords), title) for topic, title in pairs)
    return Tally("titles, overlap", (ours, len(pairs)), "keywords", (by_keywords, len(pairs)))


def _adverts(truth: list[tuple[int, int]], lines: Sequence[Line], labels: Labels) -> Iterator[Tally]:
    """Counted in words."""
    true = {position for span in truth for position in range(*span)}
    found = {position for advert in labels.adverts for position in range(advert.seq, advert.last_seq + 1)}
    both, all_found, all_true = (
        sum(len(lines[at].text.split()) for at in each) for each in (true & found, found, true)
    )
    yield Tally("adverts, precision", (both, all_found))
    yield Tally("adverts, recall", (both, all_true))


def _names(example: Example, labels: Labels) -> Iterator[Tally]:
    """A name is right if its words are among the true name's, or the reverse. Recall is over hosts and guests."""
    roles, given, wanted = example.roles or {}, [], []
    for speaker in labels.speakers:
        if speaker.speaker in example.people and speaker.speaker in roles:
            ours, theirs = _name_words(speaker.name or ""), _name_words(example.people[speaker.speaker])
            right = bool(ours and theirs) and (ours <= theirs or theirs <= ours)
            given += [right] if speaker.name else []
            wanted += [right] if roles[speaker.speaker] != "soundbite" else []
    yield Tally("names, precision", (sum(given), len(given)))
    yield Tally("names, recall", (sum(wanted), len(wanted)))


def _name_words(name: str) -> set[str]:
    return {word for word in re.findall(r"\w{2,}", name.casefold()) if not _HONORIFICS.fullmatch(word)}
