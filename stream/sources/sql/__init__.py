"""Rows from a query of the user's own database."""
