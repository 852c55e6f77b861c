"""Cues: what a GM has prepared to happen by itself."""
