"""Writing to standard output and standard error."""

import sys

from rolecall.output.text import printable


def tell(message: str) -> None:
    """Say something to the user, apart from the results."""
    print(f"rolecall: {printable(message)}", file=sys.stderr, flush=True)


def emit(data: bytes) -> None:
    if data:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
