"""The HTML report: one self-contained file for a conversation, or a folder of them with an index."""

import hashlib
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rolecall.engine import Engine
from rolecall.errors import RolecallError
from rolecall.output import tell
from rolecall.results import Labels, Result
from rolecall.sinks import Prepared
from rolecall.web.standalone_page import GENERATOR, embedded, page_frame
from rolecall.web.summary import summarise
from rolecall.web.view import build_view, mixture_words

INDEX = "index.html"
_LONGEST_STEM = 48


def render_report(engine: Engine, labels: Labels) -> str:
    """A conversation's page, which loads nothing else."""
    before, after = page_frame(labels.title or labels.conversation_id, "report.js")
    timeline = engine.timeline(labels.conversation_id)
    return before + embedded(build_view(labels, timeline, mixture_words(engine.model, timeline, labels))) + after


def report_name(conversation_id: str) -> str:
    """A file name that is safe on every system, and distinct even where letter case is ignored."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", conversation_id).lower())
    stem = "-".join(words)[:_LONGEST_STEM] or "conversation"
    return f"{stem}-{hashlib.sha256(conversation_id.encode()).hexdigest()[:12]}.html"


class ReportWriter:
    """Writes one conversation to the file `out`, and several to the folder `out`, which may exist already."""

    prepare = staticmethod(render_report)

    def __init__(self, out: Path, folder: bool = False) -> None:
        self._out = out
        self._is_folder = folder or out.is_dir()
        self._only: tuple[str, str] | None = None
        # A slip such as `--report *.vtt` must not cost a transcript, nor `--report .` somebody's own index.
        target = out / INDEX if self._is_folder else out
        if (self._is_folder or out.suffix.lower() not in (".html", ".htm")) and _is_other_file(target):
            raise RolecallError(f"{target} exists and is not a report: remove it, or write the report elsewhere")
        # A database without a name spills into a temporary file, which keeps memory flat.
        self._rows = sqlite3.connect("")
        self._rows.execute("CREATE TABLE rows (name TEXT PRIMARY KEY, row TEXT)")

    def write(self, results: Sequence[Result], prepared: Prepared) -> None:
        for labels, html in prepared:
            self._add(labels, html)

    def _add(self, labels: Labels, html: str) -> None:
        name = report_name(labels.conversation_id)
        self._rows.execute(
            "INSERT INTO rows VALUES (:name, :row) ON CONFLICT (name) DO UPDATE SET row = :row",
            {"name": name, "row": embedded([name, summarise(labels)])},
        )
        if self._only and self._only[0] != name:
            if self._out.is_file():
                raise RolecallError(f"several conversations need a folder for their reports, but {self._out} is a file")
            _write(self._out / self._only[0], [self._only[1]])
            self._only, self._is_folder = None, True
        if self._is_folder:
            _write(self._out / name, [html])
        else:
            self._only = name, html

    def finish(self) -> None:
        try:
            if self._only:
                tell(f"wrote {_write(self._out, [self._only[1]])}")
            elif self._rows.execute("SELECT 1 FROM rows LIMIT 1").fetchone():
                tell(f"wrote {_write(self._out / INDEX, self._index())}")
        finally:
            self._rows.close()

    def _index(self) -> Iterator[str]:
        before, after = page_frame("Conversations", "report-index.js")
        yield before + "["
        for number, (row,) in enumerate(self._rows.execute("SELECT row FROM rows ORDER BY rowid")):
            yield ",\n" + row if number else row
        yield "]" + after


def _is_other_file(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(256)
    except OSError as error:
        raise RolecallError(f"cannot write the report {path}: {error.strerror}") from None
    return bool(head) and GENERATOR.encode() not in head


def _write(path: Path, parts: Iterable[str]) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(parts)
    except OSError as error:
        raise RolecallError(f"cannot write the report {path}: {error.strerror}") from None
    return path
