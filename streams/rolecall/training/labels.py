"""The labels and dialogue acts that lie beside a corpus's events."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct

from rolecall.corrections.label_files import json_lines
from rolecall_models.training.examples import Act


class _ActLine(Struct):
    conversation_id: str
    seq: int
    act: str | None = None
    responds_to: int | None = None
    response: str | None = None


def read_acts(path: Path) -> dict[str, dict[int, Act]]:
    """Dialogue acts by conversation and `seq`."""
    acts: dict[str, dict[int, Act]] = defaultdict(dict)
    for _, line in json_lines(path, _ActLine):
        acts[line.conversation_id][line.seq] = Act(line.act or "", line.responds_to, line.response)
    return dict(acts)


def companion(events: Path, kind: str) -> Path | None:
    """The file `NAME.KIND.jsonl` beside `NAME.events.jsonl`, if there is one. Either may be gzipped."""
    stem, found, _ = events.name.partition(".events.jsonl")
    candidates = (events.with_name(f"{stem}.{kind}.jsonl{packed}") for packed in ("", ".gz") if found)
    return next((path for path in candidates if path.is_file()), None)


def is_companion(path: Path) -> bool:
    return path.name.removesuffix(".gz").endswith((".labels.jsonl", ".acts.jsonl"))
