"""A title for each topic: the phrase, of those that were said, that best serves as a heading."""
