"""Whose each row is, and the queries that export, erase and purge by that."""
