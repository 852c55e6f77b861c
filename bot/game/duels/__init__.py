"""Runs duels, in which the bot is the only referee, and the ladder of their results."""
