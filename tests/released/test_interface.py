"""A program that follows the released docs keeps working.

`interface.json` lists what the first release offered, and the commands and Python of its docs. Never make it again from
later code. Released model folders are tested in `tests/models`, and released Redis data in `tests/streams/live`.
"""

import json
from pathlib import Path

import pytest
import typer

import rolecall
from rolecall import events, results
from rolecall.cli import build_app
from tests.manual import type_in
from tests.support import ROOT, SHOW, run

RELEASED = json.loads((Path(__file__).parent / "interface.json").read_bytes())


def test_every_command_keeps_its_flags():
    commands = typer.main.get_command(build_app([])).commands
    for name, flags in RELEASED["flags"].items():
        assert set(flags) <= {flag for parameter in commands[name].params for flag in parameter.opts}, name


def test_its_commands_run(desk, model):
    for line in dict.fromkeys(RELEASED["commands"]):
        type_in(line, desk)


def test_its_python_runs(monkeypatch, model):
    monkeypatch.chdir(ROOT)
    for source in RELEASED["python"]:
        exec(source, {})
    assert all(getattr(rolecall, name) for name in RELEASED["exports"])
    assert rolecall.engine.Sent(-1, 0) == rolecall.engine.Sent()


def test_results_keep_their_fields():
    for name, fields in RELEASED["result_fields"].items():
        assert set(fields) <= set(getattr(results, name).__struct_fields__), name


def test_events_keep_their_fields_in_order():
    for name, fields in RELEASED["event_fields"].items():
        assert list(getattr(events, name).__struct_fields__[: len(fields)]) == fields


@pytest.mark.parametrize(("output_format", "header"), RELEASED["csv_headers"].items())
def test_csv_keeps_its_columns_in_place(output_format, header, model):
    columns = header.split(",")
    assert run("replay", SHOW, "--format", output_format).stdout.splitlines()[0].split(",")[: len(columns)] == columns


def test_input_formats_keep_their_names():
    offered = run("convert", SHOW, "--input-format", "none-such").stderr.replace(",", " ").split()
    assert set(RELEASED["input_formats"]) <= set(offered)
