"""Builds the views of `bot.views`: what one viewer may know of a loaded fight."""
