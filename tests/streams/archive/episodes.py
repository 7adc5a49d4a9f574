"""Small conversations for the archive's tests."""

import sqlite3
from contextlib import closing

from rolecall import Engine, Labels, Open, SpeakerUpdate, Utterance
from rolecall.archive.records import record_of
from tests.support import only


def events(key, *said, later=(), **details):
    """From pairs of a speaker's name and a sentence. Each lasts ten seconds, and the first speaker is the host."""
    labels = {name: f"S{number}" for number, name in enumerate(dict.fromkeys(name for name, _ in said))}
    roles = {label: "guest" if label != "S0" else "host" for label in labels.values()}
    return [
        Open(key, **details),
        *(SpeakerUpdate(key, label, name=name, role=roles[label]) for name, label in labels.items()),
        *(Utterance(key, text, seq, labels[name], seq * 10, seq * 10 + 10) for seq, (name, text) in enumerate(said)),
        *later,
    ]


def record(all_events):
    engine = Engine()
    results = [result for event in all_events for result in engine.feed(event)] + engine.close_all()
    return record_of(engine, only(Labels, results)[-1])


def add(archive, key, *said, **details):
    """Returns what became of the conversation."""
    [(_, outcome)] = archive.writer().add([record(events(key, *said, **details))])
    return outcome


def add_cast(archive, key, *names, **details):
    return add(archive, key, *((name, f"Line {number}.") for number, name in enumerate(names)), **details)


def cast(archive, **filters):
    return sorted((person.name, person.conversations) for person in archive.people.ranked(**filters))


def contents(path):
    """Every row of every table, once SQLite has found the file and its index sound."""
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        database.execute("INSERT INTO speech_index (speech_index, rank) VALUES ('integrity-check', 1)")
        database.rollback()
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: database.execute(f"SELECT * FROM {name}").fetchall() for name in tables}
