"""Transcripts that are laid out for people, whichever tool or office made them."""

import re
from itertools import pairwise

from rolecall.events import Opens
from rolecall.readers.captions.subtitles import recording_of_cues
from rolecall.readers.document import Document
from rolecall.readers.recording import Cue, Details, Piece, Recording
from rolecall.readers.sentences import ends_sentence, join_words
from rolecall.readers.text import asides, headings, official_records, surroundings
from rolecall.readers.text.aliases import identify
from rolecall.readers.text.clocks import settle_times, split_at_inner_times, use_closing_times
from rolecall.readers.text.details import take_front_matter
from rolecall.readers.text.layout import Style, label_lines
from rolecall.readers.text.line_breaks import with_line_breaks
from rolecall.readers.text.lines import Line, split_lines
from rolecall.readers.text.notes import split_at_changes, without_notes
from rolecall.readers.times import HOUR, clock_origin, has_timecode

_LINES_TRIED = 200
_LABELLED_CHANGE = re.compile(r"^[^:\n>]{0,30}(?:>> ?)?[^:\n>]{1,60}:(?:\s|$)", re.MULTILINE)


def read_prose(document: Document) -> list[Recording]:
    text, details = take_front_matter(document.text)
    text = with_line_breaks(surroundings.with_notices_apart(official_records.without_line_numbers(text)))
    lines = split_lines(text)
    recording = recording_of_cues(_as_cues(lines)) if _are_captions(text) else _read_turns(text, lines, details)
    recording.details = details
    return [recording]


def _read_turns(text: str, lines: list[Line], details: Details) -> Recording:
    official_records.label_questions_and_answers(lines)
    official_records.join_wrapped_labels(lines)
    lines, below = surroundings.take_closing_list(lines, details)
    style = label_lines(lines)
    if not any(line.label for line in lines):
        headings.mark_chapters(lines)
    lines, left_out = surroundings.take_surroundings(lines, details)
    lines, left_out = split_at_inner_times(lines), left_out + below
    settle_times(lines, style)
    speakers, people = identify([line.label for line in lines if line.label])
    recording = Recording([_pieces(lines, speakers, style, left_out)], people=people, display_names=True)
    if words := sum(len(line.split()) for line in left_out):
        recording.warnings.append(f"{words} words of headings and notes were left out, from {left_out[0][:40]!r} on.")
    first = next((time for piece in recording.pieces for time in (piece.start, piece.end) if time is not None), 0.0)
    # Zoom's saved captions always give the time of day, and only they have the name in brackets.
    is_zoom = style.mark == "[]" and style.has_time_after and first >= HOUR
    recording.origin = first if is_zoom else clock_origin(first, is_timecode=bool(has_timecode(text, 0, 2000)))
    return recording


def has_turns(text: str) -> bool:
    lines = split_lines(text)
    label_lines(lines)
    return sum(line.label is not None for line in lines) > 1


def _are_captions(text: str) -> bool:
    """Many changes of speaker are a bare `>>`, so the few labels cannot say who speaks."""
    return ">>" in text and text.count(">>") >= max(2, 2 * len(_LABELLED_CHANGE.findall(text)))


def _as_cues(lines: list[Line]) -> list[Cue]:
    timed = [above if line.start is None and not above.text else line for above, line in pairwise([Line(""), *lines])]
    return [Cue(time.start, time.end, line.text) for time, line in zip(timed, lines, strict=True) if line.text]


def _pieces(lines: list[Line], speakers: list[str | None], style: Style, left_out: list[str]) -> list[Piece]:
    """One for each paragraph. `speakers` has one for each label."""
    paragraphs: list[tuple[Piece, list[str]]] = []
    next_speaker, speaker = iter(speakers), None
    time: Line | None = None
    texts: list[str] = []
    opens: Opens | None = None
    # In Otter, a time with no name heads a voice that has none. Elsewhere it continues the turn.
    has_unnamed_voices = style.has_time_after and style.mark.isspace()
    is_punctuated = _is_punctuated(lines)
    for index, line in enumerate(lines):
        text = line.text
        if line.label:
            speaker = next(next_speaker)
        elif not text:  # a time by itself is that of the next speech
            time = time if line.start is None else line
            speaker = None if has_unnamed_voices and line.is_bare_time and texts else speaker
            continue
        elif (text[-1] not in ".?!" or line.decoration) and len(text) < 200:
            after = lines[index + 1] if index + 1 < len(lines) else None
            if (texts or not paragraphs) and headings.is_topic_heading(line, texts[-1] if texts else "", after):
                opens, time = "topic", time if line.start is None else line
                left_out += [] if line.decoration else [text]
                continue
            if not ends_sentence(text) and asides.is_aside(lines, index):
                left_out += [text] if ":" in text and without_notes(text.partition(":")[2]).strip() else []
                continue
            if is_punctuated and texts and time is None and headings.is_unmarked_title(lines, index, texts[-1]):
                left_out.append(text)
                opens = "topic"
                continue
        timed, time = line if line.start is not None or time is None else time, None
        if line.label or timed.start is not None or opens or not paragraphs or (texts and _is_apart(line, texts[-1])):
            texts = []
            paragraphs.append((Piece("", timed.start, timed.end, speaker, bool(line.label), opens), texts))
            opens = None
        if text:
            texts.append(text)
    use_closing_times(paragraphs)
    return [piece for paragraph in paragraphs for piece in _spoken(*paragraph)]


def _is_punctuated(lines: list[Line]) -> bool:
    """Going by the first line of each turn, which cannot be a title."""
    pairs = pairwise([Line(""), *lines[:_LINES_TRIED]])
    firsts = [line.text for above, line in pairs if line.text and (line.label or not above.text)]
    return sum(map(ends_sentence, firsts)) >= 0.9 * len(firsts)


def _is_apart(line: Line, above: str) -> bool:
    """A note in brackets, such as "(A recess was taken.)", often has its lines to itself."""
    return line.opens_paragraph or above[-1] == ")" or (line.text[:1] == "(" and ends_sentence(above))


def _spoken(piece: Piece, texts: list[str]) -> list[Piece]:
    piece.text = without_notes(texts[0] if len(texts) == 1 else join_words(texts))
    if ">>" not in piece.text:
        return [piece]
    (_, piece.text), *marked = split_at_changes(piece.text)
    return [piece, *(Piece(text, opens=opens) for opens, text in marked)]
