"""The worker's health, readiness and metrics. A thread serves them, so they answer however busy the worker is."""

import socket
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from rolecall.errors import RolecallError


def start_health_server(
    host: str, port: int, registry: CollectorRegistry, why_not_ready: Callable[[], str | None]
) -> None:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            match self.path.partition("?")[0]:
                case "/health" | "/healthz":
                    self._answer(200, b"alive\n")
                case "/ready" | "/readyz":
                    reason = why_not_ready()
                    self._answer(503 if reason else 200, f"{reason or 'ready'}\n".encode())
                case "/metrics":
                    self._answer(200, generate_latest(registry), CONTENT_TYPE_LATEST)
                case _:
                    self._answer(404, b"the pages are /health, /ready and /metrics\n")

        def log_message(self, *_: object, **__: object) -> None:
            """Probes would fill the log."""

        def _answer(self, status: int, body: bytes, content_type: str = "text/plain; charset=utf-8") -> None:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        def handle_error(self, *_: object, **__: object) -> None:
            """A client that hangs up is not worth a traceback."""

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        raise RolecallError(f"cannot serve on {host}:{port}: {error.strerror}") from None
    threading.Thread(target=server.serve_forever, name="health-server", daemon=True).start()
