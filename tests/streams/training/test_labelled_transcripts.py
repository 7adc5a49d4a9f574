from rolecall.training import read_examples
from tests.support import MEETING


def test_dialects_are_fitted_as_their_language():
    [example] = read_examples([MEETING], language="en-GB")
    assert example.language == "en"
