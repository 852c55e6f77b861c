"""Works out an action's odds on distributions."""
