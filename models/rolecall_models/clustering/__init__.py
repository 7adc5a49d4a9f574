"""Roles without labels: clustering the speakers of many shows, after Hutchinson, Zhang and Ostendorf."""
