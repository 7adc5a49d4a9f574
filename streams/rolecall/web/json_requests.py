"""JSON into and out of the API."""

import msgspec
from aiohttp import web


async def json_body(request: web.Request) -> bytes:
    """Another site's form can send any other type without the browser asking us first."""
    if request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="send it as application/json")
    return await request.read()


def json_response(data: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(data), status=status, content_type="application/json")
