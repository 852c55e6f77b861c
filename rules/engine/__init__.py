"""What moves a fight on, and all that every system shares."""
