"""Defines the data of a fight: its state, actions, events, sheets and catalogs."""
