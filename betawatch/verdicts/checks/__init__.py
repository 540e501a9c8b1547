"""The gate's conditions. Each module has `check(case, doubts)`, and one line in `verdicts/gate.py`."""
