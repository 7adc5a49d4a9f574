"""The worker's log: one JSON object a line, on standard error."""

import json
import logging
from datetime import UTC, datetime

REPEAT_SECONDS = 30

_STANDARD = {*vars(logging.makeLogRecord({})), "message"}


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD},
        }
        if record.exc_info and record.exc_info[1]:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class WithoutRepeats(logging.Filter):
    """In an outage the libraries complain ten times a second. This lets each of their lines through now and then."""

    def __init__(self) -> None:
        super().__init__()
        self._passed_at: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name.startswith("rolecall"):
            return True
        place = (record.pathname, record.lineno)
        if record.created - self._passed_at.get(place, 0) < REPEAT_SECONDS:
            return False
        self._passed_at[place] = record.created
        return True


def log_as_json() -> None:
    """The libraries get only their warnings through: their debugging lines hold speech and credentials."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    handler.addFilter(WithoutRepeats())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("rolecall").setLevel(logging.INFO)
    # Faust's services log under the name of the module that subclasses them.
    logging.getLogger("rolecall.live.faust_app").setLevel(logging.WARNING)
    logging.captureWarnings(True)
