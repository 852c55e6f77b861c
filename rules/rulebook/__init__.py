"""Makes a rule system from one TOML file. The format is in docs/rulebook-reference.md."""
