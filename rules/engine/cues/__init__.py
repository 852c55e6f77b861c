"""Handles cues, which a GM has prepared to happen by themselves."""
