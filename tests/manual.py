"""Following a page of the docs as its reader would."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from rolecall.events import encode_event
from tests import shows
from tests.support import ROOT


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [text for language, text in found if language in languages]


def type_in(line, folder):
    """Run a line of shell in which `rolecall` is the one under test. It must succeed."""
    define = f'rolecall() {{ {shlex.quote(sys.executable)} -m rolecall "$@"; }}; set -o pipefail'
    done = subprocess.run(["bash", "-c", f"{define}; {line}"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, (line, done.stderr)


@pytest.fixture
def desk(tmp_path):
    """A folder with the files that the pages speak of."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    [labels] = blocks(ROOT / "docs" / "training.md", "csv")
    for folder, sheet, count in (("archive", "labels.csv", 12), ("other-shows", "other-labels.csv", 2)):
        shutil.copytree(ROOT / "examples", tmp_path / folder)
        (tmp_path / sheet).write_text(labels, encoding="utf-8")
        for number in range(count):
            (tmp_path / folder / f"{number}.jsonl").write_bytes(b"\n".join(map(encode_event, shows.events(number))))
    (tmp_path / "bulletins.txt").write_text("The council said that the bridge will reopen on Monday.\n" * 50)
    return tmp_path
