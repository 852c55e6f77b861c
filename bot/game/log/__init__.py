"""Reads a game's log, narrates it and checks its dice."""
