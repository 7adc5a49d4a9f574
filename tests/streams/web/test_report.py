import re
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from rolecall.errors import RolecallError
from rolecall.web.report import ReportWriter, report_name
from tests.streams.web.harness import report_of, show


@pytest.fixture(scope="module")
def labels(model):
    return report_of(model, show("one")[:20])[0]


def test_one_conversation_is_one_file_at_its_latest_revision(labels, tmp_path):
    writer = ReportWriter(tmp_path / "new" / "out.html")
    for revision in (1, 2, 3):
        writer.write([], [(replace(labels, revision=revision), f"revision {revision}")])
    writer.finish()
    assert (tmp_path / "new" / "out.html").read_text() == "revision 3"


def test_several_are_a_folder_whose_index_has_each_once(labels, tmp_path):
    writer = ReportWriter(tmp_path / "out")
    writer.write([], [(replace(labels, title="Early title"), "early")])
    writer.write([], [(replace(labels, conversation_id="two"), "other")])
    writer.write([], [(replace(labels, revision=2, title="Late title"), "late")])
    writer.finish()
    index = (tmp_path / "out" / "index.html").read_text()
    assert {path.read_text() for path in (tmp_path / "out").iterdir()} == {"late", "other", index}
    assert index.count(report_name("one")) == index.count("Late title") == 1
    assert "Early title" not in index


def test_a_folder_can_be_written_again(labels, tmp_path):
    for text in ("first", "second"):
        writer = ReportWriter(tmp_path)
        writer.write([], [(labels, text)])
        writer.finish()
    assert (tmp_path / report_name("one")).read_text() == "second"


def test_no_conversation_writes_nothing(tmp_path):
    ReportWriter(tmp_path).finish()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("existing", "out"), [("talk.vtt", "talk.vtt"), ("index.html", ".")])
def test_somebody_elses_file_is_never_overwritten(tmp_path, existing, out):
    (tmp_path / existing).write_text("precious")
    with pytest.raises(RolecallError, match="is not a report"):
        ReportWriter(tmp_path / out)


def test_several_conversations_cannot_replace_a_file(labels, tmp_path):
    (tmp_path / "out.html").write_text("yesterday")
    writer = ReportWriter(tmp_path / "out.html")
    writer.write([], [(labels, "one")])
    with pytest.raises(RolecallError, match="need a folder"):
        writer.write([], [(replace(labels, conversation_id="two"), "two")])
    assert (tmp_path / "out.html").read_text() == "yesterday"


@given(st.text(min_size=1) | st.sampled_from(["..", "../up", "CON", "index", "a/b\\c", "台" * 512, "𠀀" * 512]))
def test_file_names_are_safe_and_distinct(conversation_id):
    name = report_name(conversation_id)
    assert re.fullmatch(r"\w[\w-]*\.html", name)
    assert len(name.encode()) <= 255
    variants = {conversation_id, conversation_id.swapcase(), f"{conversation_id}/", f"{conversation_id} "}
    assert len({report_name(variant).casefold() for variant in variants}) == len(variants)


def test_memory_does_not_grow_with_the_conversations(labels, tmp_path):
    writer = ReportWriter(tmp_path)
    tracemalloc.start()
    for number in range(500):
        writer.write([], [(replace(labels, conversation_id=f"talk {number}"), f"{number:20000}")])
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    writer.finish()
    assert held < 1_000_000


def test_reports_need_no_web_server():
    check = "import sys, rolecall.web.report; assert 'aiohttp' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
