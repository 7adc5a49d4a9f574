import pytest

EXAMINATION = """\
THE COURT:  You may begin.
          CROSS-EXAMINATION
BY MR. MARSH:
     Q{0}  Who steered the ferry
on that night?
     A{0}  I did. It was
A rough crossing.
     (Exhibit 4 was marked
for identification.)
     MS. BERG:  Objection.
     Q{0}  Was there fog?
     A{0}  Yes.
BY MS. BERG:
     Q{0}  How thick?
     A{0}  Very.
"""
EXAMINED = [
    ("THE COURT", "You may begin."),
    ("MR. MARSH", "Who steered the ferry on that night?"),
    ("THE WITNESS", "I did."),
    ("THE WITNESS", "It was A rough crossing."),
    ("MS. BERG", "Objection."),
    ("MR. MARSH", "Was there fog?"),
    ("THE WITNESS", "Yes."),
    ("MS. BERG", "How thick?"),
    ("THE WITNESS", "Very."),
]


def paged(text, lines_a_page=6):
    return "".join(
        f"\f{' ' * 30}Page {n // lines_a_page + 1}\nQUAY REPORTING\n\n" * (n % lines_a_page == 0)
        + f"{n % lines_a_page + 1:2}  {line}\n\n"
        for n, line in enumerate(text.splitlines())
    )


@pytest.mark.parametrize("mark", ["", ".", ":"])
@pytest.mark.parametrize("save", [str, paged], ids=["plain", "numbered lines"])
def test_an_examination(reading, mark, save):
    assert reading(save(EXAMINATION.format(mark))).said == EXAMINED


def test_questions_and_answers_with_no_examiner(reading):
    assert reading("Q. Why?\nA. Fog.\nQ. When?\nA. May.\n").said[:2] == [("Q", "Why?"), ("A", "Fog.")]


def test_a_record_that_ends_its_labels_with_a_full_stop(reading):
    result = reading("""\
          The ACTING PRESIDENT pro tempore. The clerk will read.
          Mr. MARSH of Maine (interrupting). I yield to
        Mr. Berg. He knows ferries.
          Mr. Berg. Thank you.
        [[Page S12]]
          The ACTING PRESIDENT pro tempore (Ms. Okafor). Order.
          Mr. MARSH. So.
        """)
    president = "The ACTING PRESIDENT pro tempore"
    speakers = [president, "Mr. MARSH", "Mr. MARSH", "Mr. Berg", president, "Mr. MARSH"]
    assert [speaker for speaker, _ in result.said] == speakers
    assert result.people["Mr. MARSH"][:2] == ("Marsh", "Mr.")


def test_labels_that_wrap_or_carry_a_seat(reading):
    minister = "The Under-Secretary of State for Ferries, Bridges and Island Affairs (Mr Ben Marsh)"
    member = "Ada Okafor (Quay, North and Isles) (Ind)"
    wrapped = minister.replace(" Island", "\nIsland")
    result = reading(f"{member}: Why?\n\n{wrapped}: Fog.\n\nAda Okafor: Again?\n\nMr Marsh: Yes.\n\nMrs Marsh: No.\n")
    assert [speaker for speaker, _ in result.said] == [member, minister, member, minister, "Mrs Marsh"]
    assert [result.people[label][0] for label in (member, minister)] == ["Ada Okafor", "Ben Marsh"]


@pytest.mark.parametrize(
    ("first", "second", "mark"),
    [
        ("Mr. MARSH", "The PRESIDING OFFICER", "."),
        ("THE MAYOR", "AUDIENCE", ":"),
        ("Ada Li", "Moderator", ":"),
        ("Ada", "Ben", ":"),
    ],
)
def test_a_long_speech_with_only_two_labels(reading, first, second, mark):
    result = reading(f"On ferries\n\n{first}{mark} " + "We must sail on.\n\n" * 60 + f"{second}{mark} Thank you.\n")
    assert [speaker for speaker, _ in result.said] == [first] * 60 + [second]


def test_names_on_lines_of_their_own_recur_with_and_without_a_seat(reading):
    labels = [
        "Ada Okafor (Quay) (Ind)",
        "The Minister for Ferries (Ben Marsh)",
        "Mr Speaker",
        "Ada Okafor",
        "Ben Marsh",
    ]
    result = reading("".join(f"{label}\n\nSo be it.\n\n" for label in labels))
    assert [speaker for speaker, _ in result.said] == [*labels[:3], *labels[:2]]


def test_a_heading_in_capitals_is_not_speech(reading):
    result = reading("Ada: Go on.\nSTATEMENT OF BEN MARSH\nOF THE HARBOUR TRUST\nBen: Thanks.\nAda: So.\n")
    assert [(u.text, u.opens) for u in result.utterances] == [("Go on.", None), ("Thanks.", "topic"), ("So.", None)]


@pytest.mark.parametrize("layout", ["5:{n} {line}", "·{n}· · ·{line}", "{n:2}   {line:30}   10:00:{n}5"])
def test_the_margins_of_a_deposition_are_not_speech(reading, layout):
    lines = ["BY MS. LEE:", "Q. Is it", "your boat?", "A. No.", "Q. Whose?"]
    result = reading("\n".join(layout.format(n=n, line=line) for n, line in enumerate(lines, 1)))
    assert result.said == [("MS. LEE", "Is it your boat?"), ("THE WITNESS", "No."), ("MS. LEE", "Whose?")]
