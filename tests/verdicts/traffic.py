"""Simulated traffic for the models A and B."""

import numpy as np


def fraud(n, seed=0, share=0.01):
    """The truth, and the flags of a baseline that finds 80% of fraud with 2% false alarms."""
    random = np.random.default_rng(seed)
    truth = random.random(n) < share
    return truth, random.random(n) < np.where(truth, 0.8, 0.02)


def predictions(first_id=0, **models):
    return [
        {"model": model, "example_id": first_id + i, "prediction": int(flag)}
        for model, flags in models.items()
        for i, flag in enumerate(flags)
    ]


def labels(truth, where=None, first_id=0):
    return [{"example_id": first_id + i, "label": int(y)} for i, y in enumerate(truth) if where is None or where[i]]


def scored(model, **scores):
    """Events without ids, from a list of values for each score."""
    rows = zip(*(np.asarray(values).tolist() for values in scores.values()), strict=True)
    return [{"model": model, "scores": dict(zip(scores, row, strict=True))} for row in rows]


def repeated(values, times):
    return np.repeat(values, times).tolist()


def cells(*sizes):
    """Shared examples in the cells (label, A's prediction, B's) from 111 down to 000."""
    truth, a, b = np.repeat([[cell >> bit & 1 for bit in (2, 1, 0)] for cell in range(7, -1, -1)], sizes, axis=0).T
    return predictions(A=a, B=b) + labels(truth)
