"""Handles what players and GMs do during a fight."""
