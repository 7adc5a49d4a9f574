"""The names part of a model."""

from typing import NamedTuple

import numpy as np

from rolecall_models.network import Network


class NameModel(NamedTuple):
    """Three small networks, each of which reads what the one before concluded. They hold no words."""

    mentions: Network
    """From the context of a mention: whose name is it?"""
    claims: Network
    """From all the mentions of a name: is it this speaker's?"""
    cast: Network
    """The same, beside the other claims on that name and on that speaker."""

    def upgraded(self) -> "NameModel":
        return self._replace(mentions=by_columns(self.mentions))


def by_columns(network: Network) -> Network:
    """Files are laid out by rows. The kernel adds whole columns of weights, so it wants each in one piece."""
    return network._replace(hidden=np.asfortranarray(network.hidden))
