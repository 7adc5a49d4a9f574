"""The monitor and the HTML report, which share one conversation view. Only the monitor needs aiohttp."""
