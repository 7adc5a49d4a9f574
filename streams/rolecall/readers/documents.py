"""Reads a file that is understood as a whole, which is any but a stream of events or live messages."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from rolecall.errors import InputError
from rolecall.readers.assemble import assemble
from rolecall.readers.batch import Batch
from rolecall.readers.event_lines import read_event_lines
from rolecall.readers.formats import JSON_FORMATS, TEXT_FORMATS, find_json_format
from rolecall.readers.limits import check_nesting
from rolecall.readers.live.signs import find_message
from rolecall.readers.reading import stream_layout
from rolecall.readers.source import Source, describe, name_conversation, to_text
from rolecall.readers.speech import Transcript
from rolecall.readers.vendors import Json
from rolecall.results import rejection

_HEAD = 20_000  # characters, from which a text format is recognised
_ITEMS_TRIED = 100
_is_json_field = re.compile(r'\s+"\w+": ').match
_COLOURS_AND_FENCES = re.compile(r"\x1b\[[\d;]*m|^```\w*$", re.MULTILINE)


def read_document(path: Path, data: bytes, input_format: str | None) -> Iterator[Batch]:
    if data.startswith(b"%PDF"):
        raise InputError("PDF is not supported: save the transcript as text or docx")
    if is_docx := input_format == "docx" or data.startswith(b"PK\x03\x04"):
        from rolecall.readers.text.word import docx_text

        text, input_format = docx_text(data), None if input_format == "docx" else input_format
    else:
        text = to_text(data)
    text = _without_debris(text)
    conversation_id = name_conversation(path, text.encode())
    if input_format in ("events", "live", *JSON_FORMATS) or (input_format is None and _is_json(text)):
        return _read_json(path, text, conversation_id, input_format)
    name = input_format or _text_format(text[:_HEAD], is_docx=is_docx)
    if name == "ctm":
        from rolecall.readers.text.nist import read_ctm

        return _batches(path, conversation_id, name, partial(read_ctm, text, path))
    return _batches(path, conversation_id, name, partial(TEXT_FORMATS[name].load(), text))


def _without_debris(text: str) -> str:
    """What copying from a terminal, a chat or a web page leaves in a transcript."""
    if "\x1b" in text or "```" in text:
        text = _COLOURS_AND_FENCES.sub("", text)
    return unicodedata.normalize("NFC", text.replace("\0", "").replace("\xa0", " "))


def _is_json(text: str) -> bool:
    """A transcript may open with a bracket too: `[00:01] Ada: ...`. And JSON Lines may open with a bad line."""
    opening = "".join(text[:200].split()) or text.lstrip()[:2]
    if opening.startswith(('{"', "{}", "{'", "[{", "[[", "[]", '["', "data:{")) or opening in ("{", "["):
        return True
    lines = [line for line in text[:_HEAD].split("\n") if line.strip()]
    return (
        sum(line.lstrip().startswith(('{"', '[{"', "data: {")) or bool(_is_json_field(line)) for line in lines)
        > len(lines) / 3
    )


def _text_format(head: str, *, is_docx: bool) -> str:
    from rolecall.readers.text.subtitles import is_subtitles
    from rolecall.readers.text.teams import is_teams

    if head.lstrip().startswith("Scenarist_SCC"):
        return "scc"
    if is_teams(head, is_docx=is_docx):
        return "teams"
    if is_subtitles(head):
        return "vtt" if head.lstrip().startswith("WEBVTT") else "srt"
    if head.lstrip().lower().startswith(("<?xml", "<!doctype", "<html", "<tt ", "{\\rtf")):
        raise InputError("HTML, XML and RTF are not supported: save the transcript as plain text, WebVTT or docx")
    from rolecall.readers.text.nist import nist_format
    from rolecall.readers.text.table import is_table

    return "csv" if is_table(head) else nist_format(head) or "text"


def _read_json(path: Path, text: str, conversation_id: str, input_format: str | None) -> Iterator[Batch]:
    values, fault = _json_values(text)
    is_array = len(values) == 1 and isinstance(values[0], list)
    items = [item for item in (values[0] if is_array else values) if item is not None]
    found = [] if fault or input_format in ("events", "live") else _documents(items, input_format)
    if not found and input_format not in JSON_FORMATS:
        # In an array, only our own events keep their bounds: other objects are rows, to be regrouped.
        sample = [item for item in items[:_ITEMS_TRIED] if not (is_array and _is_row(item))]
        lines = text.encode().split(b"\n", _ITEMS_TRIED)[:_ITEMS_TRIED] if fault else _as_lines(sample)
        if layout := stream_layout(lines) or {"events": "events", "live": "messages"}.get(input_format or ""):
            return _read_lines(path, text.encode() if fault else b"\n".join(_as_lines(items)), conversation_id, layout)
    if fault:
        raise InputError(fault)
    found = found or [_listed_format(items, input_format, is_array)]
    return _batches(
        path,
        conversation_id,
        found[0][0],
        lambda: [transcript for name, document in found for transcript in JSON_FORMATS[name].load()(document)],
    )


def _is_row(item: Any) -> bool:
    return isinstance(item, dict) and "text" in item and not item.keys() & {"conversation_id", "type", "seq"}


def _as_lines(items: list[Any]) -> list[bytes]:
    return [json.dumps(item, ensure_ascii=False).encode(errors="replace") for item in items]


def _documents(items: list[Any], input_format: str | None) -> list[tuple[str, Json]]:
    """Each item with its format, if all are whole transcripts. A live message can resemble one."""
    found = []
    for item in items:
        match = find_json_format(item, input_format) if isinstance(item, dict) else None
        if match is None or find_message(item):
            return []
        found.append(match)
    return found


def _json_values(text: str) -> tuple[list[Any], str | None]:
    """The values that stand one after another, and what is wrong with the next.

    msgspec is faster, but takes only one value, and not the NaN that Python programs write.
    """
    try:
        check_nesting(text)
    except InputError as error:  # in JSON Lines, that is the fault of some lines only
        return [], str(error)
    with suppress(msgspec.DecodeError):
        return [msgspec.json.decode(text)], None
    values, position = [], 0
    decode = json.JSONDecoder(strict=False).raw_decode
    skip_space = json.decoder.WHITESPACE.match  # type: ignore[attr-defined]
    try:
        while (position := skip_space(text, position).end()) < len(text):
            value, position = decode(text, position)
            values.append(value)
    except ValueError as error:
        return values, f"not valid JSON: {error}"
    return values, None


def _listed_format(items: list[Any], input_format: str | None, is_array: bool) -> tuple[str, Json]:
    """A bare list is taken for whichever list of a format its items fit."""
    if not items or not all(isinstance(item, dict) for item in items):
        raise InputError("no speech found: this JSON is in no known transcript format")
    if input_format and len(items) == 1 and not is_array:
        return input_format, items[0]
    if len(items) == 1 and not is_array and "text" not in items[0]:  # the rows may be under a name of its own
        lists = [rows for rows in items[0].values() if isinstance(rows, list) and rows and isinstance(rows[0], dict)]
        return "records", {"segments": max(lists, key=len, default=items)}
    listed = dict.fromkeys(("segments", "chunks", "results"), items)
    if not isinstance(items[0].get("timestamp"), list):
        del listed["chunks"]
    return find_json_format(listed, input_format) or (input_format or "records", listed)


def _read_lines(path: Path, lines: bytes, conversation_id: str, layout: str) -> Iterator[Batch]:
    """Events or live messages that could not stream: they are in an array, say, or in UTF-16."""
    chunks = Source(path, io.BytesIO(lines), is_live=False).chunks()
    if layout == "messages":
        from rolecall.readers.live.capture import message_lines, read_capture

        return read_capture(describe(path), message_lines(chunks), lambda _: conversation_id)
    return read_event_lines(describe(path), chunks, None if layout == "events" else conversation_id)


def _batches(path: Path, conversation_id: str, name: str, read: Callable[[], list[Transcript]]) -> Iterator[Batch]:
    source = describe(path)
    transcripts = _explained(name, read)
    for number, transcript in enumerate(transcripts, 1):
        own_id = transcript.conversation_id or conversation_id + (f"-{number}" if len(transcripts) > 1 else "")
        if transcript.recording:  # the file's hash keeps it apart from a namesake in another file
            own_id = f"{transcript.recording}-{conversation_id.rpartition('-')[2]}"
        if transcript.bad_lines:
            rejected = [
                rejection(line.reason, f"{source}:{line.number}", line.text.encode()) for line in transcript.bad_lines
            ]
            yield Batch(source, rejected=rejected)
        try:
            events = _explained(name, partial(assemble, transcript, own_id))
            if not events:
                raise InputError("; ".join([f"no speech found in this {name} transcript", *transcript.warnings]))
            yield Batch(source, events)
        except InputError as error:
            if len(transcripts) == 1:
                raise
            shown_id = own_id[:100].encode(errors="replace").decode()
            yield Batch(source, rejected=[rejection(str(error), source, conversation_id=shown_id)])
    if not transcripts:
        raise InputError(f"no speech found in this {name} transcript")


def _explained(name: str, step: Callable[[], Any]) -> Any:
    """Readers trust the shape of their format, and this says so when a file breaks it."""
    try:
        return step()
    except KeyError as error:
        raise InputError(f"not a valid {name} transcript: the field {error} is missing") from None
    except (AttributeError, IndexError, TypeError) as error:
        raise InputError(f"not a valid {name} transcript: a field has the wrong type or shape ({error})") from None
    except (csv.Error, OverflowError, ValueError) as error:
        raise InputError(f"not a valid {name} transcript: {str(error)[:200]}") from None
