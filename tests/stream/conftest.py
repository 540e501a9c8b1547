import pytest


@pytest.fixture(params=["whole", "in small pieces"])
def layout(request, monkeypatch):
    """The second makes a few events take the paths that huge batches take."""
    if request.param != "whole":
        small = {
            "stream.aggregation.work.PIECE": 12,
            "stream.aggregation.work.HELD": 600,
            "stream.aggregation.merging._PIECE": 20,
            "stream.events.blocks.FEWEST": 1,
            "storage.aggregates.store._PIECE": 300,
            "storage.aggregates.reading._ROWS_AT_ONCE": 2,
            "storage.arrays._FEW": 1,
        }
        for name, value in small.items():
            monkeypatch.setattr(name, value)
    return request.param != "whole"
