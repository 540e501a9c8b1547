"""Simulated events with numbers, for the models A and B."""

import numpy as np

from tests.rig import HOUR, NOON


def answers(model, field, values, first_id=0, **columns):
    """One event for each value. Any other field is a list as long, or one value for all."""
    columns = {field: values, "example_id": range(first_id, first_id + len(values)), **columns}
    lists = [np.asarray(own).tolist() if np.ndim(own) else [own] * len(values) for own in columns.values()]
    return [{"model": model, **dict(zip(columns, row, strict=True))} for row in zip(*lists, strict=True)]


def scores(model, name, values, **columns):
    """Events without ids, unless `example_id` is given."""
    return answers(
        model, "scores", [{name: own} for own in np.asarray(values).tolist()], **{"example_id": None} | columns
    )


def labels(truth, first_id=0):
    return [{"example_id": first_id + i, "label": y} for i, y in enumerate(np.asarray(truth).tolist())]


def hours_before(hours, n):
    """The times of so many events, evenly over these hours before noon."""
    return NOON - hours * HOUR + np.arange(n) * (hours * HOUR / n)


def send_shuffled(rig, events, pieces=4):
    order = np.random.default_rng(0).permutation(len(events))
    for piece in np.array_split(order, pieces):
        assert not rig.send(*(events[i] for i in piece)).rejected
