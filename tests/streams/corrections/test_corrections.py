import shutil

import pytest

import rolecall
from rolecall import Engine, Labels, Open, Rejected, RolecallError, Snapshot, SpeakerUpdate
from rolecall.corrections import Corrections, Corrector
from rolecall.corrections.roster_file import read_roster
from rolecall.events import encode_event
from rolecall.readers import read
from rolecall.training import read_examples
from tests.support import MEETING, SHOW, only, utterances_of

pytestmark = pytest.mark.usefixtures("model")


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def speakers(results):
    [labels] = only(Labels, results)
    assert labels.revision == 1
    return {speaker.speaker: speaker for speaker in labels.speakers}


def test_labels_give_names_roles_and_merges_from_the_start(tmp_path):
    sheet = write(
        tmp_path / "labels.csv",
        "conversation,speaker,name,role,same_as\n"
        "talk-show.jsonl,SPEAKER_01,Lena Voss,guest,\n"
        ",speaker_03,,,SPEAKER_01\n"
        ",SPEAKER_06,lena voss,,\n"
        ",Daniel Reyes,Dan Reyes,,\n",
    )
    results = list(rolecall.replay(SHOW, labels=[sheet], snapshot_every=20))
    found = speakers(results)
    assert (found["SPEAKER_01"].role, found["SPEAKER_01"].turns, found["SPEAKER_02"].name) == ("guest", 3, "Dan Reyes")
    assert found["SPEAKER_01"].name == "Lena Voss"
    assert not {"SPEAKER_03", "SPEAKER_06"} & found.keys()
    assert "Dan Reyes" in [speaker.name for speaker in only(Snapshot, results)[0].speakers]
    [example] = read_examples([SHOW], [sheet])
    assert "SPEAKER_03" not in {line.speaker for line in example.transcript}


def test_labels_win_over_the_file_and_feeding_it_all_again_changes_nothing(tmp_path):
    sheet = write(tmp_path / "labels.csv", "file,speaker,name\nmeeting,Tom Brennan,Thomas Brennan\nabsent,A,Ada\n")
    corrections = Corrections.read([sheet], write(tmp_path / "roster.txt", "Ada Okafor"))
    recorded = [event for batch in read(MEETING) for event in batch.events]
    corrector = Corrector(corrections, MEETING, recorded.copy, pytest.fail)
    events = [corrected for event in recorded for corrected in corrector(event)]
    corrections.note(corrector.applied)
    engine = Engine()
    results = [result for event in events for result in engine.feed(event)] + engine.close_all()
    assert speakers(results)["Tom Brennan"].name == "Thomas Brennan"
    assert [result for event in events for result in engine.feed(event)] == []
    assert corrections.unused() == [f"{sheet}:3: no transcript is called 'absent', so its labels are unused"]


def test_an_unknown_speaker_is_reported_and_the_rest_applied(tmp_path):
    sheet = write(tmp_path / "labels.csv", "conversation,speaker,name\ntalk-show,S9,Ada\n,SPEAKER_01,Lena Voss\n")
    results = list(rolecall.replay(SHOW, labels=sheet))
    assert "has no speaker 'S9'; it has SPEAKER_00" in only(Rejected, results)[0].reason
    assert speakers(results)["SPEAKER_01"].name == "Lena Voss"


def test_a_name_that_two_files_share_is_refused(tmp_path):
    for folder in "ab":
        write(tmp_path / folder / "transcript.vtt", MEETING.read_text() + f"\nNOTE {folder}\n")
    with pytest.raises(RolecallError, match=r"both .* are called 'transcript'"):
        rolecall.replay(tmp_path, labels=write(tmp_path / "l.csv", "file,speaker,name\ntranscript,Wei Zhang,Wei\n"))
    sheet = write(tmp_path / "l.csv", "file,speaker,name\nb/transcript.vtt,Wei Zhang,Wei\n")
    both = only(Labels, rolecall.replay(tmp_path, labels=sheet))
    assert ["Wei" in {speaker.name for speaker in labels.speakers} for labels in both] == [False, True]


@pytest.mark.parametrize("opening", [[], [Open("talk", roster=("Somebody Else",))]])
def test_a_roster_completes_a_name(tmp_path, opening):
    lines = b"\n".join(map(encode_event, [*opening, *utterances_of(SHOW)])).decode().replace(" Oyelaran", "")
    talk = write(tmp_path / "talk.jsonl", lines)
    assert speakers(rolecall.replay(talk))["SPEAKER_00"].name == "Miriam"
    assert speakers(rolecall.replay(talk, roster=["Miriam Oyelaran"]))["SPEAKER_00"].name == "Miriam Oyelaran"


@pytest.mark.parametrize(
    "text",
    [
        "Ada Okafor\nJosé García",
        "\ufeff  Ada\u00a0Okafor \r\n\r\nJosé García,,\r\n",
        "# Tonight\nGuests:\n- Ada Okafor\n2. José García\n",
        "Ada Okafor, José García",
        "Ada Okafor, host\nGarcía, José\n",
        'Role;Name\nhost;Ada Okafor\n;\nguest;"García, José"\n',
        "Who is on the show\n\nname,role\nAda Okafor,host\nname,role\nJosé García,guest\n",
        'name,bio\nAda Okafor,"Pilot\nHarbour Trust"\nJosé García,Clerk\n',
    ],
)
def test_a_roster_reads_the_same_however_it_is_typed(tmp_path, text):
    assert read_roster(write(tmp_path / "roster.txt", text)) == ("Ada Okafor", "José García")


def test_an_empty_roster_is_refused(tmp_path):
    with pytest.raises(RolecallError, match="from 1 to 2,000 names"):
        read_roster(write(tmp_path / "roster.txt", "name\n"))


@pytest.mark.parametrize("name", ["a-fixes.jsonl", "z-fixes.jsonl"])
def test_speaker_events_in_another_file_reach_their_conversation(tmp_path, name):
    shutil.copy(MEETING, tmp_path)
    [alone] = only(Labels, rolecall.replay(tmp_path))
    write(tmp_path / name, encode_event(SpeakerUpdate(alone.conversation_id, "Wei Zhang", name="Zhang Wei")).decode())
    assert speakers(rolecall.replay(tmp_path))["Wei Zhang"].name == "Zhang Wei"


def test_a_second_sheet_adds_to_the_first_and_wins_where_they_differ(tmp_path):
    header = "conversation,speaker,name\n"
    first = write(tmp_path / "1.csv", f"{header}talk-show,SPEAKER_01,Lena Voss\n,SPEAKER_03,Bo Kim\n")
    second = write(tmp_path / "2.csv", f"{header}talk-show,SPEAKER_03,Bo Kimura\n")
    found = speakers(rolecall.replay(SHOW, labels=[first, second]))
    assert (found["SPEAKER_01"].name, found["SPEAKER_03"].name) == ("Lena Voss", "Bo Kimura")


def test_two_names_for_one_speaker_are_refused(tmp_path):
    sheet = write(tmp_path / "l.csv", "conversation,speaker,name\ntalk-show,SPEAKER_01,Lena\n,SPEAKER_01,Bo\n")
    with pytest.raises(RolecallError, match=r"l\.csv:3: SPEAKER_01 has been given another name above"):
        rolecall.replay(SHOW, labels=sheet)


@pytest.mark.parametrize("name", ["./meeting.vtt", "examples/meeting", "examples\\meeting.vtt", str(MEETING)])
def test_labels_may_call_a_file_by_any_path_to_it(tmp_path, monkeypatch, name):
    monkeypatch.chdir(MEETING.parent)
    sheet = write(tmp_path / "l.csv", f"file,speaker,full name\n{name},Tom Brennan,Thomas Brennan\n")
    assert speakers(rolecall.replay("meeting.vtt", labels=sheet))["Tom Brennan"].name == "Thomas Brennan"
