"""Loads a stored fight, changes it in one transaction, and decides who may do what."""
