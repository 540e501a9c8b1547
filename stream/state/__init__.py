"""The states of examples and units as arrays: how they merge, and what they say. No I/O."""
