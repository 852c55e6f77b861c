"""What a combatant does: the acts that every system has, and the way to a system's own."""
