from pathlib import Path
from random import Random

import numba
import numpy as np
from scipy.sparse import csr_matrix
from sklearn.neural_network import MLPClassifier

from rolecall_models.names import word_classes
from rolecall_models.names.fit import as_network, fit_names
from rolecall_models.names.mentions import SLOTS
from rolecall_models.names.networks import Activations, activate, probability
from rolecall_models.names.vote_state import VoteState
from rolecall_models.text.lists import read_lists
from rolecall_models.token_blocks import read_as_block
from rolecall_models.training.examples import Example
from tests.support import transcript_of


def test_the_lists_are_in_the_order_of_their_classes():
    lists = read_lists(Path(word_classes.__file__).with_suffix(".txt"))
    assert [getattr(word_classes, name) for name in lists] == list(range(word_classes.OTHER))


def test_the_bundled_networks_fit_the_contexts(model):
    assert len(model.names.after_turn.columns) == SLOTS * word_classes.CLASSES


@numba.njit
def judge(network, context, output):
    activations = Activations(np.empty(SLOTS, np.uint32), np.empty(len(network.hidden), np.float32))
    activate(network, context, activations)
    return probability(network, output, activations)


def test_the_kernel_agrees_with_scikit_learn():
    contexts = np.random.default_rng(0).integers(word_classes.CLASSES, size=(200, SLOTS), dtype=np.uint8)
    inputs = csr_matrix(np.eye(word_classes.CLASSES)[contexts].reshape(len(contexts), -1))
    classifier = MLPClassifier((16,), learning_rate_init=0.1, random_state=0)
    for _ in range(5):
        classifier.partial_fit(inputs, contexts[:, :3] > 15, classes=range(3))
    ours = [[judge(as_network(classifier), context, output) for output in range(3)] for context in contexts]
    np.testing.assert_allclose(ours, classifier.predict_proba(inputs), atol=1e-4)


def roll_call(seed, turns=400):
    """A chair who calls on each speaker, in words that are on no list, and who also gossips."""
    people = {"a": "Ann Vosberg", "b": "Bob Quillan", "c": "Carl Ostrev", "d": "Dana Pellick"}
    random, said = Random(seed), []
    for speaker in random.choices(list(people), k=turns):
        said += [("chair", f"I met {random.choice(['Eva Brandvold', 'Tom Achter'])} at the fair.")]
        said += [("chair", f"The ball passes, {people[speaker]}."), (speaker, "Nothing new.")]
    return Example(str(seed), transcript_of(*said), "test", str(seed), "en", people=people)


def test_fitted_networks_learn_who_is_called_on(model):
    networks = fit_names([roll_call(seed) for seed in range(6)], model)
    unseen = roll_call(99, turns=30)
    vote_state, text = VoteState(networks), unseen.transcript.text
    vote_state.read(read_as_block(model.lexicon, unseen.transcript), text)
    claimed = {
        unseen.transcript.labels[claim.speaker]: text[claim.start : claim.end].decode()
        for claim in vote_state.claims(1.0)
    }
    assert claimed == unseen.people
