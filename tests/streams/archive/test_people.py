import pytest

from rolecall import Utterance
from rolecall.archive import ArchiveError, Scope
from tests.streams.archive.episodes import add, add_cast, cast, record


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("PRESIDENT DONALD TRUMP", "Donald J. Trump"),
        ("Sen. Ted Cruz (R-TX)", "Cruz, Ted"),
        ("José García", "JOSE GARCIA"),
        ("J.D. Vance", "JD Vance"),
        ("Al Gore", "AL GORE"),
        ("陳志明議員", "陈志明"),
    ],
)
def test_spellings_of_one_name_are_one_person(archive, one, other):
    add_cast(archive, "a", one)
    add_cast(archive, "b", other)
    assert [count for _, count in cast(archive)] == [2]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Donald Trump", "Melania Trump"),
        ("Donald Trump", "Donald Trump Jr."),
        ("Donald Trump", "Donald Tusk"),
        ("Donald Trump", "Trump"),
        ("John", "John"),
        ("Mr. Van Hollen", "Van Hollen"),
        ("王先生", "王先生"),
    ],
)
def test_a_shared_given_name_or_surname_is_not_enough(archive, one, other):
    add_cast(archive, "a", "Ada Okafor", one, programme="News")
    add_cast(archive, "b", "Ada Okafor", other, programme="News")
    assert sorted(count for _, count in cast(archive)) == [1, 1, 2]


@pytest.mark.parametrize(
    ("names", "people"),
    [
        (["PRESIDENT DONALD TRUMP", "TRUMP"], ["Donald Trump"]),
        (["Donald Trump", "Melania Trump", "TRUMP"], ["Donald Trump", "Melania Trump", "Trump"]),
        (["Donald Trump", "Melania Trump", "M. TRUMP"], ["Donald Trump", "Melania Trump"]),
        (["Donald Trump", "MRS. TRUMP"], ["Donald Trump", "Trump"]),
        (["John Smith", "John"], ["John", "John Smith"]),
        (["Alexandria Ocasio-Cortez", "OCASIO-CORTEZ"], ["Alexandria Ocasio-Cortez"]),
    ],
)
def test_a_surname_is_the_one_full_name_beside_it(archive, names, people):
    add_cast(archive, "a", *names)
    assert cast(archive) == [(name, 1) for name in people]


def test_labels_that_are_names_count_and_others_do_not(archive):
    labels = ["SPEAKER_00", "UNIDENTIFIED MALE", "Host", "ADA OKAFOR", "A"]
    archive.writer().add([record([Utterance("a", "Yes.", seq, label) for seq, label in enumerate(labels)])])
    assert cast(archive) == [("Ada Okafor", 1)]


def test_a_host_with_one_name_is_one_person_within_a_programme(archive):
    for key, programme in (("a", "Tech"), ("b", "Tech"), ("c", "Food")):
        add_cast(archive, key, "Adam", programme=programme)
    assert cast(archive) == [("Adam", 1), ("Adam", 2)]


def test_appearances_roles_and_airtime_follow_the_filters(archive):
    add(archive, "a", ("Ada Okafor", "One."), ("Ada Okafor", "Two."), programme="News", date="2024-01-01")
    add_cast(archive, "b", "Bruno Keller", "Dr. Ada Okafor", programme="Chat", date="2024-03-01")
    ada = archive.people.ranked()[0]
    assert (ada.name, ada.talk_time, ada.roles) == ("Ada Okafor", 30, {"host": 1, "guest": 1})
    assert [seen.conversation_id for seen in archive.people.appearances(ada.person)] == ["b", "a"]
    assert archive.people.get(ada.person, Scope("Chat")).talk_time == 10
    assert cast(archive, scope=Scope(until="2024-02-29")) == [("Ada Okafor", 1)]
    assert cast(archive, words="kell") == [("Bruno Keller", 1)]


def test_a_join_holds_for_what_is_added_or_replaced_later_and_can_be_undone(archive):
    add_cast(archive, "a", "James Acosta")
    add_cast(archive, "b", "Jim Acosta")
    archive.join(archive.people.called("Jim Acosta"), archive.people.called("James Acosta"))
    add_cast(archive, "c", "JAMES ACOSTA")
    add_cast(archive, "a", "James Acosta", title="Replaced")
    assert cast(archive) == [("Jim Acosta", 3)]
    archive.part(archive.people.called("Acosta"), name="James Acosta")
    add_cast(archive, "d", "James Acosta")
    assert cast(archive) == [("James Acosta", 3), ("Jim Acosta", 1)]


def test_namesakes_stay_parted_by_programme_or_conversation(archive):
    for key, programme in (("a", "News"), ("b", "Sport"), ("c", "Sport"), ("d", "News")):
        add_cast(archive, key, "John Smith", programme=programme)
    john = archive.people.called("John Smith")
    once = archive.part(john, conversation_id="c")
    sporting = archive.part(john, programme="sport")
    add_cast(archive, "e", "John Smith", programme="Sport")
    add_cast(archive, "c", "John Smith", programme="Sport", title="Replaced")
    seen = [sorted(each.conversation_id for each in archive.people.appearances(who)) for who in (john, sporting, once)]
    assert seen == [["a", "d"], ["b", "e"], ["c"]]
    with pytest.raises(ArchiveError, match=f"may be 3 people.*{sporting}"):
        archive.people.called("John Smith")
    with pytest.raises(ArchiveError, match="all of that person's appearances"):
        archive.part(john, programme="News")
    archive.join(john, sporting)
    add_cast(archive, "f", "John Smith", programme="Sport")
    assert cast(archive) == [("John Smith", 1), ("John Smith", 5)]


def test_middle_initials_that_disagree_tell_namesakes_apart(archive):
    add_cast(archive, "a", "George W. Bush", "George H. W. Bush")
    add_cast(archive, "b", "GEORGE H.W. BUSH")
    add_cast(archive, "c", "George W. Bush")
    assert cast(archive) == [("George H. W. Bush", 2), ("George W. Bush", 2)]


@pytest.mark.parametrize("name", ["Audience Member", "The President", "Unidentified Male", "主持人"])
def test_a_description_is_not_one_person_across_shows(archive, name):
    for key in "ab":
        add_cast(archive, key, "Ada Okafor", name)
    assert cast(archive) == sorted([("Ada Okafor", 2), (name, 1), (name, 1)])
