"""The word lists that were written for this project. Readers import this, so it loads neither numpy nor numba."""

from functools import cache
from pathlib import Path

from rolecall_models.text.lists import read_lists


@cache
def given_names() -> dict[str, str]:
    """Common given names, each with its usual form: "jim" is "james"."""
    families = (forms.split("/") for forms in Path(__file__).with_name("given_names.txt").read_text("utf-8").split())
    return {form: forms[0] for forms in families for form in forms}


@cache
def class_lists() -> dict[str, list[str]]:
    """The phrases of each word class, by its name."""
    return read_lists(Path(__file__).with_name("word_classes.txt"))
