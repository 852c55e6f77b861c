"""Keeps track of who stands where on Corleo's lanes, and how they move."""
