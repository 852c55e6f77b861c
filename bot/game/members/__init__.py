"""Exports and erases a member's own data."""
