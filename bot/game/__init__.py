"""Use cases: who may do what, one transaction each. Nothing here knows Discord."""

from rules.wording import add_phrases

add_phrases(__name__)
