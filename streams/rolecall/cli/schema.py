"""`rolecall schema`: prints the JSON Schema of events or results."""

from typing import Annotated, Any, Literal

import msgspec
import typer

from rolecall.events import Event
from rolecall.results import Result


def schema(kind: Annotated[Literal["events", "results"], typer.Argument(help="Which messages to describe.")]) -> None:
    """Print the JSON Schema of events or results."""
    generated: dict[str, Any] = msgspec.json.schema(Event if kind == "events" else Result)
    if kind == "events":
        generated["$defs"]["Utterance"]["required"].remove("type")
    del generated["discriminator"]  # OpenAPI's keyword, which strict validators refuse
    document = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"rolecall {kind}", **generated}
    print(msgspec.json.format(msgspec.json.encode(document)).decode())
