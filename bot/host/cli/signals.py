"""Stopping a command in a way that lets it tidy up."""

import signal


def interrupt_on_signals() -> None:
    """SIGTERM acts as Ctrl-C does. So does SIGINT in a background job, which would ignore it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
