"""What the bot does without being asked: delivering owed messages, and keeping time."""
