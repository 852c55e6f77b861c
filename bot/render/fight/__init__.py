"""Renders the messages of a fight: cards, prompts, the tracker, menus and the recap."""
