import pytest

import rolecall
from rolecall import Labels, Open, Utterance
from rolecall.corrections import Corrections
from rolecall.events import encode_event
from rolecall.live.final_events import FinalEvents
from tests.support import only


def test_replay_and_send_both_keep_the_first_logs_source_and_date(tmp_path, model):
    logs = [tmp_path / "2026-03-30.jsonl", tmp_path / "2026-03-31.jsonl"]
    for seq, log in enumerate(logs):
        log.write_bytes(encode_event(Utterance("night", "We go on past midnight.", seq, "S1")) + b"\n")
    [labels] = only(Labels, rolecall.replay(tmp_path))
    [opening] = only(Open, FinalEvents(None, {tmp_path}, Corrections(), pytest.fail).channels(logs)["night"])
    assert (labels.source, labels.date) == (opening.source, opening.date) == ("2026-03-30.jsonl", "2026-03-30")
