"""Where and since when a model fails."""
