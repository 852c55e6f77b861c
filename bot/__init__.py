"""Connects the game to Discord and to storage. The game itself is in `rules`."""
