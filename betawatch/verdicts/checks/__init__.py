"""The gate's conditions. Each module has `check(case)`, and one line in `verdicts/gate.py`."""
