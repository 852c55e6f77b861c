"""Slash commands, buttons and forms: each parses, calls one use case, and replies."""
