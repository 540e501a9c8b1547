"""The judge, and the gate as a list of checks on what it finds. No I/O."""
