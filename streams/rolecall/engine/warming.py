"""Loading or compiling every kernel ahead of need."""

from rolecall.engine import Engine
from rolecall.events import Utterance
from rolecall_models.model import Model
from rolecall_models.shifts.detector import MOST_DELAY

# Some kernels run only near a sign of an advert, or on Chinese.
_OPENING = ("Thanks to our sponsor.", "我叫王磊。")
_TALK = "Thank you, Ada. My name is Grace Lee, and what is the budget for the bridge?"


def warm_up(model: Model) -> None:
    """Run a made-up conversation through the model, so that no real one waits for a kernel."""
    engine = Engine(model)
    for seq, text in enumerate([*_OPENING, *[_TALK] * 2 * MOST_DELAY]):
        engine.feed(Utterance("warm-up", text, seq, f"S{seq % 3}", 4.0 * seq, 4.0 * seq + 3))
    engine.close_all()
