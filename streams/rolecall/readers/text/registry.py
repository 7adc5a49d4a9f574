"""The formats of text that is not JSON."""

import re
from collections.abc import Callable
from pkgutil import resolve_name

from rolecall.readers.captions import cue_parser, other_formats, subtitles
from rolecall.readers.document import Document, Format
from rolecall.readers.recording import Recording
from rolecall.readers.text import nist, not_speech, own_exports, table

_is_ttml = re.compile(r"\s*(?:<\?xml[^<>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:\w+:)?tt[\s>]", re.DOTALL).match
_has_html_turns = re.compile(r"</cite>\s*<(?:time|p)\b|<time[^<>]*>[\d:.,\s]+</time>\s*<p\b", re.IGNORECASE).search
_has_section = re.compile(r"^\s*\[(?:Script Info|V4\+? Styles)\]|^Dialogue: *(?:Marked=)?\d+,\d+:", re.M | re.I).search


def _later(name: str) -> Callable[[Document], list[Recording]]:
    """A reader that is slow to import, for its library or its patterns."""
    return lambda document: resolve_name(f"rolecall.readers.{name}")(document)


# The first that fits is taken, so the particular come before the general.
TEXT_FORMATS = (
    Format("rolecall", own_exports.is_own_export, own_exports.read_own_export),
    Format("ttml", lambda file: _is_ttml(file.head), _later("captions.ttml:read_ttml")),
    Format("podcast-html", lambda file: _has_html_turns(file.head), other_formats.read_podcast_html),
    Format("ass", lambda file: _has_section(file.text, 0, 2000), other_formats.read_substation),
    Format("scc", lambda file: file.head.lstrip().startswith("Scenarist_SCC"), _later("captions.scc:read_scc")),
    Format("teams", other_formats.is_teams, other_formats.read_teams),
    Format("vtt", lambda file: file.head.lstrip().startswith("WEBVTT"), subtitles.read_subtitles),
    Format("srt", lambda file: cue_parser.has_cues(file.head), subtitles.read_subtitles),
    Format("csv", table.is_table, table.read_table),
    Format("ctm", lambda file: nist.kind_of(file.head) == "ctm", nist.read_ctm),
    Format("stm", lambda file: nist.kind_of(file.head) == "stm", nist.read_stm),
    Format("text", not_speech.is_speech, _later("text.prose:read_prose")),
)
