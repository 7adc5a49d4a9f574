"""Having a language model on the user's own server word the titles of a conversation's topics."""

from rolecall.retitling.retitler import Retitler

__all__ = ["Retitler"]
