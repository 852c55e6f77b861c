"""Commands that try out a system's rules: one attack, odds, mock fights and tables."""
