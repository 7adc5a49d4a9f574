"""Recognisers' live messages, partials included."""

from tests.streams.readers.writers.documents import assemblyai_words, deepgram_channel, speechmatics_results
from tests.streams.readers.writers.speech import (
    fragments_of,
    ms,
    tokens_of,
    words_of,
)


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


LIVE_WRITERS = {
    "deepgram-live": deepgram_live,
    "aws-live": aws_live,
    "assemblyai-live": assemblyai_live,
    "azure-live": azure_live,
    "speechmatics-live": speechmatics_live,
}
