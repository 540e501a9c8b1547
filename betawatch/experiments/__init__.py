"""An experiment as it is to be judged: its settings, its models, and one reading of its counts."""
