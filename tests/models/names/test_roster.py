import pytest

from rolecall_models.names.roster import Roster

ROSTER = Roster(["Dr. Ada Okafor", "Renée Lindqvist", "James Parker", "James O'Hara", "Mary Quist", "Tobias", "王磊"])


@pytest.mark.parametrize(
    ("heard", "entries"),
    [
        ("Ada", ["Dr. Ada Okafor"]),
        ("Okafor", ["Dr. Ada Okafor"]),
        ("Ada Okafur", ["Dr. Ada Okafor"]),
        ("Renee Lindquist", ["Renée Lindqvist"]),
        ("Jim O’Hara", ["James O'Hara"]),
        ("Jim", ["James Parker", "James O'Hara"]),
        ("Tobias Okonkwo", ["Tobias"]),
        ("王磊", ["王磊"]),
        ("James Baker", []),
        ("Mark", []),
    ],
)
def test_matches(heard, entries):
    assert ROSTER.matches(heard) == entries


def test_blank_and_repeated_entries_do_no_harm():
    assert Roster(["", "?", "Ada Okafor", "Ada Okafor"]).matches("Ada") == ["Ada Okafor"]
