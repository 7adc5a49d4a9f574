"""Speaker roles, leaders and topic shifts for talk shows and meetings.

`replay` analyses files, and `Engine` is fed events.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from rolecall.errors import EventError, RolecallError

if TYPE_CHECKING:
    from rolecall.engine import Engine
    from rolecall.events import Close, Event, Open, SpeakerUpdate, Utterance
    from rolecall.replaying import replay
    from rolecall.results import Advert, Labels, Mention, Rejected, Result, Snapshot, Speaker, Topic, TopicShift
    from rolecall_models.model import Model

__all__ = [
    "Advert",
    "Close",
    "Engine",
    "Event",
    "EventError",
    "Labels",
    "Mention",
    "Model",
    "Open",
    "Rejected",
    "Result",
    "RolecallError",
    "Snapshot",
    "Speaker",
    "SpeakerUpdate",
    "Topic",
    "TopicShift",
    "Utterance",
    "replay",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `rolecall --help` does not wait for numba."""
    if name not in __all__:
        raise AttributeError(f"module 'rolecall' has no attribute {name!r}")
    modules = map(resolve_name, ("rolecall.events", "rolecall.results", "rolecall.replaying"))
    globals()[name] = value = next(getattr(module, name) for module in modules if hasattr(module, name))
    return value
