"""Defines Corleo's sheets, settings and formulas."""
