"""Backs up, migrates, copies and purges the database."""
