"""Signs that a recogniser's channels or speakers are not what they seem."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from rolecall.merged_speakers import ONE_LABEL_HOLDS_ALL, one_label_holds_all
from rolecall.readers.recording import Piece
from rolecall.readers.sentences import ends_sentence, find_words

_PAIRS_COMPARED = 500
_ENOUGH_UTTERANCES = 20


def distinct_tracks(tracks: list[list[Piece]]) -> tuple[list[list[Piece]], list[str]]:
    """Drop each channel that only repeats an earlier one, as when mono sound is saved as stereo."""
    if len(tracks) < 2:
        return tracks, []
    kept: list[list[Piece]] = []
    heard: set[tuple[str, str, int]] = set()
    for track in tracks:
        pairs = _timed_word_pairs(track)
        sample = pairs[:: len(pairs) // _PAIRS_COMPARED + 1]
        echoes = sum(any((*words, time + shift) in heard for shift in (-1, 0, 1)) for *words, time in sample)
        if len(sample) < 5 or echoes < 0.8 * len(sample):
            kept.append(track)
            heard.update(pairs)
    if len(kept) == len(tracks):
        return tracks, []
    if len(kept) == 1:  # a channel that holds everyone is nobody's label
        for piece in kept[0]:
            piece.speaker = re.sub(r"^ch(?:annel)?_\w+/?", "", piece.speaker or "") or None
    return kept, [f"{len(tracks) - len(kept)} of {len(tracks)} audio channels repeated another, and went uncounted."]


def _timed_word_pairs(track: list[Piece]) -> list[tuple[str, str, int]]:
    words: list[str] = []
    times: list[int] = []
    for piece in track:
        words += find_words(piece.text.lower())
        times += [int((piece.start or 0) // 5)] * (len(words) - len(times))
    return list(zip(words, words[1:], times, strict=False))


def absorb_stray_labels(speech: list[Piece]) -> None:
    """A label whose only speech is a word or two of someone else's sentence is no speaker. "Seconded." is one."""
    counts = Counter([piece.speaker for piece in speech])
    if len(speech) < _ENOUGH_UTTERANCES or min(counts.values()) > 1:
        return
    for index, piece in enumerate(speech):
        if piece.speaker and counts[piece.speaker] == 1 and len(find_words(piece.text)) <= 2:
            if index and not ends_sentence(speech[index - 1].text):
                piece.speaker = speech[index - 1].speaker
            elif index + 1 < len(speech) and not ends_sentence(piece.text):
                piece.speaker = speech[index + 1].speaker


def diarization_warnings(speech: list[Piece], *, is_guessed: bool) -> list[str]:
    """Faults of diarization that show in the transcript itself. Any format may hold a recogniser's output."""
    lengths: dict[str | None, int] = defaultdict(int)
    for piece in speech:
        lengths[piece.speaker] += len(piece.text)
    total, unlabelled = sum(lengths.values()), lengths.pop(None, 0)
    faults = _faults_of_guessing(speech, list(lengths.values()), unlabelled / total) if lengths and is_guessed else []
    warnings = [f"Diarization may be broken: {fault}." for fault in faults]
    if one_label_holds_all(max(lengths.values(), default=0) / total, len(speech)):
        warnings.append(ONE_LABEL_HOLDS_ALL)
    return warnings


def _faults_of_guessing(speech: list[Piece], lengths: list[int], unlabelled: float) -> list[str]:
    faults = [f"{unlabelled:.0%} of the speech has no speaker"] if unlabelled > 0.2 else []
    slight = sum(length < 20 for length in lengths)
    if slight >= 4 and slight >= len(lengths) / 2:
        faults.append(f"{slight} of {len(lengths)} speakers say only a few words")
    changes = [before for before, after in pairwise(speech) if before.speaker != after.speaker]
    broken = sum(not ends_sentence(piece.text) for piece in changes)
    is_often = broken >= 10 and broken > 0.6 * len(changes)
    if is_often and sum(ends_sentence(piece.text) for piece in speech) > len(speech) / 5:
        faults.append(f"{broken} of {len(changes)} changes of speaker fall inside a sentence")
    return faults
