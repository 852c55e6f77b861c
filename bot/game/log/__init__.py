"""A fight's log: reading it, narrating it and checking its dice."""
