"""Defines the error that only the host can mend."""


class HostError(Exception):
    """The host must mend something. The message is one plain line that says what, and how."""
