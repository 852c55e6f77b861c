"""Renders the battle map as a picture, as that picture's alt text, and as plain text."""
