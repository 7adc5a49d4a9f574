"""The name by which `logs.py` knows the client."""

from rolecall.live.client import LiveClient

MonitorClient = LiveClient
