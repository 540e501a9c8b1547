"""From events to aggregates and back: names, metric definitions, statistics, and what a transaction changes."""
