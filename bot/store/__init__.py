"""Holds the tables and queries. Nothing here knows the rules or Discord."""
