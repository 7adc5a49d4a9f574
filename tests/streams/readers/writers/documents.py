"""Recognisers' JSON documents."""

from tests.streams.readers.writers.speech import NAMES, fragments_of, ms, tokens_of, turns_of, words_of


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
