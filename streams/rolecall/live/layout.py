"""What is kept in Redis, and in what form. A change to either needs a new `FORMAT`, and a migration to it.

    PREFIX:meta                   hash  format, input_topic, partitions, journal_offset, lost_from, lost_until,
                                        last_erasure
    PREFIX:partition:N            hash  token, offset, timestamp, passed, outbox, gap_until, and times of sweeps
    PREFIX:open:N, closed:N       zset  the partition's conversations, by the time of their last change
    PREFIX:channel:CHANNEL        hash  home, parts, journal_parts, state, expired, gap, erased:PART,
                                        erased_ranges:PART, erasure; erased until it goes on; has_strayed,
                                        held_at, held_until, last_stray
    PREFIX:conversation:ID        hash  home, latest, revision
    PREFIX:log:ID                 list  a frame for each batch that changed the conversation
    PREFIX:strays:CHANNEL         zset  events that wait to be merged into the queue, by the partition they came on
    PREFIX:queue:CHANNEL          list  events that wait to be analysed in the background
    PREFIX:scattered:N, queued:N  set   the partition's channels that have strays, or a queue
    PREFIX:history:CHANNEL        hash  what the journal told of a channel that Redis had lost
    PREFIX:dormant                zset  channels with no part left, by the time at which the last went

No key has a time to live, so a `volatile` eviction policy can take none of them.

A frame is the JSON of `_Frame`, as an array. Its entries are events and the engine's markers, or for a plain utterance
the shorter `[text, seq, speaker, start, end]`. The scripts in `scripts/` build the same keys.
"""

from collections.abc import Sequence

import msgspec
from msgspec.structs import asdict

from rolecall.engine.log import LogEntry, Sent
from rolecall.errors import RolecallError
from rolecall.events import Utterance
from rolecall.live.settings import LiveSettings

FORMAT = 3
READABLE_FORMATS = (b"1", b"2", b"3")

_Speech = tuple[str, int | None, str | None, float | None, float | None]


class _Frame(msgspec.Struct, array_like=True, omit_defaults=True):
    last_shift_seq: int
    utterances_at_snapshot: int
    entries: list[_Speech | LogEntry]
    revision: int = 0
    resent_through: int = -1
    is_withheld: bool = False


_decode_frames = msgspec.json.Decoder(list[_Frame]).decode
_encode = msgspec.json.Encoder().encode


def key(settings: LiveSettings, kind: str, name: str | int) -> str:
    return f"{settings.prefix}:{kind}:{name}"


def meta_key(settings: LiveSettings) -> str:
    return f"{settings.prefix}:meta"


def check_meta(settings: LiveSettings, stored_format: bytes | None, input_topic: bytes | None) -> None:
    """Refuse state that this release would misread, or whose offsets are those of another topic."""
    where = f"the state under the prefix {settings.prefix} in Redis at {settings.redis_address}"
    if stored_format not in (None, *READABLE_FORMATS):
        raise RolecallError(
            f"{where} has format {stored_format.decode()}, and this release reads up to format {FORMAT}: "
            "upgrade rolecall"
        )
    if input_topic not in (None, settings.input_topic.encode()):
        raise RolecallError(
            f"{where} belongs to the input topic {input_topic.decode()}, not {settings.input_topic}: "
            "give that as --input-topic, or use another --prefix"
        )


def encode_frame(entries: Sequence[LogEntry], sent: Sent) -> str:
    short: list[_Speech | LogEntry] = [
        (each.text, each.seq, each.speaker, each.start, each.end)
        if type(each) is Utterance and not each.opens
        else each
        for each in entries
    ]
    return _encode(_Frame(entries=short, **asdict(sent))).decode()


def decode_frames(conversation_id: str, frames: Sequence[bytes]) -> tuple[list[LogEntry], Sent]:
    """The entries of these frames, and the mark of the last."""
    decoded = _decode_frames(b"[%b]" % b",".join(frames))
    entries = [
        Utterance(conversation_id, *entry) if isinstance(entry, tuple) else entry
        for frame in decoded
        for entry in frame.entries
    ]
    last = decoded[-1] if decoded else _Frame(-1, 0, [])
    return entries, Sent(*(getattr(last, name) for name in Sent.__struct_fields__))
