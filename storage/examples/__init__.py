"""The states of examples and units, label deadlines and failure samples."""
