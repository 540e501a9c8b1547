"""Deciding when an alert fires and resolves."""
