"""The queries, a file for each kind of thing that is stored."""
