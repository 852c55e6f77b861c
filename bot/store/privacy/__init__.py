"""Exports, erases and purges rows by the member or server that they belong to."""
