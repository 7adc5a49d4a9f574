from rolecall_models.speakers.labeller import GUEST, HOST, SOUNDBITE
from rolecall_models.speakers.rule import rule_roles
from rolecall_models.structure import Structure
from rolecall_models.text.fit import EMPTY_LEXICON
from rolecall_models.token_blocks import read_as_block
from tests.support import transcript_of


def test_most_turns_is_the_host_and_five_utterances_a_soundbite():
    block = read_as_block(EMPTY_LEXICON, transcript_of(*((who, "Words.") for who in "HGGGGGGHSSSSSH")))
    assert rule_roles(Structure().count(block.utterances, block.speakers)).tolist() == [HOST, GUEST, SOUNDBITE]
