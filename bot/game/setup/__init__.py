"""Starts and ends a fight, and decides who takes part in it."""
