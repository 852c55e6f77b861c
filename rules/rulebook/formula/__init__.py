"""Formulas: read to a tree, checked, worked out with dice, and worded for a card."""
