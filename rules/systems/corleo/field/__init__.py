"""Corleo: who stands where on the lanes, and how they move."""
