"""Finding which column is what: by names, then by the words in them and the first rows, and else by asking. No I/O."""

import shlex
from collections.abc import Sequence

from stream.events.values import shown
from stream.sources.files import suggestions, words
from stream.sources.files.cells import number_cell, outcome_cell
from stream.sources.files.dates import look_like_dates
from stream.sources.files.layout import Layout, find_columns
from stream.sources.files.options import ROLES, Ambiguous, FileError, Readings, ReadOptions, flags, listed
from stream.sources.files.probabilities import class_named
from stream.sources.files.sample import Column
from stream.sources.files.suggestions import as_predictions, compared, each, names
from stream.sources.files.verdicts import Meaning, verdict
from stream.sources.files.words import USUAL, key

_JOINED = ("model", "example_id", "unit_id", "criterion", "successes", "failures", "ignore")


class NoOutcome(Ambiguous):
    """Nothing in the table looks like a result."""


def find_layout(columns: list[Column], options: ReadOptions) -> Layout:
    return _Search(columns, options).run()


class _Search:
    def __init__(self, columns: list[Column], options: ReadOptions) -> None:
        self.header, self.columns, self.options, self.layout = [own.name for own in columns], columns, options, Layout()
        self.given = {role: self._named(options.named(role)) for role in ROLES}
        self.given["correct"] += self.given["wrong"]
        self.layout.is_inverted, self.layout.is_measured = bool(self.given["wrong"]), options.task == "regression"
        self.closed = {role for role in ROLES if self.given[role] or "" in options.named(role)}
        self.taken = {own for some in self.given.values() for own in some}
        for own in self.columns:
            kind, dot, name = own.name.partition(".")
            if dot and kind in ("segments", "scores") and own not in self.taken:
                getattr(self.layout, kind)[name] = own.index
        for name in (*options.segment_by, *options.segment_if_found):
            for own in self._named([name]):
                self.layout.segments[name] = own.index

    def run(self) -> Layout:
        layout = self.layout
        for role in ("experiment", "event_id", "model", "unit_id", "criterion", "weight", "certainty", "ignore"):
            self._assign(role, self._usual(role))
        plain, *others = (self._among(group) for group in USUAL["timestamp"])
        dated = ([own for own in group if look_like_dates(own.name, own.cells)] for group in others)
        self._assign(
            "timestamp",
            self._usual("timestamp") if plain or "timestamp" in self.closed else next(filter(None, dated), []),
        )
        if not self._find_counts() or (layout.has("failures") and self._among({"correct", "prediction"})):
            self._assign("example_id", self._usual("example_id") or self._cases())
            self._find_answers()
        for i in layout.used:
            if self.header.count(self.header[i]) > 1:
                raise FileError(f"it has several columns called {shown(self.header[i])}; give each its own name")
        if layout.has("criterion") and not layout.columns("correct", "score"):
            raise FileError("a criterion needs a column of outcomes or scores beside it")
        if layout.has("weight") and layout.has("example_id"):
            raise Ambiguous("a row with an id has no weight", {"the id pairs nothing": [("example_id", "")]})
        return layout

    def _cases(self) -> list[Column]:
        """A column such as `scenario_id`, in which no value comes twice for a model."""
        models = [self.columns[i].cells for i in self.layout.columns("model")]
        found = [own for own in self._rest() if key(own.name) in {f"{case}id" for case in words.CASES}]
        found = [own for own in found if len(set(zip(own.cells, *models, strict=True))) == len(own.filled)]
        return [] if "example_id" in self.closed or self.layout.has("weight") else found[:1]

    def _find_counts(self) -> bool:
        """Rows that sum up many answers, with two of these: the number right, the number wrong and the total."""
        whole = [own for own in self._rest() if own.counts]
        right, wrong, total = (
            self._usual(role) or [own for own in whole if own.says(meaning) and _is_tally(own.name, meaning)]
            for role, meaning in (("successes", words.RIGHT), ("failures", words.WRONG), ("total", words.TOTALS))
        )
        if marks := self.given["correct"]:
            if not self.given["total"] and max(marks[0].counts, default=0) < 2:
                return False
            right, wrong = (right, marks) if self.layout.is_inverted else (marks, wrong)
        if len(cells := self._among({"tp", "tn"}) + self._among({"fp", "fn"})) == 4 and not right:
            indices = [own.index for own in cells]
            self.layout.roles |= {"successes": indices[:2], "failures": indices[2:]}
            return True
        total = [own for own in total if own not in right + wrong] or [own for own in whole if key(own.name) == "count"]
        # The total also holds what was neither right nor wrong, such as a timeout.
        is_whole = right and self._usual("failures") and not self.given["total"]
        roles = {"successes": right, "total": [] if is_whole else total, "failures": wrong}
        pair = [(role, found) for role, found in roles.items() if found][:2]
        is_named = bool(self._usual("successes") or self.given["total"] or (self._usual("failures") and not right))
        if not pair[1:] or not (is_named or max((right or wrong)[0].counts, default=2) > 1):
            return False
        whole_or_text = (own for own in self.columns if not own.is_fractional)
        has_answers = any(own.says(words.VERDICTS, words.PREDICTIONS, words.SCORES) for own in whole_or_text)
        if has_answers and not (right or self.given["total"]):
            return False
        if not is_named and (ids := self._usual("example_id")) and not self.layout.has("unit_id"):
            tries = [*((role, found[0].name) for role, found in pair), ("unit_id", ids[0].name)]
            raise Ambiguous(f"{names(right or wrong)} holds counts for each id", {"every try counts": tries})
        for role, found in pair:
            self._assign(role, found)
        return True

    def _find_answers(self) -> None:
        layout, given = self.layout, self.given
        layout.scores |= {own.name: own.index for own in given["score"]}
        outcomes, predictions, labels = self._outcomes(), self._usual("prediction"), self._usual("label")
        asked = *self.options.metrics, *self.options.guardrails
        judged = {own.name: own.index for own in self._rest() if own.name in asked and own not in outcomes}
        self.taken |= {self.columns[i] for i in judged.values()}
        layout.scores |= {} if predictions else judged
        is_open = not (outcomes or labels or self.closed & {"correct", "prediction", "probability"})
        if is_open and self._has_verdict_alone():
            predictions = []
        elif not (outcomes or layout.scores or given["probability"]):
            predictions, labels = self._classes(predictions, labels)
            if len(predictions) == len(labels) == 1 and not given["prediction"] and "correct" not in self.closed:
                outcomes = self._verdict_beside(predictions[0], labels[0])
        elif outcomes and predictions and labels and not given["correct"] and not self._among(USUAL["correct"][0]):
            outcomes = self._beside_classes(outcomes, predictions[0], labels[0])
        if len(outcomes) == 1 and outcomes == self._outcomes() and not layout.has("model") and not given["correct"]:
            alike = [own for own in self._free() if key(outcomes[0].name) in key(own.name) and own.is_binary]
            alike = [own for own in alike if verdict(own) is not Meaning.WRONG]
            outcomes = [own for own in alike if not own.says(words.ASPECTS, words.MISTAKES)] or outcomes  # `score_new`
        if outcomes:
            self._take_outcomes(
                outcomes, are_models=bool(given["correct"]) or not set(outcomes) <= set(self._outcomes())
            )
            # Classes are kept for the confusion table. Free text would only flood it.
            said = predictions[0] if len(predictions) == len(labels) == 1 else None
            if said and "correct" in layout.roles and len(said.values) <= 50 and not said.is_fractional:
                layout.roles |= {"prediction": [said.index], "label": [labels[0].index]}
        elif predictions or given["probability"]:
            self._take_predictions(predictions, labels)
        elif not layout.scores:
            self._find_by_values(labels)
        layout.scores |= judged
        if "correct" in layout.roles:
            self._check_status(self.columns[layout.roles["correct"][0]])
            self._check_truth(self.columns[layout.roles["correct"][0]], labels)
            self._assign("error", [own for own in self._usual("error") if not own.is_binary and not own.numbers])

    def _has_verdict_alone(self) -> bool:
        """With no label to compare them with, predictions are only what was judged."""
        verdicts = [own for own in self._free() if verdict(own) is Meaning.RIGHT]
        labels = [own for own in self._free() if _is_label(own.name)]
        said = [own for own in self._free() if own.says(words.PREDICTIONS, words.ANSWERS) and own not in labels]
        for own in (own for own in labels if own in verdicts):
            if key(own.name).startswith("correct"):  # as in `correct_answer`
                return False
            if any(_fits(one, own) for one in said):
                readings: Readings = {"it is the truth": [("label", own.name)], "it decides": [("correct", own.name)]}
                raise Ambiguous(f"{shown(own.name)} may be the label or the verdict", readings)
        return bool(verdicts) and set(labels) <= set(verdicts)

    def _outcomes(self) -> list[Column]:
        if self.closed & {"correct", "prediction", "probability"}:
            return self.given["correct"]
        plain, others = (self._among(group) for group in USUAL["correct"])
        # Beside a prediction, a column called `correct` may hold the correct answer.
        said = self._usual("prediction")
        plain = [own for own in plain if own.is_binary or not (said and said[0].predicts(own))]
        others = [own for own in others if own.is_binary]
        marks = zip(*(map(outcome_cell, own.cells) for own in others), strict=True)
        if not any(True in row and False in row for row in marks):  # a `result` or a `score` that repeats `passed`
            others = sorted(others, key=lambda own: (own.says(words.SCORES), not own.says(words.VERDICTS)))[:1]
        return plain or others

    def _check_status(self, outcome: Column) -> None:
        """A `status` that the predictions and labels beside it contradict may say only that the model answered."""
        if self.given["correct"] or verdict(outcome) is not Meaning.ANSWERED or not (pairs := self._pairs()):
            return
        marks = ([a == b if b else None for a, b in zip(x.classes, y.classes, strict=True)] for x, y in pairs)
        for cell, *row in zip(outcome.cells, *marks, strict=True):
            if cell and set(row) != {None} and outcome_cell(cell) != (False not in row):
                readings = as_predictions(pairs) | {f"{shown(outcome.name)} decides": [("correct", outcome.name)]}
                raise Ambiguous(f"{shown(outcome.name)} may say only that an answer came", readings)

    def _check_truth(self, outcome: Column, labels: list[Column]) -> None:
        """With no label in sight, an `outcome` or a `clicked` may be what the models set out to predict."""
        if self.given["correct"] or labels or verdict(outcome) is Meaning.RIGHT or outcome.says(words.SCORES):
            return
        said = [own for own in self._free() if own.says(words.PREDICTIONS, words.CHANCES) and _fits(own, outcome)]
        if said:
            classes = [own for own in said if not own.is_fractional]
            roles = each("prediction", classes) or each("probability", said)
            readings = suggestions.as_truths([outcome], roles) | {"it decides": [("correct", outcome.name)]}
            raise Ambiguous(f"{shown(outcome.name)} may be the label or the verdict", readings)

    def _pairs(self) -> list[tuple[Column, Column]]:
        """Predictions with their labels. Where there are several labels, each goes with those named like it."""
        free = self._free()
        labels = [own for own in free if _is_label(own.name)]
        said = [own for own in free if own.says(words.PREDICTIONS, words.ANSWERS) and own not in labels]
        pairs = [(own, label) for own in said for label in labels if own.predicts(label)]
        named = [(a, b) for a, b in pairs if (words.words(a.name) & words.words(b.name)) - words.LABELS]
        return named or pairs

    def _take_outcomes(self, found: list[Column], *, are_models: bool) -> None:
        """A column with many numbers other than 0 and 1 holds grades. A `score` needs only one."""
        graded = [
            own for own in found
            if own.numbers and (not own.is_binary or (own.says(words.SCORES) and not set(own.numbers) <= {0, 1}))
        ]  # fmt: skip
        if len(found) > 1 and are_models:
            self._widen("score" if graded else "correct", found)
        elif len(found) == len(graded) == 1:
            model = self.layout.roles.get("model")
            if len(found[0].cells) <= (len(self.columns[model[0]].values) if model else 1):
                raise self._no_outcome([], [], f"{shown(found[0].name)} holds one figure a model, which is no evidence")
            self.layout.scores[found[0].name] = found[0].index
        else:
            self._assign("correct", found)

    def _beside_classes(self, outcomes: list[Column], said: Column, label: Column) -> list[Column]:
        """A `score` of 0 and 1 beside predictions and labels may be a grade, or the model's own confidence."""
        if _agrees(outcomes[0], said, label):
            return outcomes if len(outcomes[0].values) > 1 else []
        readings: Readings = {f"{shown(own.name)} decides": [("correct", own.name)] for own in outcomes[:3]}
        readings["only the very same answer is right"] = compared([said], label)
        raise Ambiguous(f"{names(outcomes)} disagrees with comparing {names([said])} to {names([label])}", readings)

    def _verdict_beside(self, said: Column, label: Column) -> list[Column]:
        """A judge may accept what is not the label letter for letter. `top5_correct` asks another question."""
        found = [own for own in self._free() if own not in (said, label) and key(own.name) != "status"]
        found = [own for own in found if verdict(own) in (Meaning.RIGHT, Meaning.ANSWERED)]
        if not found or any(_agrees(own, said, label) for own in found):
            return []
        is_text = sum(" " in cell for cell in said.filled) > len(said.filled) / 2 and len(said.values) > 5
        if is_text and len({tuple(own.cells) for own in found}) == 1:
            return found[:1]
        return self._beside_classes(found, said, label)

    def _classes(self, said: list[Column], labels: list[Column]) -> tuple[list[Column], list[Column]]:
        """Predictions and their label, where the words in a name and the values agree."""
        free = [own for own in self._free() if own.values]
        worded = [own for own in free if own.says(words.PREDICTIONS) and own not in labels]
        if not (said or worded or self.closed & {"prediction", "label"}) and (pair := _answer_and_key(labels, free)):
            return pair[:1], pair[1:]
        every = said if "prediction" in self.closed else [own for own in self.columns if own in said or own in worded]
        if not every and self.layout.has("model"):
            every = [own for own in free if own.says(words.ANSWERS) and not _is_label(own.name)]
        fitting = [own for own in free if own not in every and any(_fits(one, own) for one in every)]
        if "label" not in self.closed and (len(labels) != 1 or labels[0] in every):
            linked = (own for own in fitting if any(words.words(own.name) < words.words(one.name) for one in every))
            labels = (
                [own for own in labels if own not in every]
                or [own for own in fitting if _is_label(own.name)]
                or list(linked)
            )
            if not every and not labels:
                labels = [
                    own
                    for own in free
                    if _is_label(own.name) and any(one is not own and one.predicts(own) for one in free)
                ]
        if len(labels) > 1 and len({tuple(_marks(every, own)) for own in labels}) == 1 and _marks(every, labels[0]):
            labels = labels[:1]  # the same classes, as names and as numbers
        if every and not labels and "label" not in self.closed:
            measured = [own for own in free if own not in every and all(one.is_near(own) for one in every)]
            self.layout.otherwise = suggestions.as_truths(fitting + measured) | self._others(*every, *fitting)
            if not self.layout.has("example_id"):
                raise Ambiguous("its predictions have neither labels nor ids", self.layout.otherwise)
        if len(labels) != 1 or "prediction" in self.closed:
            return said or (every if not labels else []), labels
        known = set() if self.layout.has("model") else set(labels[0].classes) - {""}  # even a poor model hits some
        classes = [own for own in every if own.predicts(labels[0]) or (not own.numbers and known & set(own.classes))]
        classes = [own for own in classes if own in said or not own.is_fractional]
        if classes and labels[0].is_fractional:  # a model that always says 0 must not crowd out those that estimate
            classes = [own for own in every if own in classes or own.estimates(labels[0])]
        if self.layout.has("model") and set(said) & set(classes):
            return said, labels
        models = [words.words(own.name) & words.MODEL_NAMES for own in classes] + [frozenset[str]()]
        if classes and not self.layout.has("model"):  # a model that answers in other terms draws a question later
            classes += [
                own
                for own in every
                if not own.is_fractional and words.words(own.name) & words.MODEL_NAMES not in models
            ]
        fitting = [own for own in every if _fits(own, labels[0])]
        return classes or (said if self.layout.has("model") or set(said) - set(fitting) else []) or fitting, labels

    def _take_predictions(self, found: list[Column], labels: list[Column]) -> None:
        layout, is_given = self.layout, bool(self.given["prediction"])
        self._assign("label", labels)
        label = labels[0] if labels else None
        is_open = (label is None or len(label.values) <= 2) and not layout.is_measured
        role = "probability" if not found or (is_open and any(own.is_probability for own in found)) else "prediction"
        found = found or self.given["probability"]
        is_guessed = label and role == "prediction" and not is_given
        if label and role == "prediction" and self.options.task is None and self.options.may_guess_task:
            layout.is_measured = _are_measurements(found, label)
        if label and is_guessed and not layout.is_measured:
            self._check_classes(found, label)
        # A column with a name of its own, such as `lr_pred`, names its model.
        has_name = is_guessed and not self._usual("prediction")
        if (found[1:] and is_given) or (not layout.has("model") and (found[1:] or has_name)):
            self._widen(role, found)
        else:
            self._assign(role, found)
        if role == "prediction":
            self._find_probabilities(found)

    def _check_classes(self, found: list[Column], label: Column) -> None:
        exact = compared(found, label)
        for own in found:
            is_graded = own.numbers and label.numbers and len(own.values) > 5 * len(label.values) > 0
            is_measured = own.numbers and label.numbers and label.says(words.MEASURES) and len(label.values) > 2
            is_seldom_right = (own.is_fractional or is_graded) and own.agreement(label) < 0.2
            if (is_measured or is_seldom_right) and not self.options.task:
                tasks: Readings = {"its errors count": "--task regression", "only the very same number is right": exact}
                raise Ambiguous(f"{shown(own.name)} holds quantities, not classes", tasks | self._others(*found, label))
            if len(label.filled) >= 10 and own.values and not set(own.classes) & set(label.classes) - {""}:
                said, true = (listed(sorted(one.values), 3) for one in (own, label))
                readings: Readings = {"every answer is wrong": exact}
                for name in sorted(label.values) if own.is_binary and len(label.values) == 2 else ():
                    chances = flags(each("probability", found))
                    readings[f"1 stands for {shown(name)}"] = f"{chances} --positive {shlex.quote(name)}"
                problem = f"{shown(own.name)} ({said}) never holds a value of {shown(label.name)} ({true})"
                raise Ambiguous(problem, readings | self._others(*found, label))
        others = [own for own in self._free() if own not in found and not own.says(words.OUTCOMES, words.LABELS)]
        others = [own for own in others if own.predicts(label) and 0.6 < own.agreement(label) < 1]
        others = [own for own in others if own.beats_chance(label) and all(own.classes != one.classes for one in found)]
        if others and not self.layout.has("model") and not self._usual("prediction"):
            self._ask_which(found + others, found, label)

    def _others(self, *taken: Column) -> Readings:
        """The readings in which some other column grades the answers."""
        free, is_long = [own for own in self._free() if own not in taken], self.layout.has("model")
        readings = suggestions.as_verdicts([own for own in free if own.is_binary], is_long=is_long)
        return readings | suggestions.as_scores(free, is_long=is_long)

    def _ask_which(self, every: list[Column], some: list[Column], label: Column) -> None:
        readings = as_predictions([(own, label) for own in every]) | as_predictions([(own, label) for own in some])
        raise Ambiguous(f"{names([own for own in every if own not in some])} may or may not be a model", readings)

    def _find_probabilities(self, predictions: list[Column]) -> None:
        """Each model's is named like its predictions. It parts those, or its name says which class it is of."""
        found = [own for own in self._rest() if own.says(words.PROBABILITIES) and own.is_probability]
        found = [] if self.closed & {"probability", "certainty"} else found
        for said in predictions:
            stem, classes = words.words(said.name) - words.PREDICTIONS - words.LABELS - {"class"}, set(said.classes)
            fitting = self.given["probability"] or [
                own for own in found
                if _parts(own, said) or (self.options.positive and class_named(own.name, classes - {""}))
            ]  # fmt: skip
            if not predictions[1:]:
                self._assign("probability", fitting if self.given["probability"] else fitting[:1])
            elif alike := [own for own in fitting if stem <= words.words(own.name)]:
                self.layout.probabilities[said.name] = min(alike, key=lambda own: len(own.name)).index
        if not predictions[1:] and not self.layout.has("probability"):
            self._assign("certainty", [own for own in found if key(own.name) == "certainty"])

    def _find_by_values(self, labels: list[Column]) -> None:
        """No column has a usual name for outcomes or predictions."""
        is_long, free = self.layout.has("model"), [own for own in self._free() if own not in labels and own.values]
        binary = [own for own in free if verdict(own) not in (None, Meaning.OUTSIDE)]
        worded = [own for own in binary if verdict(own) in (Meaning.RIGHT, Meaning.ANSWERED, Meaning.GOOD)]
        if not worded and labels[1:] and len(tasks := as_predictions(self._pairs())) > 1:
            raise Ambiguous(f"any of {names(labels)} could be the label column", tasks)
        if not worded and not is_long:
            self._assign("label", labels)
        label = labels[0] if labels else None
        classes = set(filter(None, label.classes)) if label else set()
        predicting = [own for own in free if label and not is_long and own.predicts(label)]
        estimating = [own for own in free if label and not is_long and own.estimates(label)]
        chances = [own for own in free if len(classes) == 2 and own.is_probability and own.says(words.PROBABILITIES)]
        grades = [own for own in free if own.numbers and not own.is_binary and own.says(words.SCORES)]
        has_only_labels = label and self.layout.has("example_id") and not (label.says(words.ANSWERS) and binary[1:])
        if worded:
            self._take_verdicts(worded, binary)
        elif estimating and (self.layout.is_measured or any(own.is_fractional for own in (*estimating, *labels))):
            found = [own for own in free if own in estimating or (own.numbers and own.says(words.MODEL_NAMES))]
            worst = max(own.distance(labels[0]) for own in estimating)  # a poor model need not follow the label
            near = [own for own in free if own.is_near(labels[0]) or own.distance(labels[0]) < 1.5 * worst]
            if set(near) - set(found):
                self._ask_which([own for own in free if own in found + near], found, labels[0])
            self._take_predictions(found, labels)
        elif label and predicting and (len(classes) <= 2 or set(predicting) - set(binary)):
            self._take_unnamed(predicting, label)
        elif chances and _are_of_class_one(chances) and not (is_long and chances[1:]):
            self._take_predictions(chances, labels)
        elif len(binary) > 1 and not is_long and (len(classes) == 2 or (predicting and len(binary[0].cells) < 20)):
            readings: Readings = {"outcomes": each("correct", binary), "predictions": each("prediction", binary)}
            raise Ambiguous(f"{names(binary)} may hold outcomes or predictions", readings)
        elif len(binary) > 1 and not is_long and self._are_models(binary) and Meaning.WRONG not in map(verdict, binary):
            self.layout.roles.pop("label", None)
            self._widen("correct", binary)
        elif grades and not binary and not label and (not grades[1:] or (not is_long and self._are_models(grades))):
            self._take_outcomes(grades, are_models=True)
        elif is_long or chances or not has_only_labels:
            raise self._no_outcome(binary, chances)

    def _take_verdicts(self, worded: list[Column], binary: list[Column]) -> None:
        """Columns such as `judge_passed`, or `old_ok` and `new_ok`, among the other columns of yes and no."""
        known = words.SETUPS, words.GROUPS, words.ASPECTS, words.SUBSETS, words.LABELS, words.PREDICTIONS
        others = [own for own in binary if own not in worded and not own.says(*known) and not own.means(words.MISTAKES)]
        is_long, is_alike = self.layout.has("model"), set.intersection(*(words.words(own.name) for own in worded))
        if len(worded) == 1 and (is_long or not others):
            return self._assign("correct", worded)
        if is_long or not worded[1:] or not is_alike or not self._are_models(worded):
            raise self._no_outcome(worded + others, [])
        return self._widen("correct", worded)

    def _take_unnamed(self, found: list[Column], label: Column) -> None:
        """Columns that only their values show to be predictions. A feature can share the label's values too."""
        named = [own for own in found if own.says(words.MODEL_NAMES, words.ARMS) or len(own.name) < 3]
        features = words.SUBSETS, words.MEASURES, words.FEATURES, words.MISTAKES
        likely = [own for own in found if own in named or (own.beats_chance(label) and not own.says(*features))]
        self._check_classes(found, label)
        if likely != found:
            self._ask_which(found, likely, label)
        self._widen("prediction", found)

    def _are_models(self, found: list[Column]) -> bool:
        """Whether their names set them apart as models might be, rather than as criteria, flags or tasks."""
        common = set.intersection(*(words.words(own.name) for own in found))
        tasks = set().union(*(words.words(own.name) for own in self.columns if own.says(words.LABELS)))
        others = words.ASPECTS | words.SUBSETS | words.MISTAKES | words.CONVERSIONS | tasks
        own_words = [words.words(own.name) - common for own in found]
        flags = [own for own in found if own.means(words.SETUPS, words.GROUPS)]  # `treatment`, with no `control`
        is_flag = len(flags) == 1 and sum(own.says(words.MODEL_NAMES) for own in found if own not in flags) == 0
        is_other = any(own & others and not own & words.MODEL_NAMES for own in own_words)
        is_named = any(own & words.MODEL_NAMES or max(map(len, own), default=0) < 3 for own in own_words)
        is_check = common & {"top", "rank", "hit", "flag", "flagged"} or ("ok" in common and not is_named)  # `page_ok`
        return not (is_flag or is_other or is_check)

    def _no_outcome(self, binary: list[Column], chances: list[Column], problem: str = "") -> Ambiguous:
        is_long, free = self.layout.has("model"), self._free()
        arms = [self.columns[i] for i in self.layout.columns("model")]
        arms = arms or [own for own in self.columns if own.means(words.ARMS, words.GROUPS)]
        marks = binary or [own for own in self._rest() if own.values and verdict(own) is Meaning.WRONG]  # `is_error`
        unlabelled = [own for own in free if own.is_probability and own.says(words.PROBABILITIES) and not chances]
        truths = [own for own in free if unlabelled and len(own.values) == 2 and own not in arms + unlabelled]
        readings = suggestions.as_truths(truths, each("probability", unlabelled))
        readings |= suggestions.as_verdicts(marks, is_long=is_long) | as_predictions(self._pairs() or self._alike())
        readings |= suggestions.as_probabilities(chances, are_models=not is_long and not _add_up(chances))
        # A summary's figures are no answers' scores. It has few rows, one for each model or metric, or rates and sizes.
        kinds = [len(own.values) for own in self.columns if own in arms or own.means(words.CRITERIA)]
        has_sizes = any(own.counts and own.says(words.TOTALS) and not own.says(words.MEASURES) for own in self.columns)
        has_rates = has_sizes and any(own.says(words.Words("rate accuracy")) for own in self.columns)
        if len(self.columns[0].cells) > max([4, *kinds]) and not chances and not has_rates:
            readings |= suggestions.as_scores(free, is_long=is_long)
        whole = [own for own in self._rest() if own.counts and not own.says(words.MEASURES, words.Words("id"))]
        readings |= suggestions.as_counts(whole) if arms and not binary else {}
        problem = problem or "no column is known to say which answers are right"
        return (Ambiguous if binary else NoOutcome)(problem, readings)

    def _alike(self) -> list[tuple[Column, Column]]:
        """The columns that hold only the label's classes, each with the label."""
        if len(labels := self._usual("label") or self._among({"class", "y"})) != 1:
            return []
        found = [own for own in self._free() if own not in labels and not own.says(words.OUTCOMES, words.MISTAKES)]
        return [(own, labels[0]) for own in found if own.values and set(own.classes) <= {*labels[0].classes, ""}]

    def _usual(self, role: str) -> list[Column]:
        found = (self._among(group) for group in USUAL.get(role, ()))
        return self.given[role] if role in self.closed else next(filter(None, found), [])

    def _rest(self) -> list[Column]:
        return [own for own in self.columns if own not in self.taken]

    def _among(self, names: set[str]) -> list[Column]:
        return [own for own in self._rest() if key(own.name) in names]

    def _free(self) -> list[Column]:
        rest = (own for own in self._rest() if own.index not in self.layout.segments.values())
        return [own for own in rest if words.may_be_model(own.name) and not own.counts_rows]

    def _named(self, given: Sequence[str]) -> list[Column]:
        found = (self.columns[i] for name in given if name for i in find_columns(self.header, name))
        return list(dict.fromkeys(found))

    def _assign(self, role: str, found: list[Column]) -> None:
        if len({own.name for own in found}) > 1 and not (role in _JOINED and self.given[role]):
            readings: Readings = {f"it is {shown(own.name)}": [(role, own.name)] for own in found}
            if role in _JOINED or (role == "correct" and not self.given[role]):
                readings["it takes them all"] = each(role if role in _JOINED else "score", found)
            raise Ambiguous(f"any of {names(found)} could be the {role} column", readings)
        if found:
            self.layout.roles[role] = [own.index for own in found]
            self.taken |= set(found)

    def _widen(self, role: str, found: list[Column]) -> None:
        if self.layout.has("model"):
            problem = f"it has a model column, so it takes one {role} column"
            raise Ambiguous(problem, {f"{names(found)} are the models": [("model", "")]})
        self.layout.wide, self.layout.models = role, {own.name: own.index for own in found}
        self.taken |= set(found)


def _answer_and_key(labels: list[Column], free: list[Column]) -> list[Column]:
    """Beside what was expected, `answer` is the model's, unless another column may hold its answer or a verdict."""
    pair = sorted(labels, key=lambda own: not own.says(words.ANSWERS))
    if len(pair) != 2 or key(pair[0].name) != "answer" or not pair[0].predicts(pair[1]):
        return []
    others = (own for own in free if own not in pair)
    is_open = any(own.is_binary or own.says(words.ANSWERS, words.SCORES) or own.predicts(pair[1]) for own in others)
    return [] if is_open or key(pair[1].name) not in ("expected", "groundtruth", "truth") else pair


def _agrees(outcome: Column, said: Column, label: Column) -> bool:
    scored = zip(outcome.cells, said.classes, label.classes, strict=True)
    return all(outcome_cell(cell) == (own == true) for cell, own, true in scored if cell and true)


def _are_of_class_one(found: list[Column]) -> bool:
    """Not `prob_0`, nor one column for each class, nor a confidence in whatever the model answered."""
    is_other = any(own.says(words.Words("0 neg negative no not confidence conf certainty")) for own in found)
    return not is_other and not _add_up(found)


def _add_up(found: list[Column]) -> bool:
    return all(abs(sum(row) - 1) < 0.02 for row in zip(*(own.numbers for own in found), strict=False))


def _parts(chance: Column, said: Column) -> bool:
    """Whether the predictions of 1 are those with the greater probabilities."""
    numbers = [(one, number_cell(cell)) for one, cell in zip(said.classes, chance.cells, strict=True) if cell]
    low, high = ([number for one, number in numbers if one == name] for name in "01")
    return bool(low and high) and len(low + high) == len(numbers) and max(low) <= min(high)


def _is_tally(name: str, meaning: words.Words) -> bool:
    """`num_correct` and `total_questions` count answers; `total_tokens` and `n_wrong` are no total."""
    return words.words(name) <= meaning | words.TOTALS | words.Words("num number count no of answers predictions")


def _is_label(name: str) -> bool:
    is_key = "correct" in words.words(name) and len(words.words(name) - {"is"}) > 1  # as in `correct_option`
    is_other = words.PREDICTIONS.within(name) or words.TALLIES.within(name)
    return not is_other and (words.LABELS.within(name) or is_key or key(name) == "correct")


def _are_measurements(predictions: list[Column], label: Column) -> bool:
    """Fractions that seldom equal their labels. Half stars out of five have fractions too, and are often right."""
    return (
        len(set(label.numbers)) > 2
        and all(own.numbers for own in predictions)
        and any(
            (own.is_fractional or label.is_fractional) and (own.agreement(label) < 0.2 or len(label.values) > 20)
            for own in predictions
        )
    )


def _fits(said: Column, label: Column) -> bool:
    if said.is_fractional:
        return len(label.values) == 2 if said.is_probability else bool(label.numbers) and _is_label(label.name)
    return said.predicts(label)


def _marks(predictions: list[Column], label: Column) -> list[bool]:
    said = [own for own in predictions if own.predicts(label)]
    return [a == b for a, b in zip(said[0].classes, label.classes, strict=True)] if len(said) == 1 else []
