"""What counting skipped and merged, over all the files of one command."""

import math
import shlex
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from unicodedata import normalize

import numpy as np
import polars as pl

from storage.ingestion.rejects import Reject
from stream.events.columns import Columns, Kind
from stream.events.reader import Says
from stream.events.values import shown
from stream.sources.files.audit import TOLERATED, UNSCORED
from stream.sources.files.options import Ambiguous, Caveat, Readings, ReadOptions, flags, listed, plural
from stream.sources.files.records import parse_record
from stream.state.slots import as_bits

_IDS_WATCHED = 2**22
_CLASSES_WATCHED = 10_000


@dataclass
class Account:
    options: ReadOptions
    columns: Mapping[str, str] = field(default_factory=dict)  # by role, for the flags to suggest
    used: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)  # under "" where the row's model is unknown
    _examples: dict[str, str] = field(default_factory=dict)
    _answers: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # by model, prediction and label
    _seen: "array[int]" = field(default_factory=lambda: array("q"))  # each answer's id, time and mark, as hashes

    def add(self, events: Columns, rejects: Sequence[Reject]) -> None:
        kinds = events.kinds
        for kind, n in zip(kinds.values, np.bincount(kinds.codes, events.weight).tolist(), strict=True):
            self.used[kind.model] += int(n)
            if kind.says in (Says.PREDICTION, Says.LABEL) and len(self._answers) < _CLASSES_WATCHED:
                self._answers[kind.model, kind.prediction or "", kind.label or ""] += int(n)
        if "id" in events.texts and len(self._seen) < 3 * _IDS_WATCHED:
            self._watch(events)
        for reject, times in Counter(own._replace(context=None) for own in rejects).items():
            model = ""
            with suppress(ValueError):
                model = str(parse_record(reject.payload).get("model") or "")
            self.skipped[model] += times
            self._examples.setdefault(model, f"such as {reject.origin}: {reject.reason}")

    def caveats(self) -> Iterator[Caveat]:
        for model, skipped in self.skipped.items():
            whose = f" of {shown(model)}, beside {self.used[model]:,} used" if model else ""
            message = f"Skipped {plural(skipped, 'row')}{whose}, {self._examples[model]}"
            # The gate's own check of coverage weighs the rows whose model is known.
            yield Caveat("rows_skipped", message, 0 if model or self.options.unscored else skipped)
        yield from () if self.options.unscored == "wrong" else (*self._unpredicted(), *self._near_misses())
        ids, repeats = self._repeats()
        if merged := int(repeats["len"].sum()) - repeats.height:
            # Where most ids repeat, even rows with timestamps are more likely tries than corrections.
            doubtful = repeats.filter("disagree" if repeats.height > ids / 2 else "untimed").height
            message = f"Merged {plural(merged, 'duplicate')}: a model counts once for each id, with its latest row. "
            message += f"If those rows are separate tries, add {self._as_tries()}"
            yield Caveat("rows_merged", message, 0 if self.options.latest else doubtful)

    def check(self, *, are_events: bool, files: int) -> None:
        """Raises `Ambiguous` where what was skipped or merged is too much for a warning."""
        ids, repeats = self._repeats()
        # A log of events is sent with corrections in it, so a few there are no sign of anything else.
        clashes = repeats.filter("untimed").height
        if clashes > max(TOLERATED * ids, 4 * are_events) and not self.options.latest:
            readings: Readings = {"each file is a model of its own": [("model", "")]} if files > 1 else {}
            readings |= {"they are tries at one example": self._as_tries(), "they are corrections": "--latest"}
            raise Ambiguous(
                f"a model's rows disagree for {plural(clashes, 'id')}, and only the last would count", readings
            )
        if self.options.unscored:
            return
        if (nameless := self.skipped[""]) >= max(5, self.used.total() / 4):
            problem = f"{nameless:,} rows cannot be read, beside {self.used.total():,} that can, {self._examples['']}"
            raise Ambiguous(problem, {"they do not matter": "--unscored skip"})
        totals = {model: self.used[model] + self.skipped[model] for model in [*self.used, *self.skipped] if model}
        for model, total in totals.items():
            skipped, others = self.skipped[model], sum(totals.values()) - total
            elsewhere = self.skipped.total() - nameless - skipped
            share, gap = (skipped + elsewhere) / (total + others), skipped / total - elsewhere / max(1, others)
            noise = math.sqrt(share * (1 - share) * (1 / total + 1 / others)) if others else 1
            if skipped >= 3 and gap > max(0.02, (2 + math.log(len(totals) / 2) / 2) * noise):
                problem = f"{skipped:,} of the {total:,} rows of {shown(model)} cannot be scored, against {elsewhere:,}"
                raise Ambiguous(f"{problem} of the other {others:,}, {self._examples[model]}", UNSCORED)

    def _unpredicted(self) -> Iterator[Caveat]:
        """A class that no model predicts may be a mark for "no label", or another spelling of one that they do."""
        predicted, labels = {said for _, said, _ in self._answers}, Counter[tuple[str, str]]()
        for (model, _, label), n in self._answers.items():
            labels[model, label] += n
        sizes = {label: n for (_, label), n in reversed(labels.most_common()) if label}  # each model has them all
        is_closed = len(sizes) <= min(50, sum(sizes.values()) / 5) and len(predicted) <= 100
        unseen = {label: n for label, n in sizes.items() if label not in predicted and n >= 3}
        if unseen and is_closed and sizes.keys() & predicted:
            message = (
                f"No model ever predicts {listed(unseen)}, so {plural(sum(unseen.values()), 'example')} with that "
            )
            message += "label count as wrong; --unscored wrong confirms that"
            only = " ".join(
                "--only " + shlex.quote(f"{self.columns.get('label', 'label')}!={label}") for label in unseen
            )
            message += f", and {only} leaves them out" * (len(sizes) - len(unseen) > 1)
            yield Caveat("label_unpredicted", message, sum(unseen.values()))

    def _watch(self, events: Columns) -> None:
        def hashes(kind: Kind) -> tuple[int, int, bool]:
            is_pending = kind.says == Says.PREDICTION and kind.label is None
            mark = kind.prediction if kind.says == Says.PREDICTION else kind.says
            return hash((kind.experiment, kind.model, is_pending)), hash(mark), bool(kind.model) and not kind.once

        answer, mark, is_answer = events.kinds.spread(map(hashes, events.kinds.values)).T
        answer += np.fromiter(map(hash, events.texts["id"]), np.int64)
        rows, names = np.arange(len(events)).repeat(events.scores_each), events.score_names
        named = names.spread(hash(name) | 1 for name, _ in names.values)
        np.add.at(answer, rows, named)
        np.add.at(mark, rows, named * as_bits(events.scores))
        if "prediction" in events.numbers:
            mark += as_bits(events.numbers["prediction"])
        seen = np.stack((answer, as_bits(events.time), mark), axis=1)
        self._seen.frombytes(seen[events.has("id") & (is_answer > 0)].tobytes())

    def _near_misses(self) -> Iterator[Caveat]:
        near = [own for own in self._answers if own[2] and own[1] != own[2] and _bare(own[1]) == _bare(own[2])]
        for model, (_, said, label) in {own[0]: own for own in near}.items():
            rows = sum(self._answers[own] for own in near if own[0] == model)
            message = f"{shown(model)} spells the label otherwise in {plural(rows, 'answer')}, such as {shown(said)} "
            message += f"for {shown(label)}, and those count as wrong; spell them alike, or add --unscored wrong"
            yield Caveat("labels_respelt", message, rows, model)

    def _as_tries(self) -> str:
        return flags([("unit_id", self.columns.get("example_id", "example_id")), ("example_id", "")])

    def _repeats(self) -> tuple[int, pl.DataFrame]:
        """The number of answers, and those that have several rows."""
        seen = pl.DataFrame({name: self._seen[i::3] for i, name in enumerate(("id", "time", "mark"))})
        untimed = pl.struct("time", "mark").n_unique() > pl.n_unique("time")
        repeated = seen.filter(pl.col("id").is_duplicated()).group_by("id")
        return seen["id"].n_unique(), repeated.agg(pl.len(), disagree=pl.n_unique("mark") > 1, untimed=untimed)


def _bare(answer: str) -> str:
    return normalize("NFKC", answer).casefold().strip(" .!*\"'")
