"""Questions about a fight that do not change it: odds, simulations and tables."""
