"""Starting and ending a fight, and who takes part in it."""
