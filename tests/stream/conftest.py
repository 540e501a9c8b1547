import pytest


@pytest.fixture(params=["rows", "sheets, in small pieces"])
def layout(request, monkeypatch):
    """The second makes a few events take the paths that many models and huge batches take."""
    if request.param != "rows":
        for name in ("example.MODELS_IN_ROWS", "units.MODELS_IN_ROWS"):
            monkeypatch.setattr(f"stream.{name}", 1)
        for name in ("work.PIECE", "units.PIECE"):
            monkeypatch.setattr(f"stream.{name}", 30)
        monkeypatch.setattr("stream.merging._KINDS", 3)
        monkeypatch.setattr("storage.sheets._AT_ONCE", 2)
