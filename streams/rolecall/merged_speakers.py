"""The sign that a recogniser took several people for one. The readers and the engine both look for it."""

ONE_LABEL_HOLDS_ALL = (
    "Diarization may be broken: one label holds all the speech, or nearly; if several people spoke, they were merged."
)
_NEARLY_ALL = 0.99
_ENOUGH_UTTERANCES = 20


def one_label_holds_all(largest_share: float, utterances: int) -> bool:
    return utterances >= _ENOUGH_UTTERANCES and largest_share > _NEARLY_ALL
