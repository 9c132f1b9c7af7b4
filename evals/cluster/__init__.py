"""A shelf of books on PostgreSQL, Temporal's production server and two workers, each of which fails in turn."""
