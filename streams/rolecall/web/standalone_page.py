"""Packs the monitor's own scripts and styles, with data, into a page that needs no other file."""

import base64
import hashlib
import html
import re
from functools import cache
from pathlib import Path

import msgspec

from rolecall.web.summary import Summary

STATIC = Path(__file__).with_name("static")
GENERATOR = '<meta name="generator" content="rolecall">'
BASE_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"

_STYLES = ("base.css", "overview.css", "conversation.css", "timeline.css", "transcript.css", "mentions.css")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
_EMBEDDED = re.compile(rb'<script type="application/json" id="(?:summary|data)">(.*)</script>\n')


class _Heading(msgspec.Struct):
    conversation_id: str
    title: str | None


def page_frame(title: str, entry: str, summary: str = "null", index: str | None = None) -> tuple[str, str]:
    """The HTML before and after the JSON that the module `entry` shows.

    A report also holds its row for an index, as `summary`, and may link to the file `index`.
    """
    back = f'<a id="back" href="{index}#return">All conversations</a>' if index else ""
    script, style = _script(entry), _style()
    policy = f"{BASE_POLICY}; script-src {_digest(script)}; style-src {_digest(style)}"
    before = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
{GENERATOR}
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(title)} · rolecall</title>
<script type="application/json" id="summary">{summary}</script>
<style>{style}</style>
<header class="masthead"><span class="brand">rolecall</span>{back}</header>
<main><noscript>This report needs JavaScript.</noscript></main>
<script type="application/json" id="data">"""
    return before, f'</script>\n<script type="module">{script}</script>\n</html>\n'


def read_summary(path: Path) -> Summary | None:
    """A report's row, or None if the file is no report."""
    try:
        with path.open("rb") as file:
            if GENERATOR.encode() not in file.read(256):
                return None
            data = next((found[1] for line in file if (found := _EMBEDDED.fullmatch(line))), b"")
        try:
            return msgspec.json.decode(data, type=Summary)
        except msgspec.ValidationError:
            # A report of the first release holds only its view.
            heading = msgspec.json.decode(data, type=_Heading)
            return Summary(conversation_id=heading.conversation_id, title=heading.title, closed=True)
    except (OSError, msgspec.DecodeError):
        return None


def embedded(data: object) -> str:
    """JSON that cannot end, or change the parsing of, the script element that holds it."""
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")


@cache
def _script(entry: str) -> str:
    """A module after all that it imports. They end up in one scope, so their top-level names must differ."""
    sources: dict[str, str] = {}

    def include(name: str) -> None:
        if name not in sources:
            source = (STATIC / name).read_text(encoding="utf-8")
            for imported in _IMPORT.findall(source):
                include(imported)
            sources[name] = _EXPORT.sub("", _IMPORT.sub("", source))

    include(entry)
    return "\n".join(sources.values())


@cache
def _style() -> str:
    return "\n".join((STATIC / name).read_text(encoding="utf-8") for name in _STYLES)


@cache
def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
