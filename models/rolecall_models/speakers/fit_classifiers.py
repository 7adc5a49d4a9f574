"""Fitting the networks for the genre, the roles and the leader, or adjusting them to more labels."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from rolecall_models.fit_network import Cases, Shape, added, averaged, fit_network, joined
from rolecall_models.network import Network
from rolecall_models.speakers.cases import clip_cases, genre_cases, leader_cases, role_cases
from rolecall_models.speakers.feature_names import CONVERSATION_FEATURES
from rolecall_models.speakers.inputs import GENRE_STOCK_COLUMNS, LEXICAL, SPEAKER_STOCK_COLUMNS, STRUCTURAL
from rolecall_models.speakers.labeller import BROADCAST, BROADCAST_ROLES, GUEST, HOST, MEETING, SOUNDBITE
from rolecall_models.speakers.rehearsal import rehearsed
from rolecall_models.speakers.samples import Sample
from rolecall_models.speakers.trained import Classifiers, SpeakerModel

SHAPES = {
    "genre": Shape(units=8, passes=4, dropout=0.1, decay=0.7),
    "roles": Shape(units=20, passes=6, dropout=0.25, decay=0.7),
    "leader": Shape(units=16, passes=5, dropout=0.25, decay=0.7),
}
# How far the mean score of words for a meeting is off on a kind of talk that was not met.
_SCORE_DRIFT = 0.25
_GENRE_SHAPES = Shape(units=8, passes=12, dropout=0.1, decay=0.2), Shape(units=6, passes=12, dropout=0.1, decay=0.2)
_BRIEF_CHUNKS = 100  # an excerpt this short counts half for the genre, since so little talk seldom shows it
_WORD_SCORE_WEIGHT = 1.5
_HIGHEST_WORD_SCORE = 3.0
_LEADER_SHAPES = SHAPES["leader"], Shape(units=16, passes=10, dropout=0.1, decay=0.3)
_LEADER_SHARPNESS = 1.3
_CO_HOST_SHAPE = Shape(units=20, passes=6, dropout=0.4, decay=2.0)
_CO_HOST_SHARE = 0.75
_GOOD_ENOUGH = 0.9

Unlearnt = Mapping[str, Collection[str]]
"""For each genre, the languages in which its speakers are not judged by learnt words."""


def fit_classifiers(samples: Sequence[Sample], unlearnt: Unlearnt, seed: int) -> tuple[Classifiers, Classifiers]:
    """The lexical classifiers, and the structural ones. A network that has no labels learns from the rule."""
    random, samples = np.random.default_rng(seed), _filled_in_by_rule(samples)
    shows, meetings = (_in_learnt_languages(samples, unlearnt[genre]) or samples for genre in (BROADCAST, MEETING))

    def fit(task: str, cases: Cases, columns: list[int]) -> Network:
        return fit_network(cases, columns, SHAPES[task], random)

    for_clips = fit("roles", clip_cases(shows), LEXICAL.roles[0])
    for_co_hosts = fit_network(role_cases(shows), LEXICAL.roles[1], _CO_HOST_SHAPE, random)
    lexical = Classifiers(_fit_genre(samples, random), _blended(for_clips, for_co_hosts), _fit_leader(meetings, random))
    structural = (
        averaged([fit(task, _structural_cases(samples, task, random), columns) for columns in pair])
        for task, pair in STRUCTURAL._asdict().items()
    )
    genre, roles, leader = structural
    return lexical, Classifiers(genre, roles, _sharpened(leader))


def adjust_classifiers(
    samples: Sequence[Sample], unlearnt: Unlearnt, base: SpeakerModel, seed: int
) -> tuple[Classifiers, Classifiers]:
    """The base's classifiers, with corrections that learn the labels and leave its answers on other talk alone."""
    random = np.random.default_rng(seed)

    def adjust(task: str, cases: Cases, network: Network, pair: list[list[int]]) -> Network:
        if not len(cases.rows) or (task == "genre" and _tells_genre(network, cases)):
            return network
        taught = joined([cases, *rehearsed(base.rehearsal, task, network)])
        return fit_network(taught, sorted({*pair[0], *pair[1]}), SHAPES[task], random, network)

    shows, meetings = (_in_learnt_languages(samples, unlearnt[genre]) for genre in (BROADCAST, MEETING))
    lexical = _with_drift(genre_cases(samples), random), role_cases(shows), leader_cases(meetings)
    structural = [_structural_cases(samples, task, random) for task in Classifiers._fields]
    return (
        Classifiers(*map(adjust, Classifiers._fields, lexical, base.lexical, LEXICAL)),
        Classifiers(*map(adjust, Classifiers._fields, structural, base.structural, STRUCTURAL)),
    )


def _fit_genre(samples: Sequence[Sample], random: np.random.Generator) -> Network:
    cases = _with_drift(genre_cases(samples), random)
    chunks = np.expm1(cases.rows[:, CONVERSATION_FEATURES.index("chunks")])
    cases = cases._replace(weights=cases.weights * (chunks + 1) / (chunks + _BRIEF_CHUNKS))
    by_structure = fit_network(_undecided_without_speakers(cases), LEXICAL.genre[0], _GENRE_SHAPES[0], random)
    by_words = fit_network(cases, LEXICAL.genre[1], _GENRE_SHAPES[1], random)
    return added(averaged([by_structure, by_words]), _word_score_with_speakers())


def _word_score_with_speakers() -> Network:
    """The learnt score of the words, as log odds. It is 0 with no speakers, where turn-taking cannot correct it.

    The networks learn to doubt that score, since half of their samples have it from classifiers that never met the
    corpus. Without this, a few stock phrases outvote it even on familiar talk, where it is seldom wrong.
    """
    columns = np.array([CONVERSATION_FEATURES.index(name) for name in ("meeting_mean", "labelled")], np.uint32)
    hidden, biases = np.array([[1, -1], [_HIGHEST_WORD_SCORE] * 2]), np.full(2, -_HIGHEST_WORD_SCORE)
    output = _WORD_SCORE_WEIGHT * np.array([[1], [-1]])
    return Network.of_layers(hidden, biases, output, np.zeros(1))._replace(columns=columns)


def _fit_leader(meetings: Sequence[Sample], random: np.random.Generator) -> Network:
    cases, designs = leader_cases(meetings), zip(LEXICAL.leader, _LEADER_SHAPES, strict=True)
    return _sharpened(averaged([fit_network(cases, columns, shape, random) for columns, shape in designs]))


def _sharpened(leader: Network) -> Network:
    """The variants hide their leaders better than real meetings do, which leaves a network too unsure of those."""
    return leader._replace(output=leader.output * _LEADER_SHARPNESS)


def _tells_genre(network: Network, cases: Cases) -> bool:
    """Whether it is right already, on all but brief excerpts. Labels of one genre could then only bias it."""
    lengths = cases.rows[:, CONVERSATION_FEATURES.index("chunks")]
    long = lengths >= np.median(lengths)
    return bool(np.mean((network.logits(cases.rows[long]) > 0) == cases.targets[long]) >= _GOOD_ENOUGH)


def _in_learnt_languages(samples: Sequence[Sample], unlearnt: Collection[str]) -> list[Sample]:
    return [sample for sample in samples if sample.example.language not in unlearnt]


def _filled_in_by_rule(samples: Sequence[Sample]) -> Sequence[Sample]:
    if not len(role_cases(samples).rows):
        return [sample._replace(roles=sample.by_rule) for sample in samples]
    if all(sample.leads is None for sample in samples):
        return [each._replace(leads=each.by_rule == HOST if len(each.by_rule) else None) for each in samples]
    return samples


def _with_drift(genres: Cases, random: np.random.Generator) -> Cases:
    genres.rows[:, CONVERSATION_FEATURES.index("meeting_mean")] += random.normal(0, _SCORE_DRIFT, len(genres.rows))
    return genres


def _undecided_without_speakers(cases: Cases) -> Cases:
    """For the network that reads turn-taking, so that the words alone decide where there are no turns."""
    labelled = cases.rows[:, [CONVERSATION_FEATURES.index("labelled")]] > 0.5
    return cases._replace(targets=np.where(labelled, cases.targets, 0.5))


def _blended(for_clips: Network, for_co_hosts: Network) -> Network:
    """One network that takes the odds of a soundbite against a guest from the first, and of a host from both."""
    shares = np.zeros((2, len(BROADCAST_ROLES), 1), np.float32)
    shares[:, HOST, 0], shares[0, SOUNDBITE] = (1 - _CO_HOST_SHARE, _CO_HOST_SHARE), 1
    parts = [
        network._replace(output=network.output[GUEST] + 2 * share * (network.output - network.output[GUEST]))
        for network, share in zip((for_clips, for_co_hosts), shares, strict=True)
    ]
    return averaged(parts)


def _structural_cases(samples: Sequence[Sample], task: str, random: np.random.Generator) -> Cases:
    """With fewer stock phrases, since their lists are short in other languages than English, and empty in most."""
    cases = {"genre": genre_cases, "roles": role_cases, "leader": leader_cases}[task](samples)
    kept = random.choice(np.array([0, 0.4, 0.7, 1], np.float32), len(cases.sizes))
    cases.rows[:, GENRE_STOCK_COLUMNS if task == "genre" else SPEAKER_STOCK_COLUMNS] *= kept.repeat(cases.sizes)[
        :, None
    ]
    return cases
