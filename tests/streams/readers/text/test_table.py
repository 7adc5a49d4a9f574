import pytest

SAID = [("Ada", "Well, we sail."), ("Ben", "Good.")]


@pytest.mark.parametrize(
    "text",
    [
        'Speaker,Start,End,Text\nAda,3601.5,3603,"Well, we sail."\nBen,3604,3605.25,Good.',
        "speaker,start,end,text\nAda,1:00:01.5,1:00:03,Well, we sail.\nBen,60:04,60:05.25,Good.",
        "Board, 3 May\n\nSPEAKER;START;END;TEXT;\n;;;;\nAda;3601,5;3603;Well, we sail.;\n\nBen;3604;3605,25;Good.;",
        "sep=;\nname;begin;duration;utterance\nAda;3.601,5;1,5;Well, we sail.\nBen;3.604;1,25;Good.",
        'text,speaker_id,Start (ms),End (ms)\n"Well, we sail.",Ada,"3,601,500","3,603,000"\nGood.,Ben,3604000,3605250',
        "start\tend\tspeaker\ttext\n3601500\t3603000\tAda\tWell, we sail.\n3604000\t3605250\tBen\tGood.",
        'Speaker Name,In,Out,Text\nAda,01:00:01:15,1:00:03 AM,"Well, we sail."\nBen,1h 0m 4s,3605.25s,Good.',
        "| who | from | to | text |\n|-|-|-|-|\n| Ada | 3601.5 | 3603 | Well, we sail. |\n|Ben|3604|3605.25|Good.|",
    ],
)
def test_the_same_table_however_it_is_written(reading, text):
    result = reading(text)
    assert (result.said, result.times) == (SAID, [(3601.5, 3603), (3604, 3605.25)])
    assert result.reasons == result.warnings == ""


@pytest.mark.parametrize(("times", "end"), [("900;1,250", 1250), ("0,900;1,250", 1.25), ("1;1,250", 1.25)])
def test_a_comma_groups_thousands_only_if_the_order_of_times_says_so(reading, times, end):
    assert reading(f"start_s;end_s;text\n{times};Hello.").times[0][1] == end


def test_dates_count_from_the_first(reading):
    text = "timestamp,speaker,text\n2025-05-03T23:59:58Z,Ada,One.\n2025-05-04T00:00:03Z,Ben,Two."
    assert reading(text).times == [(0, None), (5, None)]


def test_a_range_in_one_column(reading):
    assert reading("Timestamp,Text\n00:01 - 00:04,Hello.").times == [(1, 4)]


def test_a_tsv_quotes_nothing(reading):
    result = reading('start\tend\ttext\n0\t2000\t"We sail.\n2000\t4000\tAt dawn."\n')
    assert result.said == [(None, '"We sail.'), (None, 'At dawn."')]


def test_a_field_may_run_over_lines(reading):
    assert reading('speaker,text\nAda,"Well,\nwe sail."\nBen,Good.').said == SAID


def test_names_roles_and_conversations(reading):
    result = reading("conversation_id,speaker,name,role,text\na,1,Ada,Host,Hi.\nb,2,Ben,Pilot,Hello.")
    assert result.people == {"1": ("Ada", "Host", "host"), "2": ("Ben", "Pilot", None)}
    assert [event.conversation_id for event in result.opens] == ["a", "b"]


def test_a_bad_time_or_row_does_not_cost_the_rest(reading):
    result = reading("speaker,start,text\nAda,1,One.\nBen,soon,Two.\nAda\nAda,3,Three.")
    assert len(result.said) == 3
    assert "'soon' at line 3" in result.warnings
    assert result.rejected[0].source.endswith(":4")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ada,1.0,2.0,Hello.\nBen,2.0,3.0,Hi.", "needs a header row"),
        ('speaker,text\nAda,"Hello.\nBen,Hi.\nAda,Bye.', "line 2: a quotation mark"),
        ("speaker,start,text\nAda,noon,Hello.", "line 2: 'noon' is not a time"),
        ("speaker,start,text\n", "no speech found"),
    ],
)
def test_what_cannot_be_told_is_refused_with_the_cause(reading, text, cause):
    assert cause in reading(text).reasons


@pytest.mark.parametrize(
    "table",
    [
        "speaker,text\nAda Li,One.\n,Two.\nBen,Three.",
        "speaker,text\nAda Li:,One.\nada li,Two.\nBen:,Three.",
        "start,text\n0,Ada Li: One.\n1,Two.\n2,Ben: Three.",
        "start\ttext\n0\t[Ada Li]: One.\n1\t[Ada Li]: Two.\n2\t[Ben]: Three.",
    ],
    ids=["only changes named", "typed loosely", "names in the text", "WhisperX"],
)
def test_ways_to_name_a_rows_speaker(reading, table):
    assert reading(table).said == [("Ada Li", "One."), ("Ada Li", "Two."), ("Ben", "Three.")]


def test_an_empty_speaker_is_nobody_where_each_row_is_named(reading):
    assert reading("speaker,text\nAda,One.\nAda,Two.\n,Three.").said[2] == (None, "Three.")


def test_channels_stand_in_for_speakers(reading):
    assert reading("channel,text\n0,One.\n1,Two.").said == [("ch_0", "One."), ("ch_1", "Two.")]


@pytest.mark.parametrize(
    "text",
    [
        'speaker,text\n"JAKE SMITH, HOST",One.\nSMITH,Two.',
        "00:01.000 --> 00:02.000\nJAKE SMITH, HOST: One.\n\n00:02.000 --> 00:03.000\nSMITH: Two.",
    ],
)
def test_network_labels_are_one_person_outside_prose_too(reading, text):
    result = reading(text)
    assert result.said == [("JAKE SMITH", "One."), ("JAKE SMITH", "Two.")]
    assert result.people == {"JAKE SMITH": ("Jake Smith", "HOST", "host")}
