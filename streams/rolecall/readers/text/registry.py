"""The formats of text that is not JSON."""

from rolecall.readers.captions import other_formats, scc, subtitles, ttml
from rolecall.readers.document import Document, Format
from rolecall.readers.recording import Recording
from rolecall.readers.text import nist, not_speech, own_exports, table, teams
from rolecall.readers.vendors import podcast


def _read_prose(document: Document) -> list[Recording]:
    """Imported when needed, since its patterns take as long to compile as all the other readers'."""
    from rolecall.readers.text.prose import read_prose

    return read_prose(document)


# The first that fits is taken, so the particular come before the general.
TEXT_FORMATS = (
    Format("rolecall", own_exports.is_own_export, own_exports.read_own_export),
    Format("ttml", ttml.is_ttml, ttml.read_ttml),
    Format("podcast-html", podcast.is_podcast_html, podcast.read_podcast_html),
    Format("ass", other_formats.is_substation, other_formats.read_substation),
    Format("scc", scc.is_scc, scc.read_scc),
    Format("teams", teams.is_teams, teams.read_teams),
    Format("vtt", subtitles.is_webvtt, subtitles.read_subtitles),
    Format("srt", subtitles.is_srt, subtitles.read_subtitles),
    Format("csv", table.is_table, table.read_table),
    Format("ctm", nist.is_ctm, nist.read_ctm),
    Format("stm", nist.is_stm, nist.read_stm),
    Format("text", not_speech.is_speech, _read_prose),
)
