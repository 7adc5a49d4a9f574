import csv
import gzip
import io
import json
import subprocess
import sys

import pytest
from msgspec.structs import replace

import rolecall
from rolecall import Close, Labels, Rejected, SpeakerUpdate, Utterance
from rolecall.events import encode_event
from rolecall.results import decode_result
from tests.support import MEETING, SHOW, labels_of, only, parse, run, utterances_of

pytestmark = pytest.mark.usefixtures("model")


def write_events(path, events):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"".join(encode_event(event) + b"\n" for event in events))
    return path


def without_source(results):
    return [replace(result, id="", source=None) if hasattr(result, "source") else result for result in results]


def test_the_command_python_gzip_and_standard_input_agree(tmp_path):
    expected = list(rolecall.replay(SHOW, snapshot_every=50))
    packed = tmp_path / "show.jsonl.gz"
    packed.write_bytes(gzip.compress(SHOW.read_bytes()))
    for source in (SHOW, packed, "-"):
        done = run("replay", source, "--format", "jsonl", "--snapshot-every", 50, stdin=SHOW.read_bytes())
        assert (done.returncode, without_source(parse(done.stdout))) == (0, without_source(expected))


def test_standard_input_is_answered_before_it_ends():
    command = [sys.executable, "-m", "rolecall", "replay", "-", "--format", "jsonl", "--snapshot-every", "1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(encode_event(Utterance("live", "Good evening.", 7, "A")) + b"\n")
        process.stdin.flush()
        assert decode_result(process.stdout.readline()).seq == 7
        process.communicate()


def test_a_flag_is_also_a_variable(monkeypatch):
    monkeypatch.setenv("ROLECALL_FORMAT", "jsonl")
    monkeypatch.setenv("ROLECALL_GENRE", "meeting")
    assert parse(run("replay", SHOW).stdout)[-1].genre == "meeting"


def test_bad_lines_and_files_are_reported_with_their_place_and_the_rest_is_analysed(tmp_path):
    talk = tmp_path / "talk.jsonl"
    first = Utterance("talk", "Hello.", 0, "A", 0, 1)
    lines = [
        encode_event(first),
        b"{oops",
        encode_event(replace(first, text="", start=900, end=901)),
        encode_event(replace(first, seq=1)),
    ]
    talk.write_bytes(b"\n".join(lines))
    done = run("replay", tmp_path / "absent.vtt", talk, "--format", "jsonl")
    results = parse(done.stdout)
    assert done.returncode == 1
    assert [result.source for result in only(Rejected, results)] == [f"{tmp_path}/absent.vtt", f"{talk}:2", f"{talk}:3"]
    assert f"{talk}:3: seq 0 is already used" in done.stderr
    assert only(Labels, results)[0].utterances == 2


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_gives_the_same_results_on_any_number_of_cores_and_joins_a_split_conversation(tmp_path, jobs):
    for number in range(30):
        write_events(tmp_path / "shows" / f"{number:02}.jsonl", utterances_of(SHOW, f"show-{number}"))
    whole = utterances_of(MEETING, "split")
    write_events(tmp_path / "a.jsonl", whole[:100])
    write_events(tmp_path / "z.jsonl", whole[100:])
    (tmp_path / "shows" / "10-bad.json").write_text("{}")
    done = run("replay", tmp_path, "--format", "jsonl", "--jobs", jobs)
    labels = only(Labels, parse(done.stdout))
    assert done.returncode == 1
    assert [result.conversation_id for result in labels] == ["split", *(f"show-{number}" for number in range(30))]
    assert without_source(labels[:1]) == without_source([labels_of(whole)])
    assert [(each.source, each.programme) for each in labels[:2]] == [("a.jsonl", None), ("shows/00.jsonl", "shows")]


def test_a_large_event_file_gives_the_same_output_on_any_number_of_cores(tmp_path):
    talks = [utterances_of(SHOW, f"show-{number}") for number in range(31)]
    events = [said for turn in zip(*talks, strict=True) for said in turn]
    events += [
        Close("show-8"),
        replace(talks[7][0], text="", start=5000, end=5001),
        SpeakerUpdate("show-8", "SPEAKER_01", name="Ada"),
    ]
    path = write_events(tmp_path / "all.jsonl", events)
    path.write_bytes(path.read_bytes() + b"{oops")
    alone, shared = (run("replay", path, "--format", "jsonl", "--snapshot-every", 4, "--jobs", jobs) for jobs in (1, 3))
    assert path.stat().st_size > 1_000_000
    assert (shared.returncode, shared.stdout, shared.stderr) == (1, alone.stdout, alone.stderr)
    assert [len(only(kind, parse(shared.stdout))) for kind in (Labels, Rejected)] == [32, 2]


def test_a_folder_says_which_show_each_row_is_from_and_include_picks_its_files(tmp_path):
    (tmp_path / "Stand-up").mkdir()
    (tmp_path / "Stand-up" / "2024-03-01.vtt").write_bytes(MEETING.read_bytes())
    (tmp_path / "Stand-up" / "notes.txt").write_text("Buy milk.")
    rows = csv.DictReader(io.StringIO(run("replay", tmp_path, "--include", "*.vtt", "--format", "csv").stdout))
    shows = {(row["source"], row["programme"], row["date"]) for row in rows}
    assert shows == {("Stand-up/2024-03-01.vtt", "Stand-up", "2024-03-01")}


def test_mentions_are_shown_and_a_long_conversation_is_split(tmp_path):
    (tmp_path / "terms.txt").write_text("sand channel\n")
    shown = run("replay", SHOW, "--watch", tmp_path / "terms.txt").stdout
    assert "1:26  [sand channel]  Daniel Reyes: That levee sits" in shown
    rows = list(
        csv.DictReader(io.StringIO(run("replay", SHOW, "--split-every", 240, "--format", "utterances-csv").stdout))
    )
    assert [row["text"] for row in rows] == [said.text for said in utterances_of(SHOW)]
    assert "talk-show~part3" in {row["conversation_id"] for row in rows}


def test_a_warning_that_many_conversations_share_is_counted(tmp_path):
    talks = write_events(tmp_path / "talks.jsonl", [Utterance(str(number), "Hello.") for number in range(25)])
    *shown, counted = run("replay", talks).stderr.splitlines()
    assert (len(shown), counted.startswith("rolecall: 20 more: The transcript has no speaker labels")) == (5, True)


def test_an_empty_folder_or_a_wrong_model_is_a_clear_error(tmp_path):
    assert "no transcripts in" in run("replay", tmp_path).stderr
    done = run("replay", SHOW, "--model", tmp_path)
    assert (done.returncode, "is not a model folder" in done.stderr) == (1, True)


def test_text_cannot_control_the_terminal_or_run_in_a_spreadsheet(tmp_path):
    names = ["=1+1", " @SUM(A1)", "x;=1+1", "\x1b[2Jwiped", "-", 'Ada, "the" chair']
    talk = write_events(tmp_path / "talk.jsonl", [Utterance("+c", "Hello.", speaker=name) for name in names])
    assert "\x1b" not in run("replay", talk).stdout
    rows = list(csv.DictReader(io.StringIO(run("replay", talk, "--format", "csv").stdout)))
    assert [row["speaker"] for row in rows] == ["'=1+1", "' @SUM(A1)", "x;'=1+1", "\x1b[2Jwiped", "'-", names[-1]]
    assert (rows[0]["conversation_id"], rows[0]["interruptions_made"]) == ("'+c", "")


def test_topics_export_as_rows_and_as_chapters():
    topics = only(Labels, rolecall.replay(SHOW))[0].topics
    rows = csv.DictReader(io.StringIO(run("replay", SHOW, "--format", "topics-csv").stdout))
    assert [int(row["seq"]) for row in rows] == [topic.seq for topic in topics]
    chapters = json.loads(run("replay", SHOW, "--format", "json-chapters").stdout)["chapters"]
    assert [(chapter["startTime"], chapter["endTime"]) for chapter in chapters] == [(t.start, t.end) for t in topics]
    header, *cues = run("replay", SHOW, "--format", "vtt-chapters").stdout.split("\n\n")
    assert (header, [cue.splitlines()[2] for cue in cues]) == ("WEBVTT", [chapter["title"] for chapter in chapters])


def test_chapter_times_past_an_hour_are_written_in_full(tmp_path):
    talk = write_events(tmp_path / "talk.jsonl", [Utterance("talk", "Yes.", 0, "A", 59.9996, 3725.5)])
    assert "\n00:01:00.000 --> 01:02:05.500\nTopic 1\n" in run("replay", talk, "--format", "vtt-chapters").stdout


def test_chapters_need_one_conversation_with_times(tmp_path):
    untimed = write_events(tmp_path / "talk.jsonl", [Utterance("talk", "Hello.")])
    assert "chapters need times" in run("replay", untimed, "--format", "vtt-chapters").stderr
    assert "holds one conversation" in run("replay", SHOW, MEETING, "--format", "json-chapters").stderr


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numba", "numpy", "faust", "aiohttp", "redis"}),
        (["replay", MEETING], {"gensim", "sklearn", "faust", "aiohttp"}),
    ],
)
def test_a_command_imports_nothing_heavy_that_it_does_not_use(monkeypatch, arguments, unwanted):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {line.rpartition("|")[2].strip() for line in run(*arguments).stderr.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


def test_refusals_keep_their_lines_among_many_interleaved_conversations(tmp_path):
    events = [{"conversation_id": f"c{n % 7}", "seq": n, "start": n, "text": "So it goes."} for n in range(30_000)]
    for line in (9_001, 27_002):
        events[line - 1] |= {"seq": (line - 1) % 7, "text": ""}
    (tmp_path / "many.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    refused = only(Rejected, rolecall.replay(tmp_path / "many.jsonl"))
    assert sorted(int(result.source.rpartition(":")[2]) for result in refused) == [9_001, 27_002]
