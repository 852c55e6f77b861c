"""Runs what happens by the clock: the timer, the record of downtime, and chores."""
