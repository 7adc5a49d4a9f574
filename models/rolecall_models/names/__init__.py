"""Who is who: speakers' names, from what is said."""
