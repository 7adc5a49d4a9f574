"""Subtitles, tables and transcripts for people."""

import csv
import io
import json

from tests.streams.readers.writers.documents import openai_segments
from tests.streams.readers.writers.speech import (
    NAMES,
    clock,
    fragments_of,
    json_lines,
    ms,
    turns_of,
    words_of,
)


def cues(said, text, point="."):
    return [
        f"{number}\n{clock(s.start, point)} --> {clock(s.end, point)}\n{text(s)}\n"
        for number, s in enumerate(fragments_of(said), 1)
    ]


def zoom_cues(said):
    return cues(said, lambda s: f"{NAMES[s.speaker]}: {s.text}")


def srt(said):
    openings = {turn.start for turn in turns_of(said)}
    return "\n".join(cues(said, lambda s: f"{NAMES[s.speaker]}: " * (s.start in openings) + s.text, ","))


def table(said, delimiter, time):
    output = io.StringIO()
    rows = [(NAMES[s.speaker], time(s.start), time(s.end), s.text) for s in said]
    csv.writer(output, delimiter=delimiter, lineterminator="\n").writerows([("speaker", "start", "end", "text"), *rows])
    return output.getvalue()


def teams_text(said):
    def time(seconds):
        return f"{int(seconds) // 3600}:{int(seconds) // 60 % 60}:{int(seconds) % 60}.{ms(seconds) % 1000}"

    return "".join(f"{time(s.start)} --> {time(s.end)}\n{NAMES[s.speaker]}\n{s.text}\n" for s in said)


def docx_of(text, table=()):
    import docx

    document, output = docx.Document(), io.BytesIO()
    for paragraph in text.split("\n\n"):
        document.add_paragraph(paragraph)
    grid = document.add_table(0, len(table[0])) if table else None
    for row in table:
        for cell, words in zip(grid.add_row().cells, row, strict=True):
            cell.text = words
    document.save(output)
    return output.getvalue()


def network(said):
    heard, lines = set(), []
    for turn in turns_of(said):
        name = NAMES[turn.speaker].upper()
        lines.append(f"{name.split()[-1] if name in heard else name + ', HARBOUR BOARD'}: {turn.text}")
        heard.add(name)
    return " ".join(lines)


def events(said):
    fields = {"type": "utterance", "conversation_id": "one"}
    return json_lines(
        fields | {"seq": seq, "speaker": f"S{s.speaker}", "start": s.start, "end": s.end, "text": s.text}
        for seq, s in enumerate(said)
    )


def ttml(said):
    cues = (f'<p begin="{s.start}s" end="{s.end}s">{NAMES[s.speaker]}: {s.text}</p>\n' for s in fragments_of(said))
    return f'<tt xmlns="http://www.w3.org/ns/ttml"><body><div>\n{"".join(cues)}</div></body></tt>\n'


def substation(said):
    head = (
        "[Script Info]\n\n[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
    )
    return head + "".join(
        f"Dialogue: 0,{clock(s.start)[1:-1]},{clock(s.end)[1:-1]},Default,{NAMES[s.speaker]},0,0,0,,{{\\i1}}{s.text}\n"
        for s in fragments_of(said)
    )


def json3(said):
    events = [
        {"tStartMs": ms(s.start), "dDurationMs": ms(s.end) - ms(s.start), "segs": [{"utf8": part} for part in parts]}
        for s in fragments_of(said)
        for parts in [(f"{NAMES[s.speaker]}:", f" {s.text}", "\n")]
    ]
    return json.dumps({"events": events})


TIMED_TEXT_WRITERS = {
    "events": events,
    "openai-stream": lambda said: (
        "".join(f"data: {json.dumps(s)}\n\n" for s in openai_segments(said)) + "data: [DONE]\n"
    ),
    "zoom-vtt": lambda said: "\n".join(["WEBVTT\n", *zoom_cues(said)]),
    "teams-vtt": lambda said: "\n".join(["WEBVTT\n", *cues(said, lambda s: f"<v {NAMES[s.speaker]}>{s.text}</v>")]),
    "srt": srt,
    "ttml": ttml,
    "ass": substation,
    "json3": json3,
    "teams-text": teams_text,
    "stm": lambda said: "".join(f"one 1 spk{s.speaker} {s.start} {s.end} <O,M> {s.text}\n" for s in said),
    "ctm": lambda said: "".join(
        f"one A {w.start} {w.end - w.start:.2f} {w.text} 0.9 lex spk{w.speaker}\n" for w in words_of(said)
    ),
    "csv": lambda said: table(said, ",", str),
    "csv-semicolons": lambda said: table(said, ";", lambda time: str(time).replace(".", ",")),
    "csv-clock": lambda said: table(said, ",", clock),
    "tsv-milliseconds": lambda said: table(said, "\t", ms),
}
UNTIMED_WRITERS = {
    "otter": lambda said: "".join(f"{NAMES[t.speaker]}  {clock(t.start)[:8]}\n{t.text}\n\n" for t in turns_of(said)),
    "meet": lambda said: "".join(
        f"{clock(t.start)[:8]}\n\n" * (number % 8 == 0) + f"{NAMES[t.speaker]}: {t.text}\n"
        for number, t in enumerate(turns_of(said))
    ),
    "plain": lambda said: "".join(f"**{NAMES[t.speaker]}:** {t.text}\n\n" for t in turns_of(said)),
    "network": network,
    "podcast-html": lambda said: "".join(
        f"<cite>{NAMES[t.speaker]}:</cite>\n<time>{clock(t.start)[:8]}</time>\n<p>{t.text}</p>\n"
        for t in turns_of(said)
    ),
}
