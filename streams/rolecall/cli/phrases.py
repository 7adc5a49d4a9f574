"""`rolecall phrases`: prints a model's phrase lists, or mines them from transcripts."""

import itertools
import sys
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from rolecall.cli.options import InputFormat, ModelFolder, NewsFiles, OptionalFiles, TableOrJson, option
from rolecall.errors import InputError
from rolecall.output.text import columns

if TYPE_CHECKING:
    from rolecall_models.phrases.counts import PhraseLists


class RankedPhrase(msgspec.Struct):
    language: str
    kind: str
    rank: int
    phrase: str
    weight: float


def phrases(
    files: OptionalFiles = None,
    news: NewsFiles = None,
    language: Annotated[
        str | None, option("language", "Of a model's lists, the one to print. Of transcripts, their language.")
    ] = None,
    top: Annotated[int, option("top", "How many phrases of each list to print.", min=1, metavar="N")] = 30,
    output_format: TableOrJson = "table",
    model: ModelFolder = None,
    input_format: InputFormat = None,
) -> None:
    """Print the signature and conversational phrases of a model, or mine them from transcripts."""
    from rolecall.cli.notices import Complaints, announce_compiling
    from rolecall.engine import Engine
    from rolecall.training import read_examples
    from rolecall.training.news import read_news
    from rolecall_models.phrases.fit import fit_phrases
    from rolecall_models.text.fit import extend_lexicon, fit_lexicon

    base, complaints = Engine(model).model, Complaints()
    if files:
        announce_compiling()
        counts = [*base.phrases.news, *(read_news(path, base.lexicon, language) for path in news or ())]
        shows = read_examples(files, model=base, language=language, input_format=input_format, warn=complaints)
        ranked = _ranked(fit_phrases(shows, extend_lexicon(base.lexicon, fit_lexicon(shows)), counts), top)
    elif news:
        raise InputError("--news is for mining phrases: give the transcripts too")
    else:
        ranked = [each for each in _ranked(base.phrases, top) if language in (None, each.language)]
    if not ranked:
        raise InputError("no phrase recurs in enough of these shows" if files else "the model has no such phrases")
    is_table = output_format == "table"
    sys.stdout.buffer.write(_tables(ranked).encode() if is_table else msgspec.json.Encoder().encode_lines(ranked))
    if complaints.made:
        raise typer.Exit(1)


def _ranked(lists: "PhraseLists", top: int) -> list[RankedPhrase]:
    ranked = []
    for kind, listed in (("signature", lists.signature), ("conversational", lists.conversational)):
        rows = zip(listed.languages.tolist(), listed.phrases.tolist(), listed.weights.tolist(), strict=True)
        for language, own in itertools.groupby(rows, lambda row: row[0]):
            best = enumerate(itertools.islice(own, top), 1)
            ranked += [RankedPhrase(language, kind, rank, text, round(weight, 3)) for rank, (_, text, weight) in best]
    return sorted(ranked, key=lambda each: each.language)


def _tables(ranked: list[RankedPhrase]) -> str:
    """A table for each language, with its two lists side by side."""
    tables = []
    for language, own in itertools.groupby(ranked, lambda each: each.language):
        rows = {0: ["Rank", f"Signature ({language})", f"Conversational ({language})"]}
        for each in own:
            rows.setdefault(each.rank, [str(each.rank), "", ""])[1 if each.kind == "signature" else 2] = each.phrase
        tables.append("\n".join(columns(list(rows.values()), "><<", indent="")) + "\n")
    return "\n".join(tables)
