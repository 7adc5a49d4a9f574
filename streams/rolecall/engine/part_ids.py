"""The ids of a channel's parts: `news`, then `news~part2`, `news~part3` and so on."""

import re

_SUFFIX = "~part"
_split_id = re.compile(rf"(.+){_SUFFIX}([1-9][0-9]{{0,8}})", re.DOTALL).fullmatch


def part_id(channel: str, number: int) -> str:
    return channel if number == 1 else f"{channel}{_SUFFIX}{number}"


def channel_of(conversation_id: str) -> str:
    match = _SUFFIX in conversation_id and _split_id(conversation_id)
    return match[1] if match else conversation_id


def part_number(conversation_id: str) -> int:
    match = _SUFFIX in conversation_id and _split_id(conversation_id)
    return int(match[2]) if match else 1


def exact_id(conversation_id: str) -> str:
    """What an event must give to reach this very part, since the channel's own id reaches the newest."""
    return f"{channel_of(conversation_id)}{_SUFFIX}{part_number(conversation_id)}"


def canonical_id(conversation_id: str) -> str:
    """The id that results give for the part that this one names."""
    return part_id(channel_of(conversation_id), part_number(conversation_id))
