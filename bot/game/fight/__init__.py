"""Loads a stored fight, plays its turns, and saves it in one transaction."""
