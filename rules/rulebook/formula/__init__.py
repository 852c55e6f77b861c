"""Parses formulas, checks them, works them out with dice, and words them for a card."""
