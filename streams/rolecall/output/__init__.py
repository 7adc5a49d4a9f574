"""Writing results and messages for the user."""

from rolecall.output.formats import Format
from rolecall.output.sink import Output
from rolecall.output.streams import emit, tell

__all__ = ["Format", "Output", "emit", "tell"]
