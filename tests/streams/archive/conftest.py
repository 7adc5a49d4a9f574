import pytest

from rolecall.archive import Archive


@pytest.fixture
def archive(tmp_path, model):
    with Archive(tmp_path / "shows.db", create=True) as opened:
        yield opened
