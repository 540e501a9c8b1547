"""Experiments: their names, metric definitions, notices and decisions."""
