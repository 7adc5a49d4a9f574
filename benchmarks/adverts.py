"""Adverts in train corpora, and years of captions, that are left out of fitting. The argument is the corpora folder."""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.corpora import MODEL_LABELLED_TOPICS, read_split
from rolecall_models.adverts.finder import AdvertFinder
from rolecall_models.adverts.fit import fit_adverts
from rolecall_models.adverts.fit_cues import advert_mask
from rolecall_models.model import Model
from rolecall_models.token_blocks import read_as_block
from rolecall_models.training.examples import Example

FOLDS = 3
PLAIN_SHARE = 3  # one in this many conversations without adverts is used, which keeps the run short


def main(corpora: Path) -> None:
    model = Model.load()
    known = read_split(corpora, "train", labels=(MODEL_LABELLED_TOPICS.with_name("advert-spans.jsonl"),))
    known = [example for example in known if example.advert_spans is not None or example.genre == "meeting"]
    examples = [example for number, example in enumerate(known) if example.advert_spans or not number % PLAIN_SHARE]
    others = ["syntax", "bookbytes", *sorted({example.corpus for example in examples})]

    def fold_of(example: Example) -> int:
        """The same adverts recur within a year of captions, whose ids are like CNNW_20150101."""
        return (int(example.name[5:9]) if example.corpus == "tv_captions" else others.index(example.corpus)) % FOLDS

    words: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(4))
    for fold in range(FOLDS):
        fitted = fit_adverts([example for example in examples if fold_of(example) != fold], model, 0)
        for example in (example for example in examples if fold_of(example) == fold):
            block, finder = read_as_block(model.lexicon, example.transcript), AdvertFinder(fitted)
            finder.read(block)
            true, found = advert_mask(example), np.zeros(len(example.transcript), bool)
            for first, stop in finder.spans():
                found[first:stop] = True
            kind = example.corpus if example.advert_spans else f"{example.genre}s without adverts"
            words[kind] += np.array([true & found, found, true, true | True]) @ block.utterances["words"]
    print("| Left out | Precision | Recall | Share of words marked |\n|---|---|---|---|")
    for kind, (both, found, true, total) in sorted(words.items()):
        print(f"| {kind} | {both / max(found, 1):.2f} | {both / max(true, 1):.2f} | {found / total:.4f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
