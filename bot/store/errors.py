"""What can go wrong in storage. Each message is one plain line."""

from bot.errors import HostError
from rules.text.errors import RuleError


class StorageError(HostError):
    """The database cannot be used. Whatever was being written has been rolled back."""


class UncertainCommitError(StorageError):
    """The exception to that: the answer to a commit was lost, so it may have been carried out."""


class DamagedRowError(RuleError):
    """One row cannot be read. It is left as it is, and nothing else is affected."""

    def __init__(self, fault: str, words: str = "") -> None:
        super().__init__(
            words
            or "The bot's stored copy of that is damaged, so it is set aside and kept. "
            "Tell the bot's host, who can find it with fracas doctor."
        )
        self.fault = fault
        """What is wrong, for the host. It quotes nothing of the row."""


class RepeatedCauseError(Exception):
    """This interaction is in the log already, so Discord has delivered it twice."""
