"""Reading the labelled corpora, each a folder with a train split, a dev split or both."""

from pathlib import Path

from rolecall.training import read_examples
from rolecall_models.training.examples import Example

MODEL_LABELLED_TOPICS = Path(__file__).parent.parent / "models" / "labels" / "topic-starts.jsonl"


def read_split(corpora: Path, split: str, *names: str, labels: tuple[Path, ...] = ()) -> list[Example]:
    """The corpora named, or all that have this split."""
    paths = [path for name in names or "*" for path in sorted(corpora.glob(f"{name}/{split}.events.jsonl.gz"))]
    return read_examples(paths, labels)
