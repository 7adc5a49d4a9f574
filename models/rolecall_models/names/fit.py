"""Fitting the two networks that judge mentions, from conversations whose speakers' names are known."""

import re
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.neural_network import MLPClassifier

from rolecall_models.kernels import Array
from rolecall_models.model import Model
from rolecall_models.names.mentions import NAMES_AFTER, TO_TURN_END
from rolecall_models.names.networks import NameModel
from rolecall_models.names.vote_state import VoteState
from rolecall_models.names.word_classes import CLASSES
from rolecall_models.names.word_lists import given_names
from rolecall_models.network import Network
from rolecall_models.parts import ModelError
from rolecall_models.speakers.variants import bare, excerpt, late_changes, whole_turns
from rolecall_models.text.lexicon import Lexicon
from rolecall_models.token_blocks import read_as_block
from rolecall_models.training.examples import Example
from rolecall_models.transcript import NOBODY, Line, Transcript
from rolecall_models.turn_boundaries import turn_openings

_LONGEST = 900  # utterances of one conversation, so that long hearings do not outweigh the shows
_NEAR = 100  # utterances within which somebody who speaks counts as present
_ROUNDS = 2  # a mention's context holds earlier judgements, so the first round's networks describe for the second
_PASSES = 10
_UNITS = 16
_LEAST_NAMED = 1_000  # mentions of the next speaker, below which the networks would be worse than the bundled ones


def fit_names(examples: Sequence[Example], base: Model, seed: int = 0) -> NameModel:
    """Fit the networks to the English examples whose `people` are names."""
    random = Random(seed)
    # Transcripts often give a regular speaker's surname alone, and the full name only in other episodes.
    fullest = {
        (example.group, name.split()[-1]): name
        for example in examples
        for name in example.people.values()
        if " " in name.strip()
    }
    talks = [
        (Transcript(lines), people)
        for example in examples
        if example.language == "en" and (people := _people(example, fullest))
        for lines in _variants(excerpt(example, 0, _LONGEST), people, random)
    ]
    if not talks:
        raise ModelError("no speaker of an English conversation has a name")
    untrained = Network.of_layers(np.zeros((CLASSES, 1)), np.zeros(1), np.zeros((1, 3)), np.zeros(3))
    model = NameModel(untrained, untrained)
    for _ in range(_ROUNDS):
        labelled = [_label_mentions(transcript, people, base.lexicon, model) for transcript, people in talks]
        contexts, truths = (np.concatenate(column) for column in zip(*labelled, strict=True))
        waited = contexts[:, NAMES_AFTER] > 0
        if truths[waited, -1].sum() < _LEAST_NAMED:
            raise ModelError("the speakers' names are said too seldom")
        model = NameModel(
            at_once=_fit(contexts[:, :TO_TURN_END], truths[:, :-1], seed),
            after_turn=_fit(contexts[waited], truths[waited, -1], seed),
        )
    return model


def _words(name: str) -> list[str]:
    return re.findall(r"\w\w+", name.lower())


def _stem(word: str) -> str:
    return given_names().get(word, word)


def _people(example: Example, fullest: dict[tuple[str, str], str]) -> dict[str, list[str]]:
    """The words of each name. Records tell namesakes apart as "Baker of Ohio", and a code with digits is no name."""
    people = {}
    for speaker, name in example.people.items():
        words = _words(re.sub(r"(?i) of .*", "", fullest.get((example.group, name), name)))
        if words and not re.search(r"\d", name):
            people[speaker] = words
    return people


def _variants(lines: list[Line], people: dict[str, list[str]], random: Random) -> Iterator[list[Line]]:
    yield lines
    captions = bare(whole_turns(lines, random) if random.random() < 0.3 else lines, random)
    yield [line._replace(text=" ".join(line.text.split())) for line in captions]  # no gap shows where a comma was
    informal = _without_surnames(lines, people)
    yield random.choice((bare, whole_turns, late_changes))(informal, random)


def _without_surnames(lines: list[Line], people: dict[str, list[str]]) -> list[Line]:
    """As colleagues would say it: the labelled conversations are all rather formal."""
    surnames = "|".join(f"(?<={words[-2]}) {words[-1]}" for words in people.values() if len(words) > 1)
    if not surnames:
        return lines
    pattern = re.compile(rf"({surnames})\b", re.IGNORECASE)
    return [line._replace(text=pattern.sub("", line.text)) for line in lines]


def _label_mentions(
    transcript: Transcript, people: dict[str, list[str]], lexicon: Lexicon, model: NameModel
) -> tuple[Array, Array]:
    """Each mention's context, and whether it names its OWN speaker, the LAST, somebody PRESENT and the NEXT."""
    block = read_as_block(lexicon, transcript)
    vote_state = VoteState(model, room=len(block.tokens) + 1)
    vote_state.read(block, transcript.text)
    mentions = vote_state.counts.mentions[vote_state.counts.mentions["end"] > 0]
    speakers = block.utterances["speaker"]
    opens = turn_openings(speakers)
    turn_of, turns, voices = np.cumsum(opens).tolist(), [NOBODY, *speakers[opens].tolist(), NOBODY], speakers.tolist()
    names = [set(map(_stem, people.get(label, ()))) for label in transcript.labels]
    surnames_only = {n for n, name in enumerate(names) if len(name) == 1 and name.isdisjoint(given_names())}
    truths, certain = [], []
    for start, end, position in mentions[["start", "end", "position"]].tolist():
        said = list(map(_stem, _words(transcript.text[start:end].decode())))
        bearers = {n for n, name in enumerate(names) if name and said and (said[-1] in name or name <= set(said))}
        around = turns[turn_of[position] - 1 : turn_of[position] + 2]
        last, own, following = (speaker in bearers for speaker in around)
        # Where the record gives only a surname, a given name may be right though it does not match.
        given = len(said) == 1 and said[0] in given_names()
        certain.append(not given or surnames_only.isdisjoint(around))
        present = bool(bearers) and not bearers.isdisjoint(voices[max(position - _NEAR // 5, 0) : position + _NEAR])
        truths.append((own, last, present, following))
    return mentions["context"][certain], np.array(truths, bool).reshape(-1, 4)[certain]


def _fit(contexts: Array, truths: Array, seed: int) -> Network:
    rows, slots = contexts.shape
    columns = (contexts + np.arange(slots) * CLASSES).ravel()
    inputs = csr_matrix(
        (np.ones(len(columns), np.float32), columns, np.arange(rows + 1) * slots), shape=(rows, slots * CLASSES)
    )
    classifier = MLPClassifier(
        (_UNITS,), alpha=0.05, batch_size=512, learning_rate_init=0.003, random_state=np.random.RandomState(seed)
    )
    passes = []
    for _ in range(_PASSES):
        classifier.partial_fit(inputs, truths, classes=range(truths.shape[1] if truths.ndim > 1 else 2))
        passes.append(as_network(classifier))
    # The mean of the later passes varies less with the seed than the last one alone.
    later = passes[_PASSES // 2 :]
    hidden, output = np.mean([one.hidden for one in later], axis=0), np.mean([one.output for one in later], axis=0)
    return later[0]._replace(hidden=hidden, output=output)


def as_network(classifier: MLPClassifier) -> Network:
    (hidden, output), (hidden_biases, output_biases) = classifier.coefs_, classifier.intercepts_
    return Network.of_layers(hidden, hidden_biases, output, output_biases)
