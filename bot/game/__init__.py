"""Holds the use cases, which check rights and run one transaction each, without Discord."""

from rules.wording import add_phrases

add_phrases(__name__)
