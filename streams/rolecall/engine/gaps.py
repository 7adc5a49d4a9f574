"""The warning of labels whose conversation has lost events."""

from bisect import bisect_right

from rolecall.engine.speech import Speech
from rolecall.results import Labels

_MAY_BE_MISSING, _IS_MISSING = "Speech may be missing:", "Speech is missing:"


def gap_warnings(speech: Speech, lost_after_seq: int | None) -> list[str]:
    """Numbered speech shows whether anything was in fact lost, and whether it has since been sent again."""
    if lost_after_seq is None:
        return []
    seqs = speech.transcript.seqs
    later = len(seqs) - bisect_right(seqs, lost_after_seq)
    if not speech.is_numbered or not later:
        return [f"{_MAY_BE_MISSING} events were lost before they could be analysed."]
    # Numbering may start at 0 or at 1.
    first = max(lost_after_seq + 1, int(seqs[0] == 1))
    missing = seqs[-1] - first + 1 - later
    if not missing:
        return []
    absent = "1 utterance is" if missing == 1 else f"about {missing:,} utterances are"
    return [f"{_IS_MISSING} events were lost, and {absent} absent."]


def gap_warnings_of(labels: Labels) -> list[str]:
    return [warning for warning in labels.warnings if warning.startswith((_MAY_BE_MISSING, _IS_MISSING))]


def is_incomplete(labels: Labels) -> bool:
    return bool(gap_warnings_of(labels))
