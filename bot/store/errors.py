"""Defines what can go wrong in storage. Each message is one plain line."""

from bot.config.errors import HostError
from rules.text.errors import RuleError


class StorageError(HostError):
    """The database cannot be used. Whatever was being written has been rolled back."""


class UncertainCommitError(StorageError):
    """The answer to a commit was lost, so the write may or may not have been carried out."""


class DamagedRowError(RuleError):
    """One row cannot be read. It is left as it is, and nothing else is affected."""

    def __init__(self, fault: str, words: str = "") -> None:
        super().__init__(
            words
            or "The bot's stored copy of that is damaged, so it is set aside and kept. "
            "Tell the bot's host, who can find it with fracas doctor."
        )
        self.fault = fault
        """This tells the host what is wrong. It quotes nothing of the row."""


class QuotaError(RuleError):
    """A transaction would have stored more than a member or a server may, and is rolled back."""

    _WAY_OUT = (
        "To make room, use /fight list and then Storage, or delete sheets and library entries. "
        "Ending, exporting and erasing still work."
    )

    @classmethod
    def of_member(cls, mib: int) -> "QuotaError":
        return cls(
            f"That would take you past the {mib:,} MiB that a member may add to a server in a "
            f"month, so nothing was changed. Your count starts again on the 1st. {cls._WAY_OUT}"
        )

    @classmethod
    def of_server(cls, mib: int) -> "QuotaError":
        return cls(
            f"That would take this server past the {mib:,} MiB that it may store, so nothing was "
            f"changed. {cls._WAY_OUT} The bot's host can raise MIB_PER_SERVER."
        )


class RepeatedCauseError(Exception):
    """This interaction is in the log already, so Discord has delivered it twice."""
