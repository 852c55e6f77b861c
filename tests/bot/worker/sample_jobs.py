"""Jobs for the worker's tests, in a module that is quick to import."""

import os
import sys
import threading
import time

from rules.systems.delta import Delta
from rules.text.errors import RuleError


def wait_for(path):
    """Says that it has started, and ends when the test lets it."""
    path.with_suffix(".started").write_text(str(os.getpid()))
    while not path.exists():
        time.sleep(0.01)
    return os.getpid()


def hold(mebibytes):
    return len(bytearray(mebibytes * 2**20)), os.getpid()


KEPT = []


def fill_up():
    """As the libraries of earlier jobs do: all but 2 MiB."""
    try:
        while True:
            KEPT.append(bytes(2**20))
    except MemoryError:
        del KEPT[-2:]
    return os.getpid()


def use_a_thread():
    threading.Thread(target=int).start()
    return os.getpid()


def loaded():
    return set(sys.modules)


class HouseRules(Delta):
    """Has a built-in system's id, but is another system."""

    def __init__(self, title):
        self.title = title

    def __reduce__(self):
        return HouseRules, (self.title,)


def title_of(fight):
    return fight.system.title


class TwoPartError(RuleError):
    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


def refuse_in_two_parts():
    raise TwoPartError("Cause.", "Way out.")
