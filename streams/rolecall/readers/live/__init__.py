"""Live recognisers' messages and caption cues."""

from rolecall.readers.live.decoding import decode_message
from rolecall.readers.live.speech import LiveSpeech

__all__ = ["LiveSpeech", "decode_message"]
