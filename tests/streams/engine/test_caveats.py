from msgspec.structs import replace

from rolecall import Open
from rolecall.merged_speakers import ONE_LABEL_HOLDS_ALL
from tests.support import SHOW, labels_of, utterances_of


def test_one_label_that_holds_nearly_all_the_speech_is_warned_of_once(model):
    talk = utterances_of(SHOW)
    merged = [replace(said, speaker="B" if said.seq == 5 else "A") for said in talk]
    assert labels_of(talk).warnings == []
    assert labels_of(merged).warnings == [ONE_LABEL_HOLDS_ALL]
    assert labels_of([Open("talk", warnings=(ONE_LABEL_HOLDS_ALL,)), *merged]).warnings == [ONE_LABEL_HOLDS_ALL]
