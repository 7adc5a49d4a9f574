"""Real files, against the counts in their manifest. They are not ours to ship, so without them this is skipped."""

import json
import re
from pathlib import Path

import pytest

from tests.streams.readers.readings import Reading

SAMPLES = Path(__file__).parents[4] / "shared" / "formats"
MANIFEST = SAMPLES / "manifest.jsonl"
ENTRIES = {entry["file"]: entry for entry in map(json.loads, MANIFEST.open())} if MANIFEST.exists() else {}


@pytest.mark.skipif(not ENTRIES, reason="no real samples beside the checkout")
@pytest.mark.parametrize("name", ENTRIES or [None])
def test_speakers_and_words(name):
    entry, path = ENTRIES[name], SAMPLES / name
    result = Reading(path)
    if path.suffix == ".rttm":
        assert "an RTTM file has no words" in result.reasons
        return
    assert result.reasons == ""
    text = " ".join(u.text for u in result.utterances)
    if re.search("[\u4e00-\u9fff]", text):  # the manifest counts by spaces, which says nothing of Chinese
        assert "".join(text.split()) == "".join(json.loads(path.read_bytes())["text"].split())
    else:
        test_rows = 3 if path.suffix == ".scc" else 0
        words = sum(any(map(str.isalnum, token)) for token in text.split())
        assert words - test_rows == pytest.approx(entry["words"], rel=0.01)
    speakers = ENTRIES.get(name.replace(".ctm", ".rttm"), entry)["speakers"] or 0
    absorbable = sum(count <= 2 for count in (entry.get("words_by_speaker") or {}).values())
    assert speakers - absorbable <= len({u.speaker for u in result.utterances} - {None}) <= speakers
