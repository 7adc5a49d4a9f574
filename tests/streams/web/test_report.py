import json
import re
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from rolecall.errors import RolecallError
from rolecall.web.report import ReportData, ReportWriter, report_name
from rolecall.web.standalone_page import GENERATOR, read_summary
from tests.streams.web.harness import event, show, write_reports
from tests.support import SHOW, labels_of, run


def talks(*names):
    return [line for name in names for line in show(name)[:3]]


def listed(folder):
    rows = json.loads(re.search(r'id="data">(.*?)</script>', (folder / "index.html").read_text(), re.DOTALL)[1])
    assert all((folder / name).is_file() for name, _ in rows)
    return sorted(row["title"] or row["conversation_id"] for _, row in rows)


def test_one_conversation_is_one_file_at_its_latest_revision(model, tmp_path):
    events = [*talks("one"), event("close", "one"), event("open", "one", title="Late title")]
    write_reports(ReportWriter(tmp_path / "new" / "out.html"), model, events)
    assert read_summary(tmp_path / "new" / "out.html").title == "Late title"


def test_several_are_a_folder_whose_index_has_each_once(model, tmp_path):
    events = [*talks("one", "two"), event("close", "one"), event("close", "two"), event("open", "one", title="Late")]
    write_reports(ReportWriter(tmp_path / "out"), model, events)
    assert listed(tmp_path / "out") == ["Late", "two"]
    assert len(list((tmp_path / "out").iterdir())) == 3


def test_the_index_lists_every_report_in_the_folder_and_nothing_else(model, tmp_path):
    write_reports(ReportWriter(tmp_path), model, talks("a", "b", "c", "gone"))
    (tmp_path / report_name("gone")).unlink()
    (tmp_path / "copy.html").write_bytes((tmp_path / report_name("a")).read_bytes())
    (tmp_path / report_name("cut short")).write_text(GENERATOR)
    (tmp_path / "mine.html").write_bytes(b"\xff my own page")
    (tmp_path / "folder.html").mkdir()
    write_reports(ReportWriter(tmp_path), model, talks("c", "d", "e"))
    assert listed(tmp_path) == ["a", "b", "c", "d", "e"]


def test_the_index_lists_a_report_of_the_first_release(model, tmp_path):
    view = json.dumps({"conversation_id": "old", "title": "Old show", "leader": "A", "speakers": []})
    page = f'{GENERATOR}\n<style>{" " * 256}</style>\n<script type="application/json" id="data">{view}</script>\n'
    (tmp_path / report_name("old")).write_text(page)
    write_reports(ReportWriter(tmp_path), model, talks("new"))
    assert listed(tmp_path) == ["Old show", "new"]


def test_a_slash_makes_a_folder_even_for_one_conversation(model, tmp_path):
    assert run("replay", SHOW, "--report", f"{tmp_path}/out/").returncode == 0
    write_reports(ReportWriter(tmp_path / "out"), model, talks("next"))
    assert len(listed(tmp_path / "out")) == 2


def test_no_conversation_writes_nothing(tmp_path):
    ReportWriter(tmp_path).finish()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("existing", "out", "reason"),
    [("talk.vtt", "talk.vtt", "is not a report"), ("index.html", ".", "is not a report"), ("a", "a/", "is a file")],
)
def test_somebody_elses_file_is_never_overwritten(tmp_path, existing, out, reason):
    (tmp_path / existing).write_text("precious")
    with pytest.raises(RolecallError, match=reason):
        ReportWriter(tmp_path / out, folder=out.endswith("/"))


def test_several_conversations_cannot_replace_a_file(model, tmp_path):
    (tmp_path / "out.html").write_text("yesterday")
    with pytest.raises(RolecallError, match="need a folder"):
        write_reports(ReportWriter(tmp_path / "out.html"), model, talks("one", "two"))
    assert (tmp_path / "out.html").read_text() == "yesterday"


@given(st.text(min_size=1) | st.sampled_from(["..", "../up", "CON", "index", "a/b\\c", "台" * 512, "𠀀" * 512]))
def test_file_names_are_safe_and_distinct(conversation_id):
    name = report_name(conversation_id)
    assert re.fullmatch(r"\w[\w-]*\.html", name)
    assert len(name.encode()) <= 255
    variants = {conversation_id, conversation_id.swapcase(), f"{conversation_id}/", f"{conversation_id} "}
    assert len({report_name(variant).casefold() for variant in variants}) == len(variants)


def test_memory_does_not_grow_with_the_conversations(model, tmp_path):
    labels, writer = labels_of(talks("one")), ReportWriter(tmp_path)
    tracemalloc.start()
    for number in range(300):
        writer.write([], [(replace(labels, conversation_id=f"talk {number}"), ReportData("null", f"{number:20000}"))])
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(list(tmp_path.iterdir())) == 300
    assert held < 1_000_000


def test_reports_need_no_web_server():
    check = "import sys, rolecall.web.report; assert 'aiohttp' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
