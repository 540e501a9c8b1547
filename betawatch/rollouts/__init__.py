"""A rollout's state, and the rules by which it moves. Nothing here reads or writes."""
