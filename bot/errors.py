"""The error that is the host's to mend."""


class HostError(Exception):
    """Its message is one plain line that names the cause, and says how to mend it if it can."""
