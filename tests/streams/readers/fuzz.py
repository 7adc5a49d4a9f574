"""Feeds the readers damaged transcripts, guided by coverage: `make fuzz`. Arguments go to libFuzzer.

Any input must give valid events or a reason, quickly. One that does not is saved in the working folder.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["rolecall"]):
    import rolecall.readers.documents
    import rolecall.readers.live.capture  # noqa: F401
    from rolecall.readers import read

from rolecall.events import decode_event, encode_event
from tests.streams.readers import writers

MORE_SEEDS = (
    "---\ntitle: A\nguests:\n  - Ada Li\n---\n## Ada Li (0:01)\n(quietly) Hi.\n\n**Ben** [1:00:02]: So >> on.\n",
    " 1  BY MR. LEE:\n 2  Q.  Why?\n 3  A.  Fog.\n 4  THE COURT:  So.\nCopyright 2025 Quay.\n",
    "Show: Quay\nDate: 3 May 2025\nAL\n\nAda Li\n0 minutes 2 seconds0:02\nAda Li 0 minutes 2 seconds\nHi.\n",
    "WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:9,LOCAL:00:00:00.000\n\n00:01.000 --> 00:02.000\n- [Ada] Hi\n>>> <v B>[so] &amp;\n",
    "Scenarist_SCC V1.0\n\n00:00:01;00\t9425 9425 94ad 94ad 9470 c849 91b0 92a1 9420 942f 942c\n",
    '{"text": "Hi.", "data": {"title": "A", "lines": [{"role": "user", "content": ["Hi."], "timestamp": [0, 1]}]}}',
    "---\ngenerator: rolecall\n---\n\n## One\n\n**Ada** (0:01): Hi\\*.\n",
)


def check(path, data):
    path.write_bytes(data)
    batches = list(read(path, None, ()))
    assert any(batch.events or batch.rejected for batch in batches)
    for event in (event for batch in batches for event in batch.events):
        assert decode_event(encode_event(event)) == event


def main():
    with tempfile.TemporaryDirectory() as folder:
        seeds = Path(folder, "seeds")
        seeds.mkdir()
        said = writers.conversation(0, sentences=2)
        for number, text in enumerate([*(writers.write(name, said) for name in writers.FORMATS), *MORE_SEEDS]):
            (seeds / str(number)).write_text(text, encoding="utf-8")
        arguments = [sys.argv[0], "-timeout=5", "-max_len=4096", *sys.argv[1:], str(seeds)]
        atheris.Setup(arguments, lambda data: check(Path(folder, "talk"), data))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
