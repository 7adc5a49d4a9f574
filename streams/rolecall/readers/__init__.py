"""Turns transcripts into events. A format is recognised by its content, and its reader is imported when needed."""

from rolecall.readers.batch import Batch
from rolecall.readers.files import find_files
from rolecall.readers.reading import read

__all__ = ["Batch", "find_files", "read"]
