"""The HTML report: one self-contained file for a conversation, or a folder of them with an index."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rolecall.engine import Engine
from rolecall.errors import RolecallError
from rolecall.output import tell
from rolecall.results import Labels, Result
from rolecall.sinks import Prepared
from rolecall.web.standalone_page import GENERATOR, embedded, page_frame, read_summary
from rolecall.web.summary import summarise
from rolecall.web.view import build_view

INDEX = "index.html"
_LONGEST_STEM = 48


class ReportData(NamedTuple):
    """A conversation's row and its view, as JSON that is safe to embed."""

    summary: str
    view: str


def report_data(engine: Engine, labels: Labels) -> ReportData:
    mentions = engine.mentions(labels.conversation_id)
    return ReportData(embedded(summarise(labels, None, mentions)), embedded(build_view(engine, labels, mentions)))


def report_name(conversation_id: str) -> str:
    """A file name that is safe on every system, and distinct even where letter case is ignored."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", conversation_id).lower())
    stem = "-".join(words)[:_LONGEST_STEM] or "conversation"
    return f"{stem}-{hashlib.sha256(conversation_id.encode()).hexdigest()[:12]}.html"


class ReportWriter:
    """Writes one conversation to the file `out`, and several to the folder `out`, beside any reports that it has.

    Even one goes into a folder if `out` is one already, or with `folder`.
    """

    prepare = staticmethod(report_data)

    def __init__(self, out: Path, folder: bool = False) -> None:
        self._out = out
        self._is_folder = folder or out.is_dir()
        self._only: tuple[Labels, ReportData] | None = None
        self._wrote_to_folder = False
        if self._is_folder and self._out.is_file():
            raise RolecallError(f"{out} is a file, so it cannot be a folder of reports")
        # A slip such as `--report *.vtt` must not cost a transcript, nor `--report .` somebody's own index.
        target = self._out / INDEX if self._is_folder else self._out
        if (self._is_folder or target.suffix.lower() not in (".html", ".htm")) and _is_other_file(target):
            raise RolecallError(f"{target} exists and is not a report: remove it, or write the report elsewhere")

    def write(self, results: Sequence[Result], prepared: Prepared) -> None:
        for labels, data in prepared:
            if self._only and self._only[0].conversation_id != labels.conversation_id:
                if self._out.is_file():
                    raise RolecallError(
                        f"several conversations need a folder for their reports, but {self._out} is a file"
                    )
                self._write_to_folder(*self._only)
                self._only, self._is_folder = None, True
            if self._is_folder:
                self._write_to_folder(labels, data)
            else:
                self._only = labels, data

    def finish(self) -> None:
        if self._only:
            tell(f"wrote {_write(self._out, _report(*self._only, index=None))}")
        elif self._wrote_to_folder:
            tell(f"wrote {_write(self._out / INDEX, _index(self._out))}")

    def _write_to_folder(self, labels: Labels, data: ReportData) -> None:
        _write(self._out / report_name(labels.conversation_id), _report(labels, data, index=INDEX))
        self._wrote_to_folder = True


def _report(labels: Labels, data: ReportData, index: str | None) -> list[str]:
    before, after = page_frame(labels.title or labels.conversation_id, "report.js", data.summary, index)
    return [before, data.view, after]


def _index(folder: Path) -> Iterator[str]:
    """It is made from the reports themselves, so it also lists those of earlier runs, finished or not."""
    before, after = page_frame("Conversations", "report-index.js")
    yield before + "["
    separator = ""
    for path in sorted(folder.glob("*.html")):
        summary = read_summary(path)
        if summary and path.name == report_name(summary.conversation_id):
            yield separator + embedded([path.name, summary])
            separator = ",\n"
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
