"""Does what the bot does without being asked: it delivers owed messages, and keeps time."""
