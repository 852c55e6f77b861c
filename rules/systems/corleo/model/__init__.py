"""Corleo: its sheets, settings and formulas."""
