"""The same two sentences, in the less usual shapes that vendors and their users give them."""

import pytest


def aws_item(text, start, **fields):
    return {"start_time": start, "end_time": start + 1, "alternatives": [{"content": text}]} | fields


def sentence(text, start, **fields):
    return {"text": text, "start": start, "end": start + 1} | fields


AWS_TURNS = [{"start_time": n, "end_time": n + 1, "speaker_label": f"spk_{n}"} for n in range(2)]
OTHER_SHAPES = {
    "AWS, channels on the items alone": {
        "results": {"items": [aws_item("Hi.", 0, channel_label="ch_0"), aws_item("Oh.", 1, channel_label="ch_1")]}
    },
    "AWS, a list of speaker labels": {
        "results": {"items": [aws_item("Hi.", 0), aws_item("Oh.", 1)], "speaker_labels": [{"segments": AWS_TURNS}]}
    },
    "AWS, audio segments alone": {
        "results": {"audio_segments": [AWS_TURNS[0] | {"transcript": "Hi."}, AWS_TURNS[1] | {"transcript": "Oh."}]}
    },
    "Data Automation for a video": {
        "chapters": [
            {"audio_segments": [{"start_timestamp_millis": n * 1000, "text": text, "speaker": {"speaker_label": n}}]}
            for n, text in enumerate(["Hi.", "Oh."])
        ]
    },
    "AssemblyAI, sentences": {
        "audio_duration": 2,
        "confidence": 0.9,
        "sentences": [sentence("Hi.", 0, speaker="A"), sentence("Oh.", 1000, speaker="B")],
    },
    "Azure, ISO durations alone": {
        "recognizedPhrases": [
            {"speaker": n + 1, "offset": f"PT{n}S", "duration": "PT1S", "nBest": [{"display": text}]}
            for n, text in enumerate(["Hi.", "Oh."])
        ]
    },
    "Deepgram, paragraphs without words": {
        "channels": [
            {
                "alternatives": [
                    {
                        "paragraphs": {
                            "paragraphs": [
                                {"speaker": n, "sentences": [sentence(text, n)]}
                                for n, text in enumerate(["Hi.", "Oh."])
                            ]
                        }
                    }
                ]
            }
        ]
    },
    "Whisper, labels in the text": {
        "segments": [sentence("[SPEAKER_00]: Hi.", 0, tokens=[]), sentence("[SPEAKER_01]: Oh.", 1, tokens=[])]
    },
    "WhisperX, speakers renamed on the segments alone": {
        "segments": [
            sentence(text, n, speaker=name, words=[{"word": text, "speaker": "SPEAKER_00"}])
            for n, (name, text) in enumerate([("Ada", "Hi."), ("Ben", "Oh.")])
        ]
    },
    "Podcasting 2.0, times as clocks": {
        "segments": [{"speaker": n, "startTime": f"00:00:0{n}", "body": text} for n, text in enumerate(["Hi.", "Oh."])]
    },
    "ElevenLabs, channels combined": {
        "words": [sentence(text, n, type="word", channel_index=n) for n, text in enumerate(["Hi.", "Oh."])]
    },
    "Google v2": {
        "results": [
            {
                "alternatives": [
                    {
                        "words": [
                            {"word": text, "startOffset": f"{n}s", "endOffset": f"{n + 1}s", "speakerLabel": str(n)}
                        ]
                    }
                ]
            }
            for n, text in enumerate(["Hi.", "Oh."])
        ]
    },
    "Deepgram's utterances alone": [
        {"speaker": n, "start": n, "transcript": text, "words": [{"word": text}]}
        for n, text in enumerate(["Hi.", "Oh."])
    ],
    "rows that have only words": [
        {"participant": {"id": n}, "words": [{"text": text, "start_timestamp": {"relative": n}}]}
        for n, text in enumerate(["Hi.", "Oh."])
    ],
    "seconds, beside a field that AssemblyAI has too": {
        "audio_duration": 2,
        "utterances": [sentence("Hi.", 0, speaker=0), sentence("Oh.", 1, speaker=1)],
    },
    "Contact Lens, a page of real-time segments": {
        "Segments": [
            {"Transcript": {"ParticipantId": f"P{n}", "BeginOffsetMillis": n * 1000, "Content": text}}
            for n, text in enumerate(["Hi.", "Oh."])
        ]
    },
    "rows under any name": {"items": [sentence("Hi.", 0, speaker=0), sentence("Oh.", 1, speaker=1)]},
    "a list of words": {"words": [sentence("Hi.", 0, speaker=0), sentence("Oh.", 1, speaker=1)]},
}


@pytest.mark.parametrize("document", OTHER_SHAPES.values(), ids=OTHER_SHAPES)
def test_a_vendors_less_usual_shapes(reading, document):
    first, second = reading(document).utterances
    assert [(u.text, u.start) for u in (first, second)] == [("Hi.", 0), ("Oh.", 1)]
    assert None is not first.speaker != second.speaker is not None
