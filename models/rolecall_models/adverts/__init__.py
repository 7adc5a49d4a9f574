"""Commercial breaks and sponsor reads."""
