"""Does a reading account for the file? Whatever it leaves over that could change the answer is a `Ambiguous`."""

import math
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from stream.events.values import shown
from stream.sources.files import words
from stream.sources.files.cells import count_cell, outcome_cell, score_cell
from stream.sources.files.failures import Failures, may_mark
from stream.sources.files.layout import Layout
from stream.sources.files.options import Ambiguous, Caveat, Columns, Readings, ReadOptions, flags, listed, plural
from stream.sources.files.sample import Column, class_of
from stream.sources.files.table import FAULT, NUMBER, TOTALS, WEIGHT, Table, mapped
from stream.sources.files.verdicts import Rival, direction_of, is_rival

TOLERATED = 0.02  # the share of ids whose rows may disagree, with a warning
UNSCORED: Readings = {"they are failures": "--unscored wrong", "they say nothing of the model": "--unscored skip"}
_FEW = 24


@dataclass
class Audit:
    """`is_alone` says that the file is the only one and has no model's name, so its models can only be inside it."""

    table: Table
    columns: list[Column]
    layout: Layout
    options: ReadOptions
    is_alone: bool
    rows: int = 0  # the last row's number
    has_repeats: bool = False
    spans: dict[str, tuple[float, float]] = field(default_factory=dict)  # the least and greatest of each score
    directions: dict[str, str] = field(default_factory=dict)
    classes: set[str] = field(default_factory=set)  # the labels, where there are probabilities
    caveats: dict[str, Caveat] = field(default_factory=dict)

    def __post_init__(self) -> None:
        unused = (self.columns[i] for i in self.layout.unused(self.table.header) if not self.layout.only_labels)
        self._unused = [own for own in unused if not own.says(words.MEASURES) or own.means(words.SETUPS)]
        self.kept = [own.index for own in self._unused if not own.is_fractional or len(own.values) <= _FEW][:50]
        self.telling = [own.index for own in self._unused if len(own.values) <= _FEW and self._may_part(own)]
        is_guessed = not self.options.named("correct") and not self.layout.is_inverted
        chosen = self.layout.roles.get("correct", []) if is_guessed else []
        self.rivals = [Rival(self.columns[i], own) for i in chosen for own in self._unused if is_rival(own)]
        marking = [*self._unused, *(self.columns[i] for i in self.layout.columns("error", "prediction"))]
        self.failures = [Failures(own) for own in marking if may_mark(own) and not self.layout.is_summed]
        self.watched = [*self.telling, *(own.other.index for own in self.rivals)]
        self.watched += [own.column.index for own in self.failures]

    def run(self, shares: Iterable[pl.DataFrame]) -> None:
        self._check_outcomes()
        self._check_weights()
        for share in shares:
            self.rows = max(self.rows, share.select(pl.max(NUMBER)).item() or 0)
            rows = share.filter(pl.col(FAULT).is_null())
            if self.layout.has("example_id"):
                self._check_ids(rows)
            for i in self.telling:
                self._check_parts(rows, self.columns[i])
            if not self.layout.has("example_id", "unit_id") and not self.layout.is_summed:
                self._check_crossed(rows)
            for rival in self.rivals:
                rival.add(rows, self.layout.names("model"))
            for failures in self.failures:
                failures.add(rows, self.layout.names("model"), self._rights(rows))
            self._measure(rows)
            if self.layout.has_counts:
                self._check_totals(rows)
        self._check_units()
        self.caveats |= {f"rival {own.other.index}": caveat for own in self.rivals if (caveat := own.caveat())}

    def _check_outcomes(self) -> None:
        """Cells that are not understood probably mean wrong, if they are many or if nothing else does."""
        for i in self.layout.columns("correct"):
            found = list(map(outcome_cell, self.columns[i].filled))
            odd = [own for own in found if isinstance(own, str)]
            is_doubtful = len(odd) > max(10, len(found) / 4) or (odd and False not in found)
            if is_doubtful and True in found and not self.options.unscored and not self.layout.has("label"):
                raise Ambiguous(f"{shown(self.table.header[i])} holds {listed(sorted(set(odd)), 3)}", UNSCORED)

    def _check_weights(self) -> None:
        """A table that lists each kind of row once, beside a whole number, is a table of counts."""
        if self.layout.is_summed or "" in self.options.named("weight"):
            return
        others = [own for own in self._unused if not own.numbers or own.says(words.SUBSETS)]
        parting = (own.cells for own in self.columns if own.index in self.layout.used or own in others)
        kinds = list(zip(*parting, strict=True))
        is_tally = len(set(kinds)) == len(kinds) > 1 and not self.layout.has("example_id", "timestamp")
        is_tally = is_tally and all(len(own.values) < len(kinds) for own in others)
        is_lone = is_tally and len(self._unused) == len(others) + 1 and len(self.columns) < 7
        for own in self._unused:
            is_named = own.means(words.WEIGHTS) and not words.words(own.name) & {"id", "idx", "index", "no", "number"}
            is_named = is_named and own.name.lower() != "sample" and set(own.numbers) - {0, 1} != set()
            is_count = is_lone and own not in others and max(own.counts, default=0) > 5
            is_count = is_count and words.may_be_model(own.name + "_")
            readings: Readings = {}
            if own.counts and not self.layout.has("example_id"):
                readings["it says how many answers the row stands for"] = [("weight", own.name)]
            is_weight = len(own.values) > 1 and "weight" in own.name.lower()
            if (is_named or is_count) and not own.counts_rows and (readings or is_weight):
                is_sure = bool(readings) and is_tally and own.means(words.TALLIES)
                readings["every row counts once"] = [("ignore", own.name)]
                raise Ambiguous(f"{shown(own.name)} may weight the rows", readings, is_sure=is_sure)

    def _check_ids(self, rows: pl.DataFrame) -> None:
        """An id counts once for each model, so rows that share both had better be the same, or corrections."""
        names = self.layout.names
        key, times = names("experiment", "model", "criterion", "example_id"), names("timestamp")
        marks = names("correct", "prediction", "probability", "score") or names("label")
        rows = rows.filter(pl.any_horizontal(pl.col(self.layout.names("example_id")) != ""))
        repeated = rows.filter(pl.struct(key).is_duplicated())
        self.has_repeats |= bool(repeated.height)
        if not repeated.height or self.options.latest:
            return
        groups = repeated.group_by(key, maintain_order=True).agg(
            pl.len(), pl.first(WEIGHT), pl.col(NUMBER), *(pl.n_unique(str(i)).alias(f"in {i}") for i in self.kept),
            disagree=pl.struct(marks).n_unique() > 1,
            untimed=pl.struct(*marks, *times).n_unique() > (pl.struct(times).n_unique() if times else 1),
        )  # fmt: skip
        ids, repeats = int(rows.unique(key)[WEIGHT].sum()), int(groups[WEIGHT].sum())
        most = TOLERATED * ids
        parting = [
            own for own in (self.columns[i] for i in self.kept)
            if groups.filter(pl.col(f"in {own.index}") > 1)[WEIGHT].sum() > max(most, repeats / 2)
            and repeated[str(own.index)].n_unique() <= 2 * groups.select(pl.max("len")).item() + _FEW
        ]  # fmt: skip
        known = [own for own in parting if self._meanings(own)]
        are_samples = not known and "completion" in self.table.header and repeats > ids / 2  # as HumanEval has them
        are_alike = groups.filter("untimed")[WEIGHT].sum() <= most or self.table.is_queried
        if (not known or (times and repeats < ids / 2)) and are_alike and not are_samples:
            return
        readings: Readings = {}
        parting = [own for own in parting if repeated.n_unique([*key, str(own.index)]) == repeated.height]
        for own in [] if are_samples else known[:2] or [own for own in parting if not own.is_fractional][:2]:
            readings |= self._meanings(own) or self._meanings(own, every=True)
        units = [("unit_id", name) for _, name in self._given("example_id")]
        readings |= {"they are tries at one example": [*units, ("example_id", "")], "they are corrections": "--latest"}
        first, second = groups.sort("disagree", descending=True, maintain_order=True)[NUMBER][0][:2]
        problem = f"a model has several rows for {plural(repeats, 'id')}, as in {self.table.unit}s {first} and {second}"
        # Columns that part the rows in the very same way, such as `config` and `config_label`, are one.
        columns = [str(own.index) for own in known]
        is_one = bool(known) and repeated.n_unique(columns) == repeated.n_unique(columns[:1])
        settled = [words.TRIALS, words.CRITERIA, words.SUBSETS]
        settled += [words.DRAWS] * all(own.counts for own in known)
        settled += [words.SETUPS] * (self._is_open or self.layout.has("model"))
        is_sure = are_samples or (is_one and repeats > ids / 2 and known[0].means(*settled))
        raise Ambiguous(problem + ", and only the last would count", readings, is_sure=is_sure)

    def _check_parts(self, rows: pl.DataFrame, own: Column) -> None:
        """An unused column that parts a model's rows into arms, criteria, or training and test."""
        column, models, name = str(own.index), self.layout.names("experiment", "model"), shown(own.name)
        pairs = rows.filter(pl.col(column).str.strip_chars() != "").unique([*models, column], maintain_order=True)
        values, total = pairs[column].unique(maintain_order=True).to_list(), int(rows[WEIGHT].sum())
        most = _FEW if self.layout.is_summed else min(_FEW, total / 2 + 1)
        if pairs.height <= (pairs.n_unique(models) if models else 1) or len(values) > most:
            return
        tasks = [one for one in self.layout.names("unit_id") if one in self.layout.names("example_id")]
        if tasks and 2 < len(values) == rows.n_unique(tasks) == rows.n_unique([*tasks, column]):
            return  # another name for the task that was tried, such as a hash of its prompt
        pooled: Readings = {"they are parts of one test": [("ignore", own.name)]}
        is_summed = self.layout.has_counts and any(cell.strip().lower() in {*TOTALS, "all"} for cell in values)
        if is_summed or any(cell.strip().lower() in ("train", "training") for cell in values):
            each = {f"only {shown(cell)} counts": "--only " + shlex.quote(f"{own.name}={cell}") for cell in values[-4:]}
            problem = f"{name} holds {'totals' if is_summed else 'training rows'} among the others"
            raise Ambiguous(problem, {**each, **pooled})
        arms = sum(map(words.ARM_VALUES.within, values))
        has_arms = arms > (len(values) > 2) or (own.means(words.GROUPS) and max(map(len, values)) == 1)
        has_models = self._is_open and self._may_hold_models(rows, own, values)
        is_setup = own.means(words.SETUPS) and not any(" " in cell and own.means(words.UNITS) for cell in values)
        if own.means(words.CRITERIA) and not (self.layout.has("example_id") or self.layout.has_counts):
            raise Ambiguous(f"{name} parts the rows of one model", self._meanings(own) | pooled)
        if not (has_arms or has_models or is_setup):
            return
        if models and rows.n_unique(models) > 1 and total >= 40 and not self._parts_differ(rows, column):
            message = f"{name} parts a model's rows, which count together since its parts score alike"
            self.caveats[column] = Caveat("parts_pooled", f"{message}; to part them, add {flags(self._as_model(own))}")
            return
        is_sure = self._is_open and (own.means(words.ARMS) or arms > 1 or (has_arms and own.means(words.GROUPS)))
        readings = {f"{listed(values, 4)} are to be compared": self._as_model(own)} | pooled
        raise Ambiguous(f"{name} parts the rows of one model", readings, is_sure=is_sure)

    def _may_hold_models(self, rows: pl.DataFrame, own: Column, values: list[str]) -> bool:
        column = str(own.index)
        if own.says(words.SUBSETS, words.REPEATS) or self._follows_marks(rows, column):
            return False
        if sum(map(words.MODEL_NAMES.within, values)) > 1:
            return True
        is_only = all(one is own or one.is_fractional for one in self._unused)
        is_even = rows.group_by(column).agg(pl.sum(WEIGHT))[WEIGHT].n_unique() == 1  # as if each ran the same test
        return len(values) < 5 and (is_only or (is_even and self._parts_differ(rows, column)))

    def _parts_differ(self, rows: pl.DataFrame, column: str) -> bool:
        """Whether accuracy varies between the parts of a model by more than is usual by chance (chi-squared)."""
        rights, models = self._rights(rows), self.layout.names("experiment", "model")
        if rights.null_count() == rows.height or self.layout.has("weight"):
            return True
        scored = rows.with_columns(k=rights * pl.col(WEIGHT)).drop_nulls("k")
        parts = scored.group_by(*models, column).agg(pl.sum("k", WEIGHT))
        n, rate = pl.col(WEIGHT), pl.sum("k").over(models or pl.lit(0)) / pl.sum(WEIGHT).over(models or pl.lit(0))
        spread = parts.select(((pl.col("k") - n * rate) ** 2 / (n * rate * (1 - rate))).fill_nan(0).sum()).item()
        freedom = parts.height - (parts.n_unique(models) if models else 1)
        return bool(spread > freedom + 2 * math.sqrt(2 * freedom))

    def _check_crossed(self, rows: pl.DataFrame) -> None:
        """With no id column, a column whose values each come once for each of another's still acts as one."""
        models, kept = self.layout.names("experiment", "model"), [self.columns[i] for i in self.kept]
        if not kept or rows.select(pl.max(WEIGHT)).item() != 1:
            return
        sizes = rows.select(pl.n_unique(str(own.index)) for own in kept).row(0)
        for own, size in (pair for pair in zip(kept, sizes, strict=True) if 1 < pair[1] <= _FEW):
            is_repeat = own.means(words.REPEATS)
            if not is_repeat and (own.numbers or own.is_binary or own.says(words.SUBSETS, words.OUTCOMES)):
                continue
            for other in (one for one, many in zip(kept, sizes, strict=True) if max(3, size) < many <= rows.height / 2):
                key, both = [*models, str(other.index)], [*models, str(other.index), str(own.index)]
                if rows.n_unique(both) >= max(0.95 * rows.height, 0.9 * size * rows.n_unique(key)):
                    readings = {
                        "they are tries at one example": [("unit_id", other.name)],
                        f"{shown(own.name)} tells models apart": self._as_model(own),
                    }
                    problem = f"each {shown(other.name)} has a row for each {shown(own.name)}"
                    raise Ambiguous(
                        problem, {**readings, "they are unrelated": [("ignore", own.name)]}, is_sure=is_repeat
                    )

    def _check_totals(self, rows: pl.DataFrame) -> None:
        """Counts that rise from each of a model's rows to its next may hold the earlier rows again."""
        names, models = self.layout.names("successes", "failures", "total"), self.layout.names("experiment", "model")
        counts = rows.with_columns(mapped(rows[own], count_cell, pl.Int64) for own in names)
        steps = counts.select(pl.col(names).diff().over(models or pl.lit(0))).drop_nulls().to_numpy()
        is_monotone = any((own >= 0).all() and own.any(axis=1).all() for own in (steps, -steps))
        if is_monotone and len(steps) >= max(6, 0.8 * rows.height) and not self.layout.has("unit_id"):
            message = "its counts only ever grow, or only shrink, so they may be running totals; save just the latest "
            message += "row of each model, or else add --accept totals_running"
            self.caveats["totals"] = Caveat("totals_running", message, math.inf)

    def _check_units(self) -> None:
        """Rows of one user or question are alike, so they are less evidence than as many others."""
        if self.layout.has("unit_id") or self.layout.is_summed or "" in self.options.named("unit_id"):
            return
        for own in self._unused:
            models = (self.columns[i].cells for i in self.layout.roles.get("model", ()))
            is_repeated = len(set(zip(own.cells, *models, strict=True))) < 0.8 * len(own.filled)
            if own.means(words.UNITS) and not own.says(words.SUBSETS) and len(own.values) >= 10 and is_repeated:
                alike: Readings = {"they are alike": [("unit_id", own.name)]}
                raise Ambiguous(f"rows share a {shown(own.name)}", alike, is_sure=True)
            if own.means(words.TRIALS) and 1 < len(own.values) <= _FEW and not self.layout.has("example_id"):
                message = f"each {shown(own.name)} counts as new examples, which overstates the evidence if they are "
                message += "the same ones; call the column that names these unit_id, or else add "
                self.caveats["tries"] = Caveat("tries_pooled", message + flags([("ignore", own.name)]), math.inf)

    @property
    def _is_open(self) -> bool:
        return self.is_alone and self.layout.needs_model

    def _follows_marks(self, rows: pl.DataFrame, column: str) -> bool:
        """A column such as `reason`, each of whose values goes with one outcome or one label."""
        return any(
            rows.n_unique([column, mark]) == rows.n_unique(column) for mark in self.layout.names("correct", "label")
        )

    def _may_part(self, own: Column) -> bool:
        is_answer = own.says(words.PREDICTIONS, words.LABELS, words.ANSWERS, words.OUTCOMES, words.ASPECTS)
        is_text = not own.numbers and not is_answer and all(len(value) < 60 for value in own.values)
        is_telling = any(words.ARM_VALUES.within(value) or value.lower().startswith("train") for value in own.values)
        is_sought = self._is_open or is_telling or self.layout.has_counts or own.name.lower() == "split"
        return own.means(words.SETUPS, words.GROUPS, words.CRITERIA) or (is_text and is_sought)

    def _meanings(self, own: Column, *, every: bool = False) -> Readings:
        """What a column that parts the rows of one id may be, by its name."""
        name, ids = shown(own.name), self._given("example_id")
        joined = [*ids, ("example_id", own.name)]
        units = self._given("unit_id") or [("unit_id", one) for _, one in ids]
        meanings: list[tuple[bool, str, Columns]] = [
            (own.says(words.SETUPS) or own.means(words.GROUPS), f"{name} tells models apart", self._as_model(own)),
            (own.says(words.CRITERIA), f"{name} names what was judged", [("criterion", own.name)]),
            (own.means(words.REPEATS), f"{name} numbers the tries", [*joined, *units]),
            (own.says(words.SUBSETS) and own.name.lower() != "source", f"ids start again in each {name}", joined),
        ]
        return {meaning: columns for fits, meaning, columns in meanings if fits or every}

    def _as_model(self, own: Column) -> Columns:
        lone = [(self.layout.wide or "", name) for name in self.layout.models][:1]
        return [*self._given("model"), ("model", own.name), *lone]

    def _given(self, role: str) -> list[tuple[str, str]]:
        return [(role, self.table.header[i]) for i in self.layout.roles.get(role, ())]

    def _rights(self, rows: pl.DataFrame) -> pl.Series:
        """Null where the row has scores, or several models' answers."""
        marks = self.layout.names("correct") or self.layout.names("prediction", "label")
        if len(marks) == 1 and self.layout.has("correct"):
            return mapped(rows[marks[0]], lambda cell: outcome_cell(cell) == (not self.layout.is_inverted), pl.Boolean)
        if len(marks) == 2 and self.layout.has("label") and not self.layout.has("correct"):
            return mapped(rows[marks[0]], class_of, pl.String) == mapped(rows[marks[1]], class_of, pl.String)
        return pl.Series([None] * rows.height, dtype=pl.Boolean)

    def _measure(self, rows: pl.DataFrame) -> None:
        layout = self.layout
        for column in layout.names("label") if layout.columns("probability") else ():
            self.classes |= set(map(class_of, rows[column].drop_nulls().unique())) - {""}
        scores = [("score", i) for i in layout.models.values() if layout.wide == "score"] + list(layout.scores.items())
        scores += [("", i) for i in layout.columns("correct") if layout.has("criterion")]
        for name, i in scores:
            named = pl.concat_str(layout.names("criterion"), separator="/") if layout.has("criterion") else pl.lit(name)
            cells = rows.select(named.str.strip_chars().alias("name"), str(i)).drop_nulls().unique()
            for own, cell in cells.iter_rows():
                if isinstance(number := score_cell(cell), bool | float):
                    low, high = self.spans.get(own, (number, number))
                    self.spans[own] = min(low, number), max(high, number)
            if direction := direction_of(self.columns[i], self.options, is_outcome=not name):
                self.directions |= dict.fromkeys(cells["name"], direction)
