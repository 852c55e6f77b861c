"""Sheets, NPCs, gear and encounters that members keep between fights."""
