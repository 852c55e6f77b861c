"""What can go wrong in storage. Each message is one plain line."""

from bot.errors import HostError


class StorageError(HostError):
    """The database cannot be used. Whatever was being written has been rolled back."""


class RepeatedCauseError(Exception):
    """This interaction is in the log already, so Discord has delivered it twice."""
