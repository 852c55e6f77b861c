"""Handles deadlines, pauses and absences."""
