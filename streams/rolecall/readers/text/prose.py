"""Transcripts laid out for people: `NAME: text`, network style, Otter, Google Meet, Zoom and Teams' newer layout."""

import re
from collections import Counter

from rolecall.readers.document import Document
from rolecall.readers.labels import LabelCounts, is_heading, looks_like_name
from rolecall.readers.recording import Cue, Details, Piece, Recording
from rolecall.readers.sentences import ends_sentence, has_word, join_words
from rolecall.readers.text.broadcast_labels import identify, with_line_breaks
from rolecall.readers.text.colonless import PROSE_STYLES, find_labels
from rolecall.readers.text.lines import Line, Style, parse_line
from rolecall.readers.text.notes import without_notes

_DAY = 86_400
_is_boilerplate = re.compile(
    r"transcribed by \S+$|(?:transcription|meeting|session) ended after [\d:]+|this editable transcript was computer"
    r"|aired \w+ \d+, \d{4}|return to transcripts|npr transcripts are created on a rush deadline"
    r"|this is a rush transcript|copyright (?:©|\(c\)|\d{4})|.{1,80} (?:started|stopped) transcription$|[-=_*]{3,}$",
    re.IGNORECASE,
).match
_TRANSCRIPT_HEADING = re.compile(r"(?:(.{1,200}?) +[-–] |\W*)(?:full )?transcript\W*", re.IGNORECASE)


def is_prose(document: Document) -> bool:
    return not document.head.lstrip().lower().startswith(("<?xml", "<!doctype", "<html", "<tt ", "{\\rtf"))


def read_prose(document: Document) -> list[Recording]:
    lines = _lines(with_line_breaks(document.text))
    if _are_captions(lines):
        from rolecall.readers.text.subtitles import recording_of_cues

        return [recording_of_cues([Cue(line.start, line.end, line.whole) for line in lines if line.whole])]
    _join_names_and_times(lines)
    _take_colonless_labels(lines)
    _drop_false_labels(lines)
    heading, lines = _split_heading(lines)
    title = _title(heading)
    skipped = [line.whole for line in heading if line.whole.strip("# ") != title]
    skipped += [line.whole for line in lines if _is_aside(line) and without_notes(line.whole).strip()[-1:] != ":"]
    lines = [line for line in lines if not _is_aside(line)]
    _settle_times(lines)
    speakers, people = identify(line.label for line in lines if line.label)
    pieces = [piece for paragraph in _paragraphs(lines, speakers) for piece in _pieces(*paragraph)]
    transcript = Recording([pieces], details=Details(title), people=people, display_names=True)
    if words := sum(len(line.split()) for line in skipped):
        transcript.warnings.append(f"{words} words of headings and notes were left out, from {skipped[0][:40]!r} on.")
    return [transcript]


def _paragraphs(lines: list[Line], speakers: list[str | None]) -> list[tuple[Piece, list[str]]]:
    """Each paragraph's time and speaker, and its lines. `speakers` has one for each label."""
    paragraphs: list[tuple[Piece, list[str]]] = []
    has_headers = any(line.style == Style.TIMED and line.label for line in lines)
    next_speaker, speaker, mark = iter(speakers), None, None
    for line in lines:
        has_words = bool(paragraphs and paragraphs[-1][1])
        if line.label:
            speaker = next(next_speaker)
        elif not line.text:  # a time by itself is that of the next speech
            mark = line
            if line.style == Style.CLOCK and has_headers and has_words:  # Otter's header for a voice with no name
                speaker = None
            continue
        timed, mark = line if line.start is not None or mark is None else mark, None
        if line.label or timed.start is not None or not paragraphs or (line.follows_gap and has_words):
            paragraphs.append((Piece("", timed.start, timed.end, speaker, is_new=bool(line.label)), []))
        if line.text:
            paragraphs[-1][1].append(line.text)
    return paragraphs


def _pieces(piece: Piece, lines: list[str]) -> list[Piece]:
    """Captions saved as text mark changes of speaker with `>>`."""
    text = without_notes(join_words(lines))
    piece.text, *others = re.split(">{2,}", text) if ">>" in text else [text]
    return [piece, *(Piece(other, is_new=True) for other in others)]


def _lines(text: str) -> list[Line]:
    lines, follows_gap = [], False
    for raw in text.split("\n"):
        raw = raw.strip().strip("\ufeff\u200b")
        if not raw:
            follows_gap = True
        elif len(raw) > 400 or not _is_boilerplate(raw.lstrip("#* ")):
            lines.append(parse_line(raw))
            lines[-1].follows_gap, follows_gap = follows_gap, False
    return lines


def _are_captions(lines: list[Line]) -> bool:
    """Many changes of speaker are a bare `>>`, so the few labels cannot say who speaks."""
    return sum(">>" in line.whole for line in lines) >= max(2, 2 * sum(line.label is not None for line in lines))


def _take_colonless_labels(lines: list[Line]) -> None:
    texts = [line.whole for line in lines]
    rivals = sum(line.label is not None and looks_like_name(line.label) for line in lines)
    for index, (name, text) in find_labels(texts, PROSE_STYLES, rivals=rivals).items():
        lines[index].label, lines[index].text, lines[index].style = name, text, Style.COLONLESS


def _join_names_and_times(lines: list[Line]) -> None:
    """Some tools put a name on a line of its own: after its time, or above or below it."""
    if sum(line.label is not None for line in lines) > len(lines) / 5:
        return
    names = []
    for index, line in enumerate(lines):
        if (
            line.label is None
            and 0 < len(line.text) < 60
            and line.text[-1] not in ".,?!。"
            and looks_like_name(line.text)
        ):
            near = [other for other in lines[max(index - 1, 0) : index + 2] if other.start is not None]
            if line.start is not None or any(not other.text for other in near):
                names.append(index)
    if len(names) >= max(2, 0.6 * sum(line.start is not None for line in lines)):
        for index in names:
            line = lines[index]
            line.label, line.text, line.style = line.text, "", Style.TIMED


def _count_labels(lines: list[Line]) -> LabelCounts:
    labels = LabelCounts()
    awaits_words = False
    for line in lines:
        if (line.label or (line.text and not awaits_words)) and not is_heading(line.label or ""):
            labels.count([line.label])
        awaits_words = not line.text and (awaits_words or bool(line.label))
    return labels


def _drop_false_labels(lines: list[Line]) -> None:
    """`Remember:` and `the point is:` are speech. `Date:` and `Break:` are kept for `_is_aside`."""
    labels = _count_labels(lines)
    styles = Counter(line.style for line in lines if line.label and labels.accepts(line.label))
    style = max(styles, key=styles.__getitem__, default=Style.NONE)
    has_labels = style in (Style.TIMED, Style.CAPITALS, Style.COLONLESS) or _is_dialogue(lines, labels)
    # Where labels open paragraphs, a colon further down is in a wrapped line of speech.
    openers = Counter(line.label for line in lines if line.label and (line.follows_gap or line is lines[0]))
    is_wrapped = openers.total() > 0.8 * styles.total()
    for line in lines:
        if line.label is None or is_heading(line.label):
            continue
        is_clear = labels.counts[line.label] > 1 or (" " in line.label and looks_like_name(line.label))
        if line.style == Style.TIMED != style and labels.counts[line.label] == 1 and any(map(str.isdigit, line.label)):
            is_usual = False  # "Recorded March 12 - 20:00"
        else:
            is_usual = (
                line.style == style
                or style == Style.PLAIN
                or (is_clear and style not in (Style.TIMED, Style.COLONLESS))
            )
        is_name = labels.accepts(line.label) or (line.style == style != Style.PLAIN and len(line.label.split()) <= 6)
        if is_wrapped and line.style == Style.PLAIN and line.label not in openers and line.start is None:
            is_name = " " in line.label and looks_like_name(line.label)
        if not (has_labels and is_usual and is_name) or line.label.startswith("#"):
            line.label, line.text = None, line.whole
            line.start = None if line.style == Style.TIMED else line.start
    for line in lines:
        if line.label and is_heading(line.label):
            line.label, line.text, line.style = None, line.whole, Style.FIELD


def _is_dialogue(lines: list[Line], labels: LabelCounts) -> bool:
    """Any article has a few colons. In a transcript, names recur or head most paragraphs."""
    names = [count for name, count in labels.counts.items() if name and labels.accepts(name)]
    paragraphs = sum(line.follows_gap and not line.label and bool(line.text) for line in lines)
    opens_with_name = any(line.label and labels.accepts(line.label) for line in lines[:3])
    recurring = sum(count for count in names if count > 1)
    return recurring > sum(names) / 2 or sum(names) > labels.unlabelled or (opens_with_name and sum(names) > paragraphs)


def _is_aside(line: Line) -> bool:
    """A Markdown heading, or a field such as `Break:`. But "Note: this matters." is said."""
    if line.style == Style.FIELD:
        return not ends_sentence(line.whole)
    return line.label is None and line.text.startswith(("# ", "## ", "### ", "#### "))


def _split_heading(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """What stands above the speech: a title, a date, a list of attendees, or notes down to the word "Transcript"."""
    counts = Counter(line.label for line in lines if line.label)
    if not counts:
        return [], lines
    recurring = {name for name, count in counts.items() if count > 1}
    begin = turns = 0
    for index, line in enumerate(lines):
        turns += line.label in recurring
        if turns > 2:
            break
        if line.label is None and len(line.whole) < 240 and _TRANSCRIPT_HEADING.fullmatch(line.whole):
            begin = index + 1 if any(later.label for later in lines[index + 1 : index + 10]) else begin
    for index, line in enumerate(lines[begin:], begin):
        is_field = (
            bool(recurring) and line.style == Style.PLAIN and 0 < len(line.text.split()) <= 6 and line.start is None
        )
        is_speech = (line.label and (line.label in recurring or not is_field)) or line.start is not None
        if is_speech or (ends_sentence(line.text) and not _is_aside(line)) or len(line.text) > 400:
            return lines[:index], lines[index:]
    return [], lines


def _title(heading: list[Line]) -> str | None:
    for line in heading:
        if line.whole.lower().startswith("title:"):
            return line.whole[len("title:") :].strip() or None
    first = heading[0] if heading else None
    if first is None or first.style == Style.FIELD or is_heading(first.whole.strip("# ")) or not has_word(first.whole):
        return None
    return first.whole.strip("# ")


def _settle_times(lines: list[Line]) -> None:
    """Text is already in order, so a time that runs backwards is past midnight, or else no use."""
    timed = [line for line in lines if line.start is not None]
    turns = [line for line in lines if line.label]
    # A network's occasional `[21:05:00]` is the time of day, with the breaks left in.
    is_network = sum(line.style == Style.CAPITALS and line.start is None for line in turns) > len(turns) / 2
    if timed and is_network and (timed[0].start or 0) >= 3600:
        for line in timed:
            line.start = line.end = None
    latest = days = 0.0
    for line in timed:
        if line.start is not None:
            days += _DAY if latest - (line.start + days) > _DAY / 2 else 0
            if line.start + days < latest:
                line.start = line.end = None
            else:
                latest = line.start = line.start + days
                line.end = line.end and line.end + days
