"""Readers of subtitles, captions, tables and transcripts that are laid out for people."""
