"""Defines the data that the bot's layers hand to each other: entries, records and views."""
