"""From the text of a file to a Rulebook, or to every fault in it."""
