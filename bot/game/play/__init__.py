"""What players and GMs do during a fight."""
