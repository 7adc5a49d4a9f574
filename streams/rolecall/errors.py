"""The errors that bad input or settings cause. Each message is written for the user, who sees no traceback."""


class RolecallError(Exception):
    """Something that the user can put right."""


class EventError(RolecallError):
    """An event cannot be used. It has changed nothing."""


class InputError(RolecallError):
    """A file cannot be read."""
