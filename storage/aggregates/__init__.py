"""The store of integer cells, by statistic, segment and time."""
