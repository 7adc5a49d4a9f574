"""Packs the monitor's own scripts and styles, with data, into a page that needs no other file."""

import base64
import hashlib
import html
import re
from functools import cache
from pathlib import Path

import msgspec

STATIC = Path(__file__).with_name("static")
GENERATOR = '<meta name="generator" content="rolecall">'
BASE_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"

_STYLES = ("base.css", "overview.css", "conversation.css", "timeline.css")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def page_frame(title: str, entry: str) -> tuple[str, str]:
    """The HTML before and after the JSON that the module `entry` shows."""
    script, style = _script(entry), _style()
    policy = f"{BASE_POLICY}; script-src {_digest(script)}; style-src {_digest(style)}"
    before = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
{GENERATOR}
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(title)} · rolecall</title>
<style>{style}</style>
<header class="masthead"><span class="brand">rolecall</span></header>
<main><noscript>This report needs JavaScript.</noscript></main>
<script type="application/json" id="data">"""
    return before, f'</script>\n<script type="module">{script}</script>\n</html>\n'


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
