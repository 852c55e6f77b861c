"""Use cases: who may do what, one transaction each. Nothing here knows Discord."""
