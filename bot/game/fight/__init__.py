"""A stored fight: loading it, changing it in one transaction, and who may do what."""
