"""One module for each type of receiver that the settings name. Each has a `RECEIVER`."""
