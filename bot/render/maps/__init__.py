"""The battle map for a reader: as a picture, as that picture's alt text, and as plain text."""
