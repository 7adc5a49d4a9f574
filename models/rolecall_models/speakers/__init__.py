"""Genre, roles and the leader."""
