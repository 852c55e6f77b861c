"""Cells, and the distances and paths between them, for every system."""
