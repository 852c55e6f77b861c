"""Backups, migrations, copying and purging."""
