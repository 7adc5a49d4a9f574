"""Signature and conversational phrases, after Hutchinson, Zhang and Ostendorf."""
