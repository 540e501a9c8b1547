"""What is shown: the result, its history and segments, and their sentences."""
