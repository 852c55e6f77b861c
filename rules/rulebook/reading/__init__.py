"""Reads the text of a file into a Rulebook, or finds every fault in it."""
