"""What each vendor's live messages mean. Nothing here has state."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct

from rolecall.errors import EventError
from rolecall.limits import MAX_LABEL_LENGTH
from rolecall.readers.labels import label
from rolecall.readers.speech import Piece
from rolecall.readers.text.cues import Cue
from rolecall.readers.text.subtitles import is_subtitles, parse_cues
from rolecall.readers.times import MILLISECONDS, TICKS, seconds, span
from rolecall.readers.vendors import Json, assemblyai, deepgram, speechmatics, whisper


class Final(Struct, tag=True):
    """Words that the recogniser has settled on. Another with the same `key` may replace them."""

    pieces: list[Piece]
    key: str
    channel: str | None = None
    session: str | None = None
    ends_turn: bool = False
    has_unique_key: bool = False
    is_draft: bool = False
    """The same words may come again, with numerals and punctuation."""


class Began(Struct, tag=True):
    """A connection opened, so the clock and the labels start again."""

    session: str


class Relabelled(Struct, tag=True):
    """The final with this `key` has a new speaker, or its words each have."""

    key: str
    speaker: str | None
    pieces: list[Piece]


class Partial(Struct, tag=True):
    """Words that may yet change."""


Update = Final | Began | Relabelled | Partial | Cue


def is_cue(text: str) -> bool:
    return not text.lstrip().startswith(("{", "[", "data:")) and is_subtitles(text[:4096])


def parse_message(text: str) -> list[Update]:
    """What a message says, which for housekeeping is nothing. Raise `EventError` if it makes no sense."""
    if is_cue(text):
        return list(_cues(text))
    text = text.removeprefix("data:").strip()
    if text == "[DONE]":
        return []
    try:
        fields = msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise EventError(f"neither a caption cue nor valid JSON: {error}") from None
    message = unwrap(fields) if isinstance(fields, dict) else {}
    vendor = vendor_of(message)
    if vendor is None:
        raise EventError("not a live message of Deepgram, AWS, AssemblyAI, Azure or Speechmatics")
    try:
        updates = _VENDORS[vendor](message)
        for update in updates:
            if isinstance(update, (Final, Relabelled)):
                _check(update)
    except KeyError as error:
        raise EventError(f"this {vendor} message lacks the field {error}") from None
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError) as error:
        raise EventError(f"not a valid {vendor} message: {error}") from None
    return updates


def _cues(text: str) -> list[Cue]:
    cues, faults = parse_cues(text.replace("\r\n", "\n").replace("\r", "\n"))
    if faults:
        raise EventError(f"line {faults[0]} of this caption is outside any cue or has bad times")
    if any(len(line) > MAX_LABEL_LENGTH and "<v" in line and _long_voice(line) for cue in cues for line in cue.lines):
        raise EventError("a caption's voice has too long a name")
    return cues


def _long_voice(line: str) -> bool:
    return any(len(part.partition(">")[0]) > MAX_LABEL_LENGTH for part in line.split("<v")[1:])


def _check(update: Final | Relabelled) -> None:
    if {type(piece.text) for piece in update.pieces} - {str}:
        raise TypeError("a word is not text")
    labels = {piece.speaker for piece in update.pieces}
    labels.add(update.channel if isinstance(update, Final) else update.speaker)
    # The channel and the connection may be added to a label.
    if max(map(len, filter(None, labels)), default=0) > MAX_LABEL_LENGTH // 4:
        raise ValueError(f"a label is longer than {MAX_LABEL_LENGTH // 4} characters")


def unwrap(fields: Json) -> Json:
    """Loggers and SDKs put the message in an envelope."""
    for name in _ENVELOPES:
        if name in fields and isinstance(inner := fields[name], dict) and vendor_of(inner):
            return inner
    return fields


_ENVELOPES = ("payload", "TranscriptEvent", "UtteranceEvent", "data", "message")
_VENDOR_OF_TYPE = {
    **dict.fromkeys(("Results", "Metadata", "UtteranceEnd", "SpeechStarted", "KeepAlive"), "Deepgram"),
    **dict.fromkeys(("Begin", "Turn", "SpeakerRevision", "Termination", "Heartbeat"), "AssemblyAI"),
    **dict.fromkeys(("transcript.text.segment", "transcript.text.delta", "transcript.text.done"), "OpenAI"),
}


def vendor_of(message: Json) -> str | None:
    kind = message.get("type")
    if isinstance(kind, str) and kind in _VENDOR_OF_TYPE:
        return _VENDOR_OF_TYPE[kind]
    if "is_final" in message and "channel" in message:
        return "Deepgram"
    if "turn_order" in message:
        return "AssemblyAI"
    if isinstance(message.get("Transcript"), dict) or "IsPartial" in message:
        return "AWS"
    if "RecognitionStatus" in message or ("Offset" in message and ("Text" in message or "DisplayText" in message)):
        return "Azure"
    name = message.get("message")
    if isinstance(name, str) and name.isalpha() and name[0].isupper() and "text" not in message:
        return "Speechmatics"
    return None


def _text(value: Any) -> str | None:
    return None if value is None else str(value)


def _deepgram(message: Json) -> list[Update]:
    if message.get("type", "Results") != "Results":
        return []
    if not message["is_final"]:
        return [Partial()] if any(best.get("transcript") for best in message["channel"]["alternatives"]) else []
    pieces = deepgram.channel_words(message["channel"])
    start, end = span(message.get("start"), message.get("duration"))
    if len(pieces) == 1 and pieces[0].start is None:
        pieces[0].start, pieces[0].end = start, end
    channel = str((message.get("channel_index") or [0])[0])
    return [Final(pieces, f"{start}-{end}", channel, _text((message.get("metadata") or {}).get("request_id")))]


def _aws(message: Json) -> list[Update]:
    updates: list[Update] = []
    for result in [message] if "IsPartial" in message else message["Transcript"]["Results"]:
        if result["IsPartial"]:
            updates.append(Partial())
            continue
        if "UtteranceId" in result:
            updates.append(_aws_call_analytics(result))
            continue
        best = (result["Alternatives"] or [{}])[0]
        pieces = [
            Piece(
                item["Content"],
                seconds(item.get("StartTime")),
                seconds(item.get("EndTime")),
                label(item.get("Speaker")),
            )
            for item in best.get("Items") or ()
        ] or [Piece(best.get("Transcript") or "", seconds(result.get("StartTime")), seconds(result.get("EndTime")))]
        channel = _text(result.get("ChannelId"))
        updates.append(Final(pieces, str(result["ResultId"]), channel, ends_turn=True, has_unique_key=True))
    return updates


def _aws_call_analytics(utterance: Json) -> Final:
    start, end = (seconds(utterance.get(key), MILLISECONDS) for key in ("BeginOffsetMillis", "EndOffsetMillis"))
    piece = Piece(utterance["Transcript"], start, end, label(utterance.get("ParticipantRole")))
    return Final([piece], str(utterance["UtteranceId"]), piece.speaker, ends_turn=True, has_unique_key=True)


def _assemblyai(message: Json) -> list[Update]:
    kind = message.get("type", "Turn")
    if kind == "Begin":
        return [Began(str(message["id"]))]
    if kind == "SpeakerRevision":
        return [
            Relabelled(str(turn["turn_order"]), label(turn.get("speaker_label")), _assemblyai_words(turn))
            for turn in message.get("revisions") or ([message] if "turn_order" in message else [])
        ]
    if kind != "Turn":
        return []
    if not message["end_of_turn"]:
        return [Partial()]
    speaker, transcript = label(message.get("speaker_label")), message.get("transcript") or ""
    pieces = _assemblyai_words(message) or [Piece(transcript, speaker=speaker)]
    if message.get("turn_is_formatted") and len(formatted := transcript.split()) == len(pieces):
        for piece, text in zip(pieces, formatted, strict=True):
            piece.text = text
    return [Final(pieces, str(message["turn_order"]), ends_turn=True, is_draft=not message.get("turn_is_formatted"))]


def _assemblyai_words(turn: Json) -> list[Piece]:
    speaker = turn.get("speaker_label")
    return [assemblyai.word_piece(word, label(word.get("speaker")) or speaker) for word in turn.get("words") or ()]


def _azure(message: Json) -> list[Update]:
    if "RecognitionStatus" not in message:  # the `transcribing` event
        return [Partial()]
    if message["RecognitionStatus"] not in ("Success", 0):
        return []
    text = message.get("DisplayText") or (message.get("NBest") or [{}])[0].get("Display") or message.get("Text") or ""
    start, end = span(message["Offset"], message.get("Duration"), TICKS)
    piece = Piece(text, start, end, label(message.get("SpeakerId")))
    channel, session = str(message.get("Channel") or 0), _text(message.get("SessionId"))
    return [Final([piece], str(start), channel, session, ends_turn=True)]


def _speechmatics(message: Json) -> list[Update]:
    kind = message["message"]
    if kind == "RecognitionStarted":
        return [Began(str(message["id"]))] if message.get("id") else []
    if kind == "AddPartialTranscript":
        return [Partial()] if message.get("results") else []
    if kind != "AddTranscript":
        return []
    pieces = [piece for result in message["results"] for piece in speechmatics.result_pieces(result)]
    times = message.get("metadata") or {}
    return [Final(pieces, f"{times.get('start_time')}-{times.get('end_time')}", _text(message.get("channel")))]


def _openai(message: Json) -> list[Update]:
    if message["type"] != "transcript.text.segment":
        return []
    return [Final(whisper.segment_pieces(message), str(message.get("id", message.get("start"))))]


_VENDORS: dict[str, Callable[[Json], list[Update]]] = {
    "Deepgram": _deepgram,
    "AWS": _aws,
    "AssemblyAI": _assemblyai,
    "Azure": _azure,
    "Speechmatics": _speechmatics,
    "OpenAI": _openai,
}
