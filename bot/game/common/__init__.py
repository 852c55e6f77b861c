"""Holds what fights and campaigns share: seats, rights, the log and one transaction."""
