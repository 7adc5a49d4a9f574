"""The work that is done once: compiling the kernels and, given the corpora, training the bundled model."""

import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks.timing import ROLECALL, command_time, print_table


def main(corpora: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        with patch.dict(os.environ, NUMBA_CACHE_DIR=scratch):
            rows = [
                ("a first replay, which compiles", command_time(1, *ROLECALL, "replay", "examples/talk-show.jsonl"))
            ]
        if corpora and corpora.is_dir():
            training = command_time(1, "make", "model", f"CORPORA={corpora}", f"MODEL={scratch}/model")
            rows.append(("training the bundled model", training))
    print_table(("Work", "Time"), [(work, f"{seconds:.0f} s") for work, seconds in rows])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
