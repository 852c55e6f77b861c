"""An action's odds, worked out on distributions."""
