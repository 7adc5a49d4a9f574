from random import Random

import numba
import numpy as np
from scipy.sparse import csr_matrix
from sklearn.neural_network import MLPClassifier

from rolecall_models.names import context_words
from rolecall_models.names.fit import as_network, fit_networks
from rolecall_models.names.mentions import SLOTS
from rolecall_models.names.network import HIDDEN, WEIGHTS, activate, bundled_networks, probability
from rolecall_models.names.vote_state import VoteState
from rolecall_models.token_blocks import read_as_block
from rolecall_models.training.examples import Example
from tests.support import transcript_of


def test_the_cue_lists_are_in_the_order_of_their_numbers():
    paragraphs = WEIGHTS.with_name("context_words.txt").read_text("utf-8").split("\n\n")[1:]
    assert [getattr(context_words, paragraph.split()[0]) for paragraph in paragraphs] == list(
        range(context_words.OTHER)
    )


def test_the_bundled_weights_fit_the_contexts():
    assert bundled_networks().shape == (2, SLOTS + 1, context_words.CUES, HIDDEN)


@numba.njit
def judge(networks, context, output):
    hidden = np.empty(HIDDEN, np.float32)
    activate(networks, 0, context, hidden)
    return probability(networks, 0, output, hidden)


def test_the_kernel_agrees_with_scikit_learn():
    contexts = np.random.default_rng(0).integers(context_words.CUES, size=(200, SLOTS), dtype=np.uint8)
    inputs = csr_matrix(np.eye(context_words.CUES)[contexts].reshape(len(contexts), -1))
    classifier = MLPClassifier((HIDDEN,), learning_rate_init=0.1, random_state=0)
    for _ in range(5):
        classifier.partial_fit(inputs, contexts[:, :3] > 15, classes=range(3))
    networks = as_network(classifier, SLOTS)[None]
    ours = [[judge(networks, context, output) for output in range(3)] for context in contexts]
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
    networks = fit_networks([roll_call(seed) for seed in range(6)], model.lexicon)
    unseen = roll_call(99, turns=30)
    vote_state, text = VoteState(networks), unseen.transcript.text
    vote_state.read(read_as_block(model.lexicon, unseen.transcript), text)
    claimed = {
        unseen.transcript.labels[claim[2]]: text[claim[3] : claim[4]].decode() for claim in vote_state.claims(1.0)
    }
    assert claimed == unseen.people
