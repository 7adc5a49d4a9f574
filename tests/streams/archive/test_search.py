import pytest
from hypothesis import given
from hypothesis import strategies as st

from rolecall.archive import ArchiveError, Scope
from tests.streams.archive.episodes import add

SAID = [
    "The levee gave way near the café.",
    "Way back, the levee held OR so they say.",
    "Don't vaccinate? Vaccines work.",
    "我们今天谈谈房价的问题。",
    "這是中國，人民很關心房價。",
    "我用iPhone看新闻",
    "Die Straße ist naß.",
]


@pytest.fixture
def spoken(archive):
    add(archive, "talk", *(("Ada Okafor", text) for text in SAID))
    return archive


@pytest.mark.parametrize(
    ("query", "seqs"),
    [
        ("LEVEE", [0, 1]),
        ("way levee", [0, 1]),
        ('"gave way"', [0]),
        ("“gave way”", [0]),
        ('"way gave"', []),
        ("lev", []),
        ("vaccin*", [2]),
        ("cafe", [0]),
        ("don’t", [2]),
        ("levee OR café", []),
        ("held OR", [1]),
        ("NOT levee", []),
        ('levee"', [0, 1]),
        ("text:levee", []),
        ("'; DROP TABLE speech; --", []),
        ("房价", [3, 4]),
        ("房價 问题", [3]),
        ("房", [3, 4]),
        ("价房", []),
        ("国人", []),
        ("中国，人民", [4]),
        ("ＩＰＨＯＮＥ", [5]),
        ("用iphone看", [5]),
        ("strasse", [6]),
        ("", []),
        ("*", []),
    ],
)
def test_what_a_query_finds(spoken, query, seqs):
    assert [hit.seq for hit in spoken.search.hits(query)] == seqs


def test_no_query_is_a_syntax_error(spoken):
    @given(st.lists(st.sampled_from([*"\"'*()^:+-{}, \0＂\udc80", "NEAR", "AND", "levee", "房"]) | st.text(max_size=3)))
    def check(parts):
        assert {hit.text for hit in spoken.search.hits("".join(parts))} <= set(SAID)

    check()
    with pytest.raises(ArchiveError, match="at most 1,000 characters"):
        spoken.search.hits("levee " * 200)


@pytest.fixture
def seasons(archive):
    chatter = [("Chiyo Mori", "Tax, tax.")] * 300
    add(archive, "b", ("Ada Okafor", "Tax is up."), ("Bruno Keller", "Tax!"), programme="News", date="2024-02-01")
    add(archive, "undated", ("Ada Okafor", "No tax."), programme="News")
    add(archive, "c", *chatter, programme="Chat", date="2024-01-15")
    add(archive, "a", ("Ada Okafor", "Rain."), ("Bruno Keller", "A tax."), programme="News", date="2024-01-01")
    add(archive, "dry", ("Ada Okafor", "Sun."), programme="News", date="2024-01-01")
    return archive


def places(hits):
    return [f"{hit.conversation_id}{hit.seq}" for hit in hits]


def test_the_newest_show_comes_first_and_filters_narrow_it(seasons):
    hits, bruno = seasons.search.hits, seasons.people.called("Keller")
    assert places(hits("tax", limit=3)) == ["b0", "b1", "c0"]
    assert places(hits("tax", offset=301)) == ["c299", "a1", "undated0"]
    assert places(hits("tax", Scope("news"))) == ["b0", "b1", "a1", "undated0"]
    assert places(hits("tax", Scope(until="2024-01-01"))) == ["a1"]
    assert places(hits("tax", Scope(since="2024-02-01"))) == ["b0", "b1"]
    assert places(hits("tax", person=bruno)) == ["b1", "a1"]
    assert sum(map(len, seasons.search.all_hits("tax"))) == 304


def test_a_hit_says_who_where_and_when(seasons):
    [hit] = seasons.search.hits('"a tax"')
    assert (hit.name, hit.role, hit.start, hit.advert) == ("Bruno Keller", "guest", 10, False)
    assert (hit.programme, hit.date, bool(hit.topic)) == ("News", "2024-01-01", True)


def test_matches_are_counted_by_person_and_by_date(seasons):
    by_person = seasons.search.count_by_person("tax", Scope(since="2024-01-01"))
    assert [(each.name, each.utterances, each.conversations) for each in by_person] == [
        ("Chiyo Mori", 300, 1),
        ("Bruno Keller", 2, 2),
        ("Ada Okafor", 1, 1),
    ]
    by_date = seasons.search.count_by_date("tax", Scope("News"))
    assert [(each.date, each.utterances, each.all_utterances, each.all_conversations) for each in by_date] == [
        ("2024-01-01", 1, 3, 2),
        ("2024-02-01", 2, 2, 1),
        (None, 1, 1, 1),
    ]


def test_an_ambiguous_date_is_refused():
    with pytest.raises(ArchiveError, match="2026-03-31"):
        Scope(since="01/02/2024")


@pytest.mark.parametrize("query", ["美国，中国", "美国、中国", "river,levee", '"sand chan"*', "1,000"])
def test_commas_part_a_querys_words_and_a_phrase_may_end_in_a_stem(archive, query):
    said = ["The levee, the sand channel and 1,000 miles of river, 中国和美国。", "Sand, 1 river and 000 in 中国。"]
    add(archive, "a", *(("Ada Okafor", text) for text in said))
    assert [hit.seq for hit in archive.search.hits(query)] == [0]
