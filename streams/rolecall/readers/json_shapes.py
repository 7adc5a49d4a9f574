"""Recognises a JSON format by the keys that only it has."""

from collections.abc import Callable
from typing import Any

from rolecall.readers.document import Document, Format
from rolecall.readers.recording import Recording
from rolecall.readers.vendors import Json
from rolecall.readers.vendors.channels import add_separate_speakers

ROW_LISTS = (
    "segments",
    "utterances",
    "transcript",
    "turns",
    "sentences",
    "entries",
    "dialogue",
    "audio_segments",
    "words",
)

_ITEMS_TRIED = 20
_DEEPEST_ENVELOPE = 3
# These mark one segment, which may have a list of words too.
_ROW_FIELDS = ("speaker", "participant", "start", "start_time", "seq")
_ENVELOPES = ("response", "result", "output", "data", "transcription", "transcript", "results")


def json_format(name: str, read: Callable[[Json], list[Recording]], *signs: str) -> Format:
    """Each sign is a path of keys that marks the format, and `+` joins two. A list stands for its first items."""
    paths = [[path.split(".") for path in sign.split("+")] for sign in signs]

    def find(document: Document) -> Json | None:
        layers = _layers(document.json or {})
        return next((layer for layer in layers if any(all(_has(layer, p) for p in sign) for sign in paths)), None)

    def read_document(document: Document) -> list[Recording]:
        value = find(document) or document.json or {}
        if isinstance(people := (document.json or {}).get("speakers"), list | dict):  # they may be named outside it
            value = {"speakers": people} | value
        recordings = read(value)
        if len(recordings) == 1:
            add_separate_speakers(recordings[0], value)
        return recordings

    return Format(
        name,
        detect=lambda document: find(document) is not None,
        read=read_document,
        is_json=True,
    )


def _layers(value: Json) -> list[Json]:
    """The object, and what is inside the envelopes that APIs put round a transcript."""
    if not value.keys().isdisjoint(_ROW_FIELDS) and not any(
        isinstance(value.get(key), list | dict) for key in (*ROW_LISTS, *_ENVELOPES) if key != "words"
    ):
        return []
    layers = [value]
    for depth in range(_DEEPEST_ENVELOPE):
        layers += [
            inner for key in _ENVELOPES if depth < len(layers) and isinstance(inner := layers[depth].get(key), dict)
        ]
    return layers


def _has(value: Any, path: list[str]) -> bool:
    if not path:
        return True
    if isinstance(value, list):
        return any(isinstance(item, dict) and _has(item, path) for item in value[:_ITEMS_TRIED])
    if not isinstance(value, dict):
        return False
    if path[0] == "*":
        return _has(list(value.values()), path[1:])
    return path[0] in value and _has(value[path[0]], path[1:])
