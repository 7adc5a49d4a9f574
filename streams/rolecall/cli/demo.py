"""`rolecall demo`: a first command that needs no file."""

from pathlib import Path

import rolecall
from rolecall.cli.replay import replay
from rolecall.output import tell


def demo() -> None:
    """Analyse the example talk show that comes with rolecall."""
    package = Path(rolecall.__file__).parent
    # A wheel has the examples inside the package, and a clone has them at its top.
    examples = package / "examples" if (package / "examples").is_dir() else package.parent.parent / "examples"
    replay([examples / "talk-show.jsonl"])
    tell(f"that was rolecall replay {examples / 'talk-show.jsonl'}; give it a transcript or a folder of your own")
