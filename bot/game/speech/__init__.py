"""Handles posts in character: those that the bot makes for a member, and those a member claims."""
