from rolecall_models.hearing import hear_all
from rolecall_models.speakers.labeller import GUEST, HOST, SOUNDBITE
from rolecall_models.speakers.rule import rule_roles
from rolecall_models.structure import Structure
from rolecall_models.text.fit import EMPTY_LEXICON
from tests.support import transcript_of


def test_most_turns_is_the_host_and_five_utterances_a_soundbite():
    heard = hear_all(EMPTY_LEXICON, transcript_of(*((who, "Words.") for who in "HGGGGGGHSSSSSH")))
    assert rule_roles(Structure().count(heard.utterances, heard.speakers)).tolist() == [HOST, GUEST, SOUNDBITE]
