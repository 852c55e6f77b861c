"""Posts in character: those that the bot makes for a member, and those that a member claims."""
