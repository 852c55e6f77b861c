"""Holds the one way for an act to happen: abilities, and the pipeline that resolves their use."""
