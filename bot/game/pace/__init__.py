"""Deadlines, pauses and absences."""
