"""Provides cells, and the distances, paths and sight between them, for every system."""
