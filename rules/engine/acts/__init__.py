"""Plays what a combatant does: the acts that every system has, and a system's own."""
