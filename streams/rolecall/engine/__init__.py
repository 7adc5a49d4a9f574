"""The engine: events in, results out, with no I/O and no clock."""

from rolecall.engine.conversation import ConversationState
from rolecall.engine.engine import Engine, Timeline
from rolecall.engine.log import Change, LogEntry, Sent

__all__ = ["Change", "ConversationState", "Engine", "LogEntry", "Sent", "Timeline"]
