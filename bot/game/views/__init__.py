"""Builds the views of `bot.model.views`: what one viewer may know of a loaded fight."""
