"""The model that an engine's settings ask for."""

from pathlib import Path

from rolecall.errors import RolecallError
from rolecall_models.model import Model
from rolecall_models.parts import ModelError

# Within these, the margin detector decides a shift no later than any other detector must.
_MARGIN_RANGES = {"margin": (0, 1), "least_length": (3, 16), "smoothing": (0.1, 3)}


def choose_model(model: Model | Path | str | None, detector: str | None, **margin_rule: float | None) -> Model:
    """`margin_rule` holds the margin detector's settings, with None for the model's own."""
    try:
        chosen = (model if isinstance(model, Model) else Model.load(model)).with_detector(detector)
    except ModelError as error:
        raise RolecallError(str(error)) from None
    changes = {name: value for name, value in margin_rule.items() if value is not None}
    for name, value in changes.items():
        least, most = _MARGIN_RANGES[name]
        if chosen.detector != "margin":
            raise RolecallError(f"{name} is a setting of the margin detector, and the detector is {chosen.detector}")
        if not least <= value <= most:
            raise RolecallError(f"{name} must be from {least} to {most}, not {value}")
    return chosen.with_margin_rule(**changes) if changes else chosen
