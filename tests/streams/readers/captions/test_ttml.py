import pytest


def ttml(body, head="", parameters=""):
    spaces = 'xmlns="http://www.w3.org/ns/ttml" xmlns:m="urn:metadata" xmlns:p="urn:parameter"'
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<tt {spaces} {parameters}><head>{head}</head><body>{body}</body></tt>'
    )


@pytest.mark.parametrize(
    ("times", "parameters"),
    [
        ('begin="00:00:02.500" end="00:00:04"', ""),
        ('begin="2.5s" dur="1500ms"', ""),
        ('begin="25000000t" end="40000000t"', 'p:tickRate="10000000"'),
        ('begin="00:00:02:12" end="96f"', 'p:frameRate="24"'),
        ('begin="10:00:02:12" end="10:00:04:00"', 'p:frameRate="24" p:timeBase="smpte"'),
    ],
)
def test_each_way_to_give_a_time(reading, times, parameters):
    result = reading(ttml(f"<div><p {times}>We\n <span>sail</span><br/>at dawn.</p></div>", parameters=parameters))
    assert (result.said, result.times) == ([(None, "We sail at dawn.")], [(2.5, 4)])


def test_agents_are_speakers_and_times_nest(reading):
    head = '<m:title>Ferries</m:title><m:agent xml:id="a"><m:name>Ada Li</m:name></m:agent>'
    result = reading(ttml('<div begin="10s" m:agent="a"><p begin="1s" end="2s">Hi.</p></div>', head))
    assert (result.said, result.times, result.opens[0].title) == ([("Ada Li", "Hi.")], [(11, 12)], "Ferries")


def test_broken_xml_is_refused_with_its_place(reading):
    assert "line 2" in reading(ttml("<p>Hi.")).reasons


def test_a_programme_that_starts_at_ten_hours_counts_from_there(reading):
    text = '<tt><body><div><p begin="10:00:02.000" end="10:00:04.000">We sail at dawn.</p></div></body></tt>'
    assert reading(text).times == [(2, 4)]
