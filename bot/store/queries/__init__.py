"""Holds the queries, in one file for each kind of thing that is stored."""
