"""One answer from files or data frames, through a database that is thrown away."""
