"""Turns what a viewer may know into Discord messages and files. Nothing here sends anything."""
