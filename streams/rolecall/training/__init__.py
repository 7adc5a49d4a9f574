"""Reading labelled transcripts, and training and scoring models on them."""

from rolecall.training.labelled_transcripts import read_examples

__all__ = ["read_examples"]
