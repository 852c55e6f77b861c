"""Reads what the host has set, and defines the error that only the host can mend."""
