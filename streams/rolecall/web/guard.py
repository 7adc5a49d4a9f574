"""Who may reach the monitor. Transcripts are private, and any page in the user's browser can send requests to it."""

import hmac
import ipaddress
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rolecall.errors import RolecallError

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d+)?")


class Refusal(NamedTuple):
    status: int
    reason: str


class Guard:
    """Raises `RolecallError` if binding `host` would open the transcripts to others."""

    def __init__(self, host: str, token: str | None = None, allowed_hosts: Iterable[str] = ()) -> None:
        allowed = list(allowed_hosts)
        if not token and not _is_loopback(host):
            raise RolecallError(
                f"--host {host} lets other machines read the transcripts, so it needs --token or ROLECALL_TOKEN"
            )
        if not token and allowed:
            raise RolecallError("--allow-host lets other machines in through a proxy, so it needs --token too")
        if token and not re.fullmatch(r"[!-~]+", token):
            raise RolecallError("the token may hold only ASCII letters, digits and punctuation, with no spaces")
        for name in allowed:
            if _host_of(name) is None:
                raise RolecallError(f"--allow-host takes a name such as monitor.example.org, not {name!r}")
        self._token = token
        self._proxies = {_host_of(name) for name in allowed}
        self._names = self._proxies | {host.lower()}

    def check_host(self, headers: Mapping[str, str]) -> Refusal | None:
        """Stop a site that has pointed its own name at this address."""
        host = _host_of(headers.get("Host", ""))
        if host and (_is_loopback(host) or host in self._names or (self._token and _address(host))):
            return None
        return Refusal(403, "the monitor does not answer to this Host: start it with --allow-host NAME and --token")

    def check_api(self, headers: Mapping[str, str]) -> Refusal | None:
        """Stop other sites' pages, and callers without the token."""
        if (origin := headers.get("Origin")) is not None:
            authority = origin.partition("://")[2].lower()
            if authority != headers["Host"].lower() and _host_of(authority) not in self._proxies:
                return Refusal(403, "requests from other origins are refused")
        if headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            return Refusal(403, "requests from other sites are refused")
        scheme, _, given = headers.get("Authorization", "").partition(" ")
        is_known = scheme.lower() == "bearer" and given.isascii() and hmac.compare_digest(given, self._token or "")
        if self._token and not is_known:
            return Refusal(401, "this needs the access token, as the header Authorization: Bearer TOKEN")
        return None


def _host_of(authority: str) -> str | None:
    match = _AUTHORITY.fullmatch(authority.lower())
    return match and (match[1] or match[2])


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"
