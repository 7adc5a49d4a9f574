"""Asking a server that speaks OpenAI's chat completions API."""

from typing import TypeVar

import aiohttp
import msgspec
from msgspec import Struct
from yarl import URL

from rolecall.errors import RolecallError

_MOST_ANSWER_BYTES = 1 << 20
_MOST_TOKENS = 48

_Answer = TypeVar("_Answer")


class ServerError(Exception):
    """The server gave no usable answer. The message says why, for the user."""


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice]


class _Served(Struct):
    id: str


class _Models(Struct):
    data: list[_Served]


def api_root(url: str) -> URL:
    """The address below which the API lies, from that address, the server's, or that of its chat completions."""
    try:
        parsed = URL(url.strip())
    except ValueError:
        parsed = URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise RolecallError("the address of the server for titles must be like http://localhost:8080/v1")
    path = parsed.path.rstrip("/").removesuffix("/chat/completions")
    return parsed.with_path(path or "/v1").with_query(parsed.query)


async def only_model(session: aiohttp.ClientSession, root: URL) -> str:
    """The name of the server's model, if it has just one."""
    names = [model.id for model in (await _request(session, root, "models", None, _Models)).data]
    if len(names) != 1:
        raise ServerError(f"it has {len(names)} models, so name one with --titles-model")
    return names[0]


async def complete(session: aiohttp.ClientSession, root: URL, model: str, messages: list[dict[str, str]]) -> str:
    """The answer, less any last line that was cut short. It is empty if the model declines."""
    body = {"model": model, "messages": messages, "max_tokens": _MOST_TOKENS, "temperature": 0}
    for choice in (await _request(session, root, "chat/completions", body, _Completion)).choices:
        text = choice.message.content or ""
        return text.rpartition("\n")[0] if choice.finish_reason == "length" else text
    return ""


async def _request(session: aiohttp.ClientSession, root: URL, path: str, body: object, kind: type[_Answer]) -> _Answer:
    address = (root / path).with_query(root.query)
    try:
        # A redirect could carry the transcript to a server that the user did not name.
        async with session.request("POST" if body else "GET", address, json=body, allow_redirects=False) as response:
            if response.status != 200:
                raise ServerError(f"it answered {path} with HTTP {response.status}")
            answer = bytearray()
            async for chunk in response.content.iter_any():
                answer += chunk
                if len(answer) > _MOST_ANSWER_BYTES:
                    raise ServerError("its answer is far too long")
        return msgspec.json.decode(answer, type=kind)
    except aiohttp.ClientConnectorError as error:
        raise ServerError(f"it cannot be reached ({error.strerror or error})") from None
    except aiohttp.ClientError as error:
        raise ServerError(f"the request failed ({type(error).__name__})") from None
    except (msgspec.DecodeError, UnicodeError):
        raise ServerError("its answer is not that of an OpenAI-compatible server") from None
