"""Discord and storage. The game itself is in `rules`."""
