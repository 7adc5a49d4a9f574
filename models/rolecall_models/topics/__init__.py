"""Topic mixtures over a sliding window, and keywords."""
