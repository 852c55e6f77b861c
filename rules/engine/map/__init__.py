"""Keeps the battle map in a fight: who stands where, where they can go, and whom they can reach."""
