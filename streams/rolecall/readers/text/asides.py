"""Tells the lines that a publisher, a tool or a clerk put into a transcript from speech that is worded like them."""

import re

from rolecall.readers.labels import is_field_of_minutes, is_heading, looks_like_name
from rolecall.readers.sentences import ends_sentence, is_talk
from rolecall.readers.text.lines import Line

COPYRIGHT = (
    r"(?:<?Copy: )?(?:Content and [Pp]rogramming )?(?:C(?i:opyright)(?: ©| \([Cc]\))?|©) ?\d{4}(?= [A-Z]|[,.]|$)"
)
# These open a footer, or close a publisher's header. Speech would go on after a comma, and in lower case.
_is_publishers_notice = re.compile(
    rf"(?:{COPYRIGHT}|(?i:this is a rush transcript|all rights reserved))(?!, (?!all )[a-z])"
    r"|(?i:npr transcripts are created on a rush|this editable transcript was computer|transcribed by \S+$"
    r"|(?:transcription|meeting|session) ended after \d+:[\d:]+\W*$)"
).match
_is_closing = re.compile(
    r"END$|(?i:end of (?:the )?(?:transcript|recording|audio)\W*$"
    r"|(?:the )?meeting (?:was )?(?:closed|ended|adjourned) at \d[\d:. apm]*$)"
).match
_is_switch = re.compile(r"(?i).{1,80} st(?:arted|opped) transcription").fullmatch
_is_page_number = re.compile(r"(?i)page \d+(?: of \d+|,? line \d+)?").fullmatch
_is_stage_direction = re.compile(
    r'(?i:(?:reacted|replying) to ["“].*["”](?: with \W+)?|ai-generated content may be incorrect)'
    r"|(?:(?:[A-Z]\S*|hon\.) ){2,4}rose ?[—–-]+"
).fullmatch
_is_control = re.compile(
    r"(?i)return to transcripts(?: main page)?|view recording(?: ?[-–—:(].*)?|watch videos?|search(?: in video)?"
    r"|(?:\d+ ?(?:h|std)\.? )?\d+ ?m(?:in)?\.? \d+ ?s(?:e[ck])?\.?|sync to video time|\w+ \(auto-generated\)"
    r"|detected language: [\w ]{2,20}|detecting language using.*|\[by:.*\]|watch the latest video(?: at \S+)?"
    r"|transcript\. use arrow keys.*"
).fullmatch
_NOTE_OF_A_TOOL = re.compile(
    r"(.{3,60}?) (?:(?:joined|left) the meeting|(?:[a-zéê]+ ){0,3}[Tt]rans[ck]ri(?:ption|pción|ptie|zione)(?: \w+)?)"
)
# Minutes say "we" too, but do not say these.
_is_personal = re.compile(r"\b(?:I(?:['’]\w+| [a-z]+)|[Yy]ou|me|my)\b|[?!]$").search


def is_sure_notice(text: str) -> bool:
    return bool(_is_publishers_notice(text) or (_is_switch(text) and not is_talk(text)))


def is_notice(text: str) -> bool:
    """Going by its words alone."""
    return is_sure_notice(text) or bool(_is_closing(text))


def is_notice_at(lines: list[Line], index: int) -> bool:
    """Someone may say "The meeting ended at 5.", and then the talk goes on."""
    text, below = lines[index].text, "".join(line.text for line in lines[index + 1 : index + 2])
    if not _is_closing(text):
        return is_sure_notice(text)
    goes_on = ends_sentence(text) and ends_sentence(below) and ":" not in below and not is_notice(below)
    return not (goes_on or _stands_as_speech(lines, index))


def is_navigation(text: str) -> bool:
    """What a page or a tool shows above a transcript."""
    return bool(_is_control(text) or _is_page_number(text) or _is_stage_direction(text))


def is_field(text: str) -> bool:
    """Such as `Break: 5 minutes`. But "Time: that is what we lack" is said."""
    name, colon, value = text.partition(":")
    return bool(colon) and is_heading(name) and not is_talk(value)


def is_note(lines: list[Line], index: int, labels: set[str | None]) -> bool:
    """`Action: Ben to ring the quay.` in minutes, or `Ada Okafor joined the meeting`."""
    text = lines[index].text
    if ":" in text:
        name, _, value = text.partition(":")
        if not is_field_of_minutes(name) or _is_personal(value):
            return False
        return not (_opens_turn(lines, index) or _continues(lines, index))
    note = ("meeting" in text or "rans" in text) and _NOTE_OF_A_TOOL.fullmatch(text)
    is_named = note and (note[1] in labels or (" " in note[1] and looks_like_name(note[1])))
    return bool(is_named) and not _stands_as_speech(lines, index)


def is_aside(lines: list[Line], index: int) -> bool:
    """Of a line between the first speech and the last, which has no label and ends no sentence."""
    text = lines[index].text
    if _is_stage_direction(text) or is_notice_at(lines, index):
        return True
    if _is_page_number(text):  # a page may end in the midst of a sentence
        return not is_sole(lines, index)
    if is_field(text):
        return not (_opens_turn(lines, index) or _stands_as_speech(lines, index))
    return " " in text and bool(_is_control(text)) and not (text[0].isdigit() or _stands_as_speech(lines, index))


def is_sole(lines: list[Line], index: int) -> bool:
    """It is all that stands under a header."""
    return _opens_turn(lines, index) and all(below.label or not below.text for below in lines[index + 1 : index + 2])


def _stands_as_speech(lines: list[Line], index: int) -> bool:
    return is_sole(lines, index) or _continues(lines, index) or _continues(lines, index + 1)


def _opens_turn(lines: list[Line], index: int) -> bool:
    above = lines[index - 1]
    return index > 0 and not above.text and (above.label is not None or above.start is not None)


def _continues(lines: list[Line], index: int) -> bool:
    """It carries on a sentence that the line above breaks off."""
    if not 0 < index < len(lines) or lines[index].label or lines[index].opens_paragraph:
        return False
    above, text = lines[index - 1].text, lines[index].text
    is_in_step = text[:1].islower() or (text.isupper() and above.isupper() and above[-1].isalpha())
    return bool(above) and is_in_step and not ends_sentence(above)
