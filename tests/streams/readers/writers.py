"""Writes a made-up conversation in every format, for the round-trip tests and the benchmark."""

import csv
import io
import json
import random
from itertools import groupby
from typing import NamedTuple

NAMES = ("Ada Okafor", "Ben Lindqvist", "Zoë Marsh", "Dev Patel")
VOCABULARY = (
    "the harbour budget ferry we should think about winter timetable because nobody has café counted passengers "
    "it's well-known that 25 boats run late and fuel costs more every year so let us vote on repairs"
)


class Word(NamedTuple):
    text: str
    start: float
    end: float
    speaker: int


class Sentence(NamedTuple):
    text: str
    start: float
    end: float
    speaker: int
    words: list[Word]


def conversation(seed, sentences=40, begin=0.0):
    """Sentences of about four seconds each. Everyone speaks, and nobody overlaps."""
    rng, vocabulary = random.Random(seed), VOCABULARY.split()
    said, time, speaker = [], begin, 0
    for number in range(sentences):
        speaker = number % len(NAMES) if number < 2 * len(NAMES) else rng.choice([speaker, rng.randrange(len(NAMES))])
        texts = ["Well", *rng.choices(vocabulary, k=rng.randint(2, 18))]
        texts[-1] += rng.choice("..?")
        words = []
        for text in texts:
            words.append(Word(text, time, time := round(time + rng.randint(15, 50) / 100, 2), speaker))
        said.append(Sentence(" ".join(texts), words[0].start, time, speaker, words))
        time = round(time + rng.randint(5, 90) / 100, 2)
    return said


def words_of(said):
    return [word for sentence in said for word in sentence.words]


def turns_of(said):
    turns = [list(group) for _, group in groupby(said, lambda sentence: sentence.speaker)]
    return [Sentence(" ".join(s.text for s in t), t[0].start, t[-1].end, t[0].speaker, words_of(t)) for t in turns]


def fragments_of(said, size=5):
    """As captions cut speech up."""
    runs = [s.words[index : index + size] for s in said for index in range(0, len(s.words), size)]
    return [Sentence(" ".join(w.text for w in run), run[0].start, run[-1].end, run[0].speaker, run) for run in runs]


def tokens_of(words):
    """Each word, and then its punctuation as a token of its own."""
    for word in words:
        bare = word.text.rstrip(".?")
        yield word._replace(text=bare), False
        if bare != word.text:
            yield word._replace(text=word.text[-1], start=word.end), True


def ms(time):
    return round(time * 1000)


def clock(time, point="."):
    seconds, fraction = divmod(ms(time), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{point}{fraction:03}"


def whisperx(said):
    def words(some):
        return [{"word": w.text, "start": w.start, "end": w.end, "speaker": f"SPEAKER_0{w.speaker}"} for w in some]

    segments = [{"start": s.start, "end": s.end, "text": " " + s.text, "words": words(s.words)} for s in said]
    return {"segments": segments, "word_segments": words(words_of(said))}


def whisper_chunks(said):
    chunks = [{"timestamp": [s.start, s.end], "text": s.text, "speaker": f"SPEAKER_0{s.speaker}"} for s in said]
    return {"speakers": chunks, "chunks": [{"timestamp": c["timestamp"], "text": c["text"]} for c in chunks]}


def openai_segments(said):
    fields = {"type": "transcript.text.segment"}
    return [
        fields | {"id": f"seg_{number}", "start": s.start, "end": s.end, "text": s.text, "speaker": "ABCD"[s.speaker]}
        for number, s in enumerate(said)
    ]


def aws_transcribe(said):
    items = [
        {"alternatives": [{"content": w.text}]}
        | ({} if is_mark else {"start_time": str(w.start), "end_time": str(w.end)})
        for w, is_mark in tokens_of(words_of(said))
    ]
    turns = [
        {"start_time": str(t.start), "end_time": str(t.end), "speaker_label": f"spk_{t.speaker}"}
        for t in turns_of(said)
    ]
    return {"results": {"items": items, "speaker_labels": {"segments": turns}}}


def aws_call_analytics(said):
    turns = [
        {
            "Content": s.text,
            "BeginOffsetMillis": ms(s.start),
            "EndOffsetMillis": ms(s.end),
            "ParticipantId": s.speaker + 1,
        }
        for s in said
    ]
    return {"Transcript": turns}


def aws_healthscribe(said):
    segments = [
        {"Content": s.text, "BeginAudioTime": s.start, "EndAudioTime": s.end}
        | {"ParticipantDetails": {"ParticipantRole": f"PATIENT_{s.speaker}"}}
        for s in said
    ]
    return {"Conversation": {"TranscriptSegments": segments}}


def aws_data_automation(said):
    segments = [
        {"start_timestamp_millis": ms(s.start), "end_timestamp_millis": ms(s.end), "text": s.text}
        | {"speaker": {"speaker_label": f"spk_{s.speaker}"}, "channel": {"channel_label": f"ch_{s.speaker % 2}"}}
        for s in said
    ]
    return {"audio_segments": segments}


def deepgram_channel(words):
    items = [
        {"word": w.text.lower(), "punctuated_word": w.text, "start": w.start, "end": w.end, "speaker": w.speaker}
        for w in words
    ]
    return {"alternatives": [{"transcript": " ".join(w.text for w in words), "words": items}]}


def assemblyai_words(words):
    return [{"text": w.text, "start": ms(w.start), "end": ms(w.end), "speaker": "ABCD"[w.speaker]} for w in words]


def assemblyai(said):
    turns = [{"speaker": "ABCD"[t.speaker], "text": t.text, "words": assemblyai_words(t.words)} for t in turns_of(said)]
    return {"audio_duration": int(said[-1].end), "words": assemblyai_words(words_of(said)), "utterances": turns}


def google_v1(said):
    def word(w):
        return {"word": w.text, "startTime": f"{w.start}s", "endTime": f"{w.end}s"}

    results = [{"alternatives": [{"transcript": s.text, "words": [word(w) for w in s.words]}]} for s in said]
    results.append({"alternatives": [{"words": [word(w) | {"speakerTag": w.speaker + 1} for w in words_of(said)]}]})
    return {"done": True, "response": {"results": results}}


def google_v2(said):
    def word(w):
        start = {"startOffset": f"{w.start}s"} if w.start else {}
        return start | {"word": w.text, "endOffset": f"{w.end}s", "speakerLabel": str(w.speaker)}

    transcript = {"results": [{"alternatives": [{"words": [word(w) for w in s.words]}]} for s in said]}
    return {"results": {"gs://bucket/a.wav": {"transcript": transcript, "inlineResult": {"transcript": transcript}}}}


def azure_batch(said):
    phrases = [
        {
            "speaker": s.speaker + 1,
            "offsetInTicks": ms(s.start) * 10_000,
            "durationInTicks": ms(s.end - s.start) * 10_000,
        }
        | {"nBest": [{"display": s.text}, {"display": "A worse guess."}]}
        for s in said
    ]
    return {"recognizedPhrases": phrases}


def azure_fast(said):
    phrases = [
        {"speaker": s.speaker + 1, "offsetMilliseconds": ms(s.start), "durationMilliseconds": ms(s.end - s.start)}
        | {"text": s.text}
        for s in said
    ]
    return {"phrases": phrases}


def revai(said):
    def elements(words):
        for w, is_mark in tokens_of(words):
            yield {"type": "punct", "value": w.text if is_mark else " "}
            if not is_mark:
                yield {"type": "text", "value": w.text, "ts": w.start, "end_ts": w.end}

    return {"monologues": [{"speaker": t.speaker, "elements": list(elements(t.words))} for t in turns_of(said)]}


def speechmatics_results(tokens):
    return [
        {"type": "punctuation" if is_mark else "word", "start_time": w.start, "end_time": w.end}
        | {"alternatives": [{"content": w.text, "speaker": f"S{w.speaker + 1}"}]}
        for w, is_mark in tokens
    ]


def elevenlabs(said):
    items = [
        {"text": text, "type": kind, "start": w.start, "end": w.end, "speaker_id": f"speaker_{w.speaker}"}
        for w in words_of(said)
        for text, kind in ((w.text, "word"), (" ", "spacing"))
    ]
    return {"text": " ".join(s.text for s in said), "words": items}


def podcast(said):
    parts = fragments_of(said)
    segments = [{"speaker": NAMES[s.speaker], "startTime": s.start, "endTime": s.end, "body": s.text} for s in parts]
    return {"version": "1.0.0", "segments": segments}


def seglst(said):
    return [
        {"session_id": "one", "speaker": s.speaker, "start_time": str(s.start), "end_time": s.end, "words": s.text}
        for s in said
    ]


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


def docx_of(text):
    import docx

    document, output = docx.Document(), io.BytesIO()
    for paragraph in text.split("\n\n"):
        document.add_paragraph(paragraph)
    document.save(output)
    return output.getvalue()


def network(said):
    heard, lines = set(), []
    for turn in turns_of(said):
        name = NAMES[turn.speaker].upper()
        lines.append(f"{name.split()[-1] if name in heard else name + ', HARBOUR BOARD'}: {turn.text}")
        heard.add(name)
    return " ".join(lines)


def deepgram_live(said, request="first"):
    messages = []
    for part in fragments_of(said):
        result = {"type": "Results", "start": part.start, "duration": part.end - part.start}
        result |= {"channel_index": [0, 1], "metadata": {"request_id": request}}
        messages.append(result | {"is_final": False, "channel": deepgram_channel(part.words[:2])})
        messages.append(result | {"is_final": True, "channel": deepgram_channel(part.words)})
    return messages


def aws_live(said, request="first"):
    messages = []
    for s in said:
        items = [
            {"Content": w.text, "StartTime": w.start, "EndTime": w.end, "Speaker": str(w.speaker)}
            for w, _ in tokens_of(s.words)
        ]
        for is_partial in (True, False):
            result = {"ResultId": f"{request}-{s.start}", "IsPartial": is_partial, "Alternatives": [{"Items": items}]}
            messages.append({"TranscriptEvent": {"Transcript": {"Results": [result]}}})
    return messages


def assemblyai_live(said, request="first"):
    messages = [{"type": "Begin", "id": request}]
    for order, s in enumerate(said):
        turn = {"type": "Turn", "turn_order": order, "speaker_label": "ABCD"[s.speaker], "end_of_turn": True}
        plain = [word._replace(text=word.text.lower().rstrip(".?")) for word in s.words]
        messages.append(turn | {"end_of_turn": False, "words": assemblyai_words(plain[:2])})
        messages.append(turn | {"turn_is_formatted": False, "words": assemblyai_words(plain)})
        messages.append(turn | {"turn_is_formatted": True, "transcript": s.text, "words": assemblyai_words(s.words)})
    return messages


def azure_live(said, request="first"):
    messages = []
    for s in said:
        result = {"Id": request, "Offset": ms(s.start) * 10_000, "Duration": ms(s.end - s.start) * 10_000}
        messages.append(result | {"Text": s.words[0].text, "SpeakerId": "Unknown"})
        messages.append(
            result | {"RecognitionStatus": "Success", "DisplayText": s.text, "SpeakerId": f"Guest-{s.speaker}"}
        )
    return messages


def speechmatics_live(said, request="first"):
    messages = [{"message": "RecognitionStarted", "id": request}]
    for token in tokens_of(words_of(said)):
        fields = {"results": speechmatics_results([token])}
        fields["metadata"] = {"start_time": token[0].start, "end_time": token[0].end}
        messages += [fields | {"message": "AddPartialTranscript"}, fields | {"message": "AddTranscript"}]
    return messages


def json_lines(values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def events(said):
    fields = {"type": "utterance", "conversation_id": "one"}
    return json_lines(
        fields | {"seq": seq, "speaker": f"S{s.speaker}", "start": s.start, "end": s.end, "text": s.text}
        for seq, s in enumerate(said)
    )


JSON_WRITERS = {
    "whisperx": whisperx,
    "whisper-chunks": whisper_chunks,
    "whisper-cpp": lambda said: {
        "transcription": [
            {"offsets": {"from": ms(s.start), "to": ms(s.end)}, "text": s.text, "speaker": str(s.speaker)} for s in said
        ]
    },
    "openai": lambda said: {"text": " ".join(s.text for s in said), "segments": openai_segments(said)},
    "aws-transcribe": aws_transcribe,
    "aws-call-analytics": aws_call_analytics,
    "aws-healthscribe": aws_healthscribe,
    "aws-data-automation": aws_data_automation,
    "deepgram": lambda said: {"results": {"channels": [deepgram_channel(words_of(said))]}},
    "assemblyai": assemblyai,
    "google-v1": google_v1,
    "google-v2": google_v2,
    "azure-batch": azure_batch,
    "azure-fast": azure_fast,
    "revai": revai,
    "speechmatics": lambda said: {"format": "2.9", "results": speechmatics_results(tokens_of(words_of(said)))},
    "elevenlabs": elevenlabs,
    "podcast-json": podcast,
    "seglst": seglst,
}
LIVE_WRITERS = {
    "deepgram-live": deepgram_live,
    "aws-live": aws_live,
    "assemblyai-live": assemblyai_live,
    "azure-live": azure_live,
    "speechmatics-live": speechmatics_live,
}
TIMED_TEXT_WRITERS = {
    "events": events,
    "openai-stream": lambda said: (
        "".join(f"data: {json.dumps(s)}\n\n" for s in openai_segments(said)) + "data: [DONE]\n"
    ),
    "zoom-vtt": lambda said: "\n".join(["WEBVTT\n", *zoom_cues(said)]),
    "teams-vtt": lambda said: "\n".join(["WEBVTT\n", *cues(said, lambda s: f"<v {NAMES[s.speaker]}>{s.text}</v>")]),
    "srt": srt,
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
}
FORMATS = (*JSON_WRITERS, *LIVE_WRITERS, *TIMED_TEXT_WRITERS, *UNTIMED_WRITERS)


def write(name, said):
    if name in JSON_WRITERS:
        return json.dumps(JSON_WRITERS[name](said), ensure_ascii=False)
    if name in LIVE_WRITERS:
        return json_lines(LIVE_WRITERS[name](said))
    return (TIMED_TEXT_WRITERS | UNTIMED_WRITERS)[name](said)
