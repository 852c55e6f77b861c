"""Runs campaigns: a party, its GMs and one story, which last from fight to fight."""
