"""Moves a fight on, and holds all that every system shares."""
