"""Manages the sheets, NPCs, gear and encounters that members keep between fights."""
