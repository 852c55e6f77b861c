"""Answers questions about a fight without changing it: odds, simulations and tables."""
