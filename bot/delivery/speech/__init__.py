"""Gets posts in character into Discord, and out again."""
