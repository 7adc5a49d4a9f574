"""Subtitles and captions: speech that comes as timed cues."""
