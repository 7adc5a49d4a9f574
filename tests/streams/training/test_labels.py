import json
import shutil

import pytest

from rolecall.errors import InputError
from rolecall.training import read_examples
from tests.support import MEETING, SHOW, utterances_of

LABELS = """conversation,speaker,role,topic_start,group
talk-show.jsonl,SPEAKER_00,host,,Evening Hour
,SPEAKER_01,soundbite,,
,,,4:30,
meeting,Nadia Haddad,leader,,
,,,#60,
"""


def read_with(tmp_path, table, encoding="utf-8", **options):
    (tmp_path / "labels.csv").write_bytes(table.encode(encoding))
    return read_examples([SHOW, MEETING], [tmp_path / "labels.csv"], **options)


@pytest.mark.parametrize(
    ("table", "encoding"),
    [
        (LABELS, "utf-8"),
        (LABELS.replace("\n", "\r\n").replace(",", ";"), "utf-8-sig"),
        (LABELS.replace(",", "\t"), "utf-16"),
        ("Our labels, by Zoë\n\n" + LABELS.replace("\n,", "\n,,,,\n,"), "cp1252"),
        (LABELS.replace("conversation,speaker,role,topic_start", "File, Speaker, ROLE, Topic start"), "utf-8"),
        (LABELS.replace("host", " Host ").replace("Nadia Haddad", "nadia haddad").replace("4:30", "270"), "utf-8"),
        ("```csv\n" + LABELS.replace(" ", "\u00a0") + "```\n", "utf-8"),
    ],
    ids=["clean", "semicolons", "tabs", "title and empty rows", "headings", "typed loosely", "pasted"],
)
def test_a_csv_file_gives_the_same_labels_however_it_was_saved(tmp_path, table, encoding):
    show, meeting = read_with(tmp_path, table, encoding)
    nearest = min(utterances_of(SHOW), key=lambda said: abs(said.start - 270)).seq
    assert show.roles == {"SPEAKER_00": "host", "SPEAKER_01": "soundbite"}
    assert (show.genre, show.group, show.topic_starts) == ("broadcast", "Evening Hour", [nearest])
    assert (meeting.genre, meeting.leaders, meeting.roles, meeting.topic_starts) == (
        "meeting",
        ["Nadia Haddad"],
        None,
        [60],
    )


@pytest.mark.parametrize(
    ("wrong", "right", "cause"),
    [
        ("presenter", "host", "labels.csv:2: 'presenter' is not a role"),
        ("SPEAKER_99", "SPEAKER_01", "has no speaker 'SPEAKER_99'; it has SPEAKER_00"),
        ("SPEAKER_00", "SPEAKER_01", "labels.csv:3: SPEAKER_00 has been given another role"),
        ("4:30:00", "4:30", "no timed speech near 16200 s"),
        ("soon", "4:30", "labels.csv:4: 'soon' is not a time"),
        ("#9000", "#60", "before 9000"),
        ("show", "conversation", "need a header row"),
    ],
)
def test_a_mistake_in_a_csv_file_is_named(tmp_path, wrong, right, cause):
    with pytest.raises(InputError, match=cause):
        read_with(tmp_path, LABELS.replace(right, wrong))


def test_labels_that_match_no_transcript_are_reported(tmp_path):
    warnings = []
    read_with(tmp_path, LABELS.replace("meeting", "meting"), warn=warnings.append)
    assert warnings == [f"{tmp_path}/labels.csv:5: no transcript is called 'meting', so its labels are unused"]


def test_a_name_that_two_files_share_is_refused_until_a_folder_tells_them_apart(tmp_path):
    for folder in ("may", "june"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "board.vtt").write_text(MEETING.read_text() + f"\nNOTE {folder}\n")
    table = tmp_path / "labels.csv"
    table.write_text("conversation,speaker,role\nboard.vtt,Wei Zhang,leader\n")
    with pytest.raises(InputError, match=r"both .* are called 'board\.vtt'"):
        read_examples([tmp_path], [table])
    table.write_text("conversation,speaker,role\nmay/board.vtt,Wei Zhang,leader\n")
    assert [(e.corpus, e.leaders) for e in read_examples([tmp_path], [table])] == [
        ("june", None),
        ("may", ["Wei Zhang"]),
    ]


def test_labels_and_acts_beside_events_are_found(tmp_path):
    shutil.copy(SHOW, tmp_path / "train.events.jsonl")
    key = {"conversation_id": json.loads(SHOW.read_text().partition("\n")[0])["conversation_id"]}
    labels = {"roles": {"SPEAKER_00": "host", "SPEAKER_01": None}, "topic_starts": [0, 50], "language": "de"}
    (tmp_path / "train.labels.jsonl").write_text(json.dumps(key | labels))
    (tmp_path / "train.acts.jsonl").write_text(json.dumps(key | {"seq": 4, "act": "inf", "responds_to": 3}))
    [example] = read_examples([tmp_path])
    assert (example.roles, example.topic_starts, example.language) == ({"SPEAKER_00": "host"}, [50], "de")
    assert example.acts == {4: ("inf", 3, None)}


def read_json_labels(tmp_path, **labels):
    (tmp_path / "labels.jsonl").write_text(json.dumps({"conversation_id": "talk-show", **labels}))
    return read_examples([SHOW], [tmp_path / "labels.jsonl"])[0]


def test_titles_are_given_as_text_or_by_place(tmp_path):
    labels = {"topic_starts": [9, 50], "topic_titles": [None, "Rates"], "title_quotes": [[0, 3, 2, 9]]}
    assert read_json_labels(tmp_path, **labels).topic_titles == {0: utterances_of(SHOW)[3].text[2:9], 50: "Rates"}


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"topic_starts": [9], "topic_titles": ["A", "B"]}, "one of topic_titles for each"),
        ({"title_quotes": [[0, 9000, 0, 4]]}, "ends before seq 9000"),
        ({"advert_spans": [[9, 4]]}, "no utterances from seq 9 to 4"),
    ],
)
def test_titles_and_adverts_that_fit_no_utterance_are_named(tmp_path, labels, cause):
    with pytest.raises(InputError, match=cause):
        read_json_labels(tmp_path, **labels)
