"""Rows of one user count as one unit. The tables are simulated."""

import json

import pytest

import betawatch
from tests.files.test_cases import CASES


def units(result):
    return [own["units"] for own in result["models"].values()]


def visits(name="user_id", users=3, each=2):
    return [
        {"model": m, "correct": i % 2, name: f"{m}{user}"} for m in "ab" for i in range(each) for user in range(users)
    ]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_counts_for_each_user_are_units_in_every_way_in(compare, run):
    path = CASES / "clicks_per_user.csv"
    run("ingest", path)
    for result in (compare(path).result, betawatch.compare(path).to_dict(), run("report", "--json").result):
        assert (units(result), result["comparisons"][0]["confidence"]) == ([20, 20], pytest.approx(0.73, abs=0.005))


@pytest.mark.parametrize("name", ["userId", "Session ID", "CONVERSATION-ID", "userid", "meta.user.id", "end_user_id"])
def test_a_user_is_known_in_any_usual_spelling(compare, write, name):
    assert units(compare(write(lines(visits(name)))).result) == [3, 3]


def test_a_user_who_returns_late_in_the_file_or_in_another_is_seen(compare, write):
    assert units(compare(write(lines(visits(users=600)))).result) == [600, 600]
    days = [write(lines(row | {"day": day} for row in visits(each=1)), f"{day}.jsonl") for day in (1, 2)]
    assert units(compare(*days).result) == [3, 3]


def test_a_user_who_returns_in_a_later_ingest_is_the_same_unit(run, write):
    for day in (1, 2):
        run("ingest", write(lines(row | {"day": day} for row in visits(each=1))))
    assert units(run("report", "--json").result) == [3, 3]


def test_the_user_is_chosen_over_the_session(compare, write):
    rows = [{"session_id": i % 30} | row | {"user_id": i % 3} for i, row in enumerate(visits(users=30))]
    assert units(compare(write(lines(rows))).result) == [3, 3]


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        (visits(each=1), []),
        (visits(), ["--column", "unit_id="]),
        ([row | {"user_id": i % 6, "id": i % 6} for i, row in enumerate(visits())], []),
    ],
    ids=["nobody returns", "the flag says so", "both models answer each user once"],
)
def test_rows_otherwise_count_by_themselves(compare, write, rows, flags):
    assert compare(write(lines(rows)), *flags).result["comparisons"][0]["per"] == "event"
