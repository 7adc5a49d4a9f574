"""The warnings of `labels`: what the input could not show."""

from rolecall.engine.speakers import Cast
from rolecall.merged_speakers import ONE_LABEL_HOLDS_ALL, one_label_holds_all
from rolecall_models.speakers.labeller import MEETING
from rolecall_models.text.lexicon import UNDETERMINED

FEW_WORDS = 100
MUCH_UNATTRIBUTED = 0.2
CLEAR_LEAD = 0.3


def caveats(cast: Cast, utterances: int, words: int) -> list[str]:
    if not utterances:
        return ["The conversation has no speech."]
    if not cast.speakers:
        return ["The transcript has no speaker labels. Roles and a leader need them, so only topics are given."]
    found = []
    if len(cast.speakers) == 1:
        found.append("Only one speaker is labelled, so the role and leader say little.")
    elif words < FEW_WORDS:
        found.append("There is too little speech to judge roles or the leader well.")
    elif one_label_holds_all(max(speaker.word_share for speaker in cast.speakers), utterances):
        found.append(ONE_LABEL_HOLDS_ALL)
    elif cast.genre == MEETING and max(speaker.leader_score for speaker in cast.speakers) < CLEAR_LEAD:
        found.append("Nobody clearly leads, so the leader is only a guess.")
    unattributed = 1 - sum(speaker.words for speaker in cast.speakers) / words if words else 0
    if unattributed > MUCH_UNATTRIBUTED:
        found.append(f"{unattributed:.0%} of the words have no speaker label, and count for nobody.")
    if cast.method == "structure":
        language = "the language" if cast.language == UNDETERMINED else f"the language {cast.language!r}"
        found.append(
            f"The model does not know {language}, so speakers are judged by turn-taking and a few stock phrases."
        )
    return found
