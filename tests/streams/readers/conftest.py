import json
from textwrap import dedent

import pytest

from tests.streams.readers.readings import Reading


@pytest.fixture
def reading(tmp_path):
    """Save bytes, text or a JSON value under a name that gives no hint of the format, and read it."""

    def save_and_read(content, input_format=None, name="talk.dat"):
        if not isinstance(content, bytes | str):
            content = json.dumps(content)
        path = tmp_path / name
        path.write_bytes(dedent(content).encode() if isinstance(content, str) else content)
        return Reading(path, input_format)

    return save_and_read
