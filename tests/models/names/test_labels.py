import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rolecall_models.names.labels import name_in_label


@pytest.mark.parametrize(
    ("label", "name", "title"),
    [
        ("SEN. ADA OKAFOR", "Ada Okafor", "Sen."),
        ("SEN. ADA OKAFOR (D), OHIO", "Ada Okafor", "Sen., OHIO"),
        ("Ada Okafor", "Ada Okafor", None),
        ("OKAFOR", "Okafor", None),
        ("Okafor, Ada", "Ada Okafor", None),
        ("Mr. TALVIK", "Talvik", "Mr."),
        ("DR.TALVIK", "Talvik", "Dr."),
        ("Mr. TALVIK of Ohio", "Talvik", "Mr., of Ohio"),
        ("Ms. DeLAURO", "DeLauro", "Ms."),
        ("McKAY", "McKay", None),
        ("IMRE MCKAY-O'NEIL", "Imre McKay-O'Neil", None),
        ("JORIS VAN DER MEULEN", "Joris van der Meulen", None),
        ("JD TALVIK III", "JD Talvik III", None),
        ("IMRE TALVIK, JR.", "Imre Talvik Jr.", None),
        ("ZOË ÅKESSON", "Zoë Åkesson", None),
        ("FORMER PRIME MINISTER IMRE TALVIK", "Imre Talvik", "Former Prime Minister"),
        ("SECRETARY OF STATE ADA OKAFOR", "Ada Okafor", "Secretary of State"),
        ("CHIEF JUSTICE TALVIK", "Talvik", "Chief Justice"),
        ("Ada Judge", "Ada Judge", None),
        ("Mr. Lord", "Lord", "Mr."),
        ("陳志明議員", "陳志明", "議員"),
        ("主持人 王磊", "王磊", "主持人"),
    ],
)
def test_a_name_and_its_title_come_apart(label, name, title):
    assert name_in_label(label) == (name, title)


@pytest.mark.parametrize(
    "label",
    ["THE CLERK", "Chairman", "CO-HOST", "Mr. Speaker", "The PRESIDENT pro tempore", "Guest B", "主席", "主持人"],
)
def test_an_office_is_a_title_alone(label):
    assert name_in_label(label) == (None, label)


@pytest.mark.parametrize(
    "label",
    [
        "Me",
        "THEM",
        "you",
        "Others",
        "R_S1",
        "SPEAKER_00",
        "Speaker A",
        "UNIDENTIFIED MALE",
        "Female Voice",
        "AB",
        "",
        "我",
    ],
)
def test_these_labels_say_nothing(label):
    assert name_in_label(label) == (None, None)


@given(st.lists(st.sampled_from(["MR.", "of", "the", ",", "(", ")", "Ada", "X", "ß", "王", "主席", "3", "JR", "."])))
def test_any_label_gives_a_tidy_name_or_none(words):
    name, _ = name_in_label(" ".join(words))
    assert name is None or name == " ".join(name.split()) != ""


def test_readers_can_import_it_without_the_kernels():
    check = "import sys, rolecall_models.names.labels; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
