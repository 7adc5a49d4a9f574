"""From bytes to tokens, and what a model knows of each word."""
