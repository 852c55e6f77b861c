"""Plays a rulebook in a fight: its acts, cards, buttons and automatic turns."""
