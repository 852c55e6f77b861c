"""Handles names, stats, errors and numbers as people type and read them."""
