"""Names in corpora that the networks were not fitted to, with and without a roster, and on rough input.

`python -m benchmarks.names CORPORA [SEED ...]` takes some minutes for each seed.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import mean

from benchmarks.corpora import read_split
from benchmarks.timing import print_table
from rolecall import Model
from rolecall_models.names.finder import Given
from rolecall_models.names.fit import fit_names
from rolecall_models.names.labels import name_in_label, name_words
from rolecall_models.speakers.variants import DEGRADATIONS
from rolecall_models.tracker import Tracker
from rolecall_models.training.examples import Example
from rolecall_models.transcript import Transcript

# Whole corpora are left out. `cable2018` alone has talk shows, so half of its programmes go with each later fold.
FOLDS = (
    ("changelog", "congress", "npr_stories", "syntax", "w3c_ccg"),
    ("btcpods", "datatalks", "winnipeg"),
    ("bookbytes", "ethereum", "fomc", "optech", "tang"),
)
TALK_SHOWS = "cable2018"

Rosters = dict[str, list[str]]


def cast_of(example: Example, role: str | None = None) -> list[str]:
    """The names of those who have this role or, with none, any but soundbite."""
    roles = example.roles or {}
    labels = (
        label
        for speaker, label in example.people.items()
        if (roles.get(speaker) == role if role else roles.get(speaker) != "soundbite")
    )
    return [name for label in labels if (name := name_in_label(label).name)]


def known_hosts(examples: Sequence[Example]) -> Rosters:
    """For each episode, the full names of those who hosted its programme's earlier ones, as an archive would give."""
    hosts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    rosters = {}
    for example in examples:
        rosters[example.name] = [name for name, _ in hosts[example.group].most_common(12)]
        hosts[example.group].update(name for name in cast_of(example, "host") if " " in name)
    return rosters


ROSTERS: dict[str, Callable[[Sequence[Example]], Rosters]] = {
    "No roster": lambda _: {},
    "Known hosts": known_hosts,
    "Whole cast": lambda examples: {example.name: cast_of(example) for example in examples},
}


def tally(model: Model, example: Example, rosters: Sequence[list[str]]) -> Iterator[Counter[str]]:
    """For each roster, how many names were `given`, `right`, `wanted` and `found`."""
    tracker = Tracker(model, example.transcript)
    tracker.catch_up()
    evidence = tracker.evidence()
    judgement = tracker.labeller.judge(evidence, None)
    for roster in rosters:
        names, counts = tracker.names.names(evidence, judgement, Given(roster=roster)), Counter[str]()
        for number, speaker in enumerate(tracker.reader.speakers):
            if true := set(name_words(name_in_label(example.people.get(speaker, "")).name or "")):
                said = set(name_words(names[number].name)) if number in names else set()
                right, role = bool(said) and (said <= true or true <= said), (example.roles or {}).get(speaker)
                counts.update(given=bool(said), right=right)
                counts.update({"wanted": 1, "found": right} if role != "soundbite" else {})
                counts.update({"guests": 1, "guests found": right} if role == "guest" else {})
        yield counts


def scores(by_seed: Sequence[Counter[str]]) -> str:
    """Precision, recall, and recall of guests alone: each the mean over seeds."""
    shares = (("right", "given"), ("found", "wanted"), ("guests found", "guests"))
    return " ".join(
        f"{mean(counts[part] / max(counts[whole], 1) for counts in by_seed):.2f}"
        for part, whole in shares
        if by_seed[0][whole]
    )


def held_out(corpora: Path, seeds: Sequence[int]) -> None:
    examples = read_split(corpora, "train", TALK_SHOWS, *sum(FOLDS, ()))
    shows = sorted({example.group for example in examples if example.corpus == TALK_SHOWS})
    fold_of = {corpus: number for number, fold in enumerate(FOLDS) for corpus in fold}
    folds = [1 + shows.index(one.group) % 2 if one.corpus == TALK_SHOWS else fold_of[one.corpus] for one in examples]
    rosters, bundled = [make(examples) for make in ROSTERS.values()], Model.load()
    totals: defaultdict[tuple[str, int, int], Counter[str]] = defaultdict(Counter)
    for seed in seeds:
        for fold in range(len(FOLDS)):
            others = [example for example, own in zip(examples, folds, strict=True) if own != fold]
            model = replace(bundled, names=fit_names(others, bundled, seed))
            for example in (example for example, own in zip(examples, folds, strict=True) if own == fold):
                for kind, counts in enumerate(tally(model, example, [one.get(example.name, []) for one in rosters])):
                    totals[example.corpus, kind, seed] += counts
    rows = [
        (corpus, *(scores([totals[corpus, kind, seed] for seed in seeds]) for kind in range(len(ROSTERS))))
        for corpus in sorted({example.corpus for example in examples})
    ]
    print_table(("Left out: precision, recall, guests' recall", *ROSTERS), rows)


def rough(corpora: Path) -> None:
    shows, model, rows = read_split(corpora, "dev", TALK_SHOWS), Model.load(), []
    for name, degrade in DEGRADATIONS.items():
        heard = [replace(show, transcript=Transcript(degrade(list(show.transcript), Random(0)))) for show in shows]
        rows.append((name, scores([sum((next(tally(model, show, [[]])) for show in heard), Counter[str]())])))
    print_table((f"{TALK_SHOWS} dev", "Precision, recall, guests' recall"), rows)


if __name__ == "__main__":
    rough(Path(sys.argv[1]))
    held_out(Path(sys.argv[1]), [int(seed) for seed in sys.argv[2:]] or [0])
