import random

import numpy as np
import pytest

from rolecall_models.parts import ModelError
from rolecall_models.shifts.cohesion import AHEAD, Cohesion
from rolecall_models.shifts.detector import LEAST_GAP, MOST_DELAY
from rolecall_models.shifts.features import FEATURES, Features, features_of
from rolecall_models.shifts.fit import fit_shifts
from rolecall_models.shifts.opening_phrases import DAMPING, SCORES, OpeningPhrases
from rolecall_models.shifts.peaks import Peaks
from rolecall_models.text.table import PhraseTable
from rolecall_models.token_blocks import BlockReader, read_as_block
from rolecall_models.training.examples import Example
from tests.shows import talk
from tests.support import MEETING, SHOW, example_transcript, transcript_of


def shifts_in(transcript, method, lexicon, granularity=1):
    detector, block = method.start(granularity), read_as_block(lexicon, transcript)
    return detector.read(block, None) + detector.finish(block.utterances)


def agenda(number):
    """A meeting in which only a password, which no bundled cue knows, opens a topic."""
    chance, said, starts = random.Random(number), [], []
    for _ in range(12):
        starts.append(len(said))
        first, *rest = talk(chance, chance.randint(15, 40))
        said += [(chance.choice("ABC"), text) for text in (f"Yellow window {first}", *rest)]
    return Example(str(number), transcript_of(*said), "made up", str(number), "en", topic_starts=starts[1:])


def test_a_cue_sums_its_words_and_pairs_and_weighs_the_first_apart(model):
    weights = np.zeros((2, 2, SCORES), np.float32)
    weights[:, :, 0] = [[1, 10], [100, 1000]]
    block = read_as_block(model.lexicon, transcript_of(("A", "Next, item."), ("A", "The next item"), ("A", "Nothing")))
    scores = OpeningPhrases(PhraseTable.of(["next", "next item"]), weights).score(block)[:, 0]
    assert scores == pytest.approx(np.array([1010, 101, 0]) * 3**-DAMPING)


def test_repeats_are_fewest_across_a_change_of_words(model):
    said = [("A", "Turbine gearbox bearings.")] * 30 + [("A", "Orchard harvest pruning.")] * 40
    repeats = Cohesion().read(read_as_block(model.lexicon, transcript_of(*said)))["soon_and_just"][AHEAD - 1 :]
    assert repeats[1:].argmin() + 1 == 30


@pytest.mark.parametrize("block", [1, 7, 100])
def test_features_do_not_depend_on_blocks(model, block):
    transcript = example_transcript(SHOW)
    reader, features = BlockReader(model.lexicon, transcript), Features(model.shifts.cues)
    stops = [*range(block, len(transcript), block), len(transcript)]
    rows = [*(features.read(reader.read_until(stop)) for stop in stops), features.finish(reader.utterances)]
    assert np.array_equal(np.vstack(rows), features_of(read_as_block(model.lexicon, transcript), model.shifts.cues))


def peaks_among(odds):
    logits, peaks = np.full((max(odds) + 1, 1), -30, np.float32), Peaks()
    logits[list(odds), 0] = list(odds.values())
    found = peaks.read(np.full((len(logits), FEATURES), 2, np.float32), logits) + peaks.finish()
    return {position: strength for position, strength in found if strength > 0.01}


def test_a_peak_hides_its_lower_neighbours_and_is_found_at_the_very_end():
    assert list(peaks_among({0: 9, 20: 1, 25: 0, 40: -1, 59: 0})) == [20, 40, 59]


def test_a_peak_counts_for_less_after_many_others():
    assert peaks_among(dict.fromkeys(range(20, 301, 20), 0))[300] < peaks_among({300: 0})[300] / 2


def test_finer_topics_add_to_the_coarser_and_all_come_in_time(model):
    transcript = example_transcript(MEETING)
    coarse, usual, fine = (shifts_in(transcript, model.shifts, model.lexicon, each) for each in (0.25, 1, 4))
    assert set(coarse) < set(usual) < set(fine)
    assert all(0 <= shift.decided_at - shift.position <= MOST_DELAY for shift in fine)
    assert np.diff([shift.position for shift in fine]).min() >= LEAST_GAP


def test_it_learns_an_archives_own_cue(model):
    fitted, new = fit_shifts([agenda(number) for number in range(12)], model.lexicon, 0), agenda(99)
    found = [shift.position for shift in shifts_in(new.transcript, fitted, model.lexicon)]
    assert set(found) <= set(new.topic_starts)
    assert len(found) > len(new.topic_starts) / 2


def test_too_few_labels_are_refused(model):
    with pytest.raises(ModelError, match="100 labelled topic starts"):
        fit_shifts([agenda(number) for number in range(5)], model.lexicon, 0)
