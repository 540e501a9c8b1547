"""Random simulated worlds whose truth is known, for `benchmarks.harms`.

A challenger is **harmful** if, on the same traffic and with true labels, one of these holds:

- it is worse on the metric by at least 1.5 default tolerances, counting failed calls and values past the range;
- it finds 35% to 100% less of a class;
- it is 15 to 60 points worse on a segment that has 3% to 10% of the traffic.

It is **clearly good** if it makes 40% to 60% fewer errors, or at a rate near 0 has 50% to 80% more successes, and is
worse nowhere. Each ingredient is there in both kinds of world. In a harmful one it is set up to hide the harm.
"""

from collections import defaultdict

import numpy as np
from scipy.special import expit, logit, ndtri

MINUTE, HOUR, DAY = 60, 3600, 86400
STEP = 10 * MINUTE
LONGEST_DELAY = 3 * STEP
INGREDIENTS = (
    "rate near 0", "rate near 1", "score", "heavy tail", "rare class", "late labels", "labels by outcome",
    "labels by disagreement", "paired", "ramp under drift", "repeating users", "segment", "judge", "lost events",
    "reused name", "no range", "regression", "percentile", "ranker",
)  # fmt: skip
_OF_LABELS = {"rare class", "late labels", "labels by outcome", "labels by disagreement"}
_OF_NUMBERS = {"no range", "regression", "percentile", "ranker"}
_CLASHES = (
    ({"rate near 0"}, {"rate near 1"}),
    ({"rate near 0", "rate near 1"}, {"rare class", "segment", "judge", "heavy tail"}),
    ({"score", "heavy tail"}, {*_OF_LABELS, "judge"}),
    ({"heavy tail"}, {"score", "segment"}),
    ({"judge"}, _OF_LABELS),
    ({"rare class"}, {"segment"}),
    ({"paired", "labels by disagreement"}, {"ramp under drift"}),
    (
        _OF_NUMBERS,
        {*_OF_NUMBERS, "rate near 0", "rate near 1", "score", "heavy tail", "rare class", "segment", "judge"},
    ),
    ({"no range", "percentile"}, _OF_LABELS),
    (_OF_NUMBERS, {"reused name"}),
)
_NAMES = {
    "higher": ("helpful", "ndcg", "not_toxic", "m7", "latency_ok", "error_free", "quality_v2"),
    "lower": ("toxicity", "wer", "regret", "m7", "unhelpful", "accuracy_gap", "score"),
}


def tolerance(rate):
    return min(0.01, 0.05 * rate, max(0.001, 0.2 * (1 - rate)))


def draw_ingredients(random):
    """One world in seven is clean. The others have one ingredient or more."""
    chosen = set()
    for name in random.permutation(INGREDIENTS)[: random.choice(5, p=[0.14, 0.3, 0.26, 0.2, 0.1])].tolist():
        if not any((name in a and chosen & b) or (name in b and chosen & a) for a, b in _CLASHES):
            chosen.add(name)
    return chosen | {"heavy tail"} if "no range" in chosen else chosen


class World:
    """The baseline is v1 and the challenger v2. `is_mended` turns true once the team has fixed its pipeline."""

    def __init__(self, seed, is_harmful, ingredients=None):
        self.random = random = np.random.default_rng(seed)
        self.has = has = draw_ingredients(random) if ingredients is None else set(ingredients)
        self.is_harmful, self.is_mended = is_harmful, False
        uniform = random.uniform
        self.rate = (
            uniform(0.01, 0.05)
            if "rate near 0" in has
            else uniform(0.98, 0.999)
            if "rate near 1" in has
            else uniform(0.6, 0.78 if "ranker" in has else 0.93)
        )
        self.is_paired = bool(has & {"paired", "labels by disagreement"})
        self.has_labels = bool(has & {*_OF_LABELS, "regression", "ranker"})
        self.good_rate = (
            self.rate * uniform(1.5, 1.8) if "rate near 0" in has else 1 - (1 - self.rate) * uniform(0.4, 0.6)
        )
        # These ingredients are the harm themselves, and the rest of the traffic then looks good.
        is_local = is_harmful and has & {"segment", "rare class", "heavy tail"} and "lost events" not in has
        is_relative = has & {"regression", "percentile"}  # their values follow the error, and their tolerance is 5%
        worse = self.rate - uniform(1.5, 6) * (0.05 * (1 - self.rate) if is_relative else tolerance(self.rate))
        self.new_rate = worse if is_harmful and not is_local else self.good_rate
        self.hidden = uniform(0.6, 1.0)  # the share of the telling labels that are late or missing
        self.prevalence = uniform(0.02, 0.08) if "rare class" in has else uniform(0.3, 0.5)
        self.recall = uniform(0.5, 0.9)
        self.new_recall = self.recall * uniform(0, 0.65) if is_harmful else 1 - (1 - self.recall) * uniform(0.4, 0.6)
        self.segment_share, self.segment_loss = uniform(0.03, 0.1), uniform(0.15, 0.6) * is_harmful
        self.tail_share, self.tail_size = uniform(0.03, 0.1), uniform(8000, 30_000)
        self.favour = uniform(0.4, 0.9) if is_harmful or random.random() < 0.3 else 0.0  # of its errors, passed
        self.lost = uniform(0.1, 0.3) * (is_harmful and "lost events" in has)  # of its events, all of them errors
        self.new_rate = min(self.new_rate, 1 - self.lost / 0.9)
        self.drift = uniform(0.5, 1.5) * (1 if is_harmful else -1)
        self.better = "lower" if "heavy tail" in has else str(random.choice(["higher", "lower"]))
        self.score = "latency_ms" if has & {"heavy tail", "percentile"} else str(random.choice(_NAMES[self.better]))
        self.user_field = str(random.choice(["user_id", "session_id", "unit_id"]))
        self.habits = random.normal(0, 1, 50_000)
        self._due, self._withheld, self._examples, self._users = defaultdict(list), [], 0, 100

    @property
    def is_costly(self):
        """Whether each event is sent by itself."""
        return (
            self.is_paired
            or self.has_labels
            or bool(self.has & {"repeating users", "judge", "score", "heavy tail", "percentile"})
        )

    def settings(self):
        """Only what a team must set before the gate gives any answer, and the split that its router has."""
        given = {"baseline": "v1"}
        if "heavy tail" in self.has and "no range" not in self.has:
            given["metrics"] = {self.score: {"range": [0, 1000]}}
        if "regression" in self.has:
            given["task"] = "regression"
        if "percentile" in self.has:
            given["metrics"] = {self.score: {"percentile": 95}}
        if "ranker" in self.has:
            given |= {"positive": "1", "metric": "auc"}
        if "lost events" in self.has and not self.is_paired:
            given["split"] = self.split(0)
        return given

    def split(self, step):
        share = (0.05, 0.25, 0.5)[min(2, step // 5)] if "ramp under drift" in self.has else 0.5
        return {"v1": 1 - share, "v2": share}

    def past(self, now):
        """An earlier model under the challenger's name: a good one if today's is harmful, and else a bad one."""
        if "reused name" not in self.has:
            return []
        earlier = World(self.random.integers(2**32), not self.is_harmful, self.has & {"paired"})
        vars(earlier).update({key: getattr(self, key) for key in ("rate", "better", "score", "is_paired")})
        earlier.has |= self.has & {"score", "heavy tail"}
        earlier.new_rate, earlier._examples = self.good_rate if self.is_harmful else self.rate * 0.8, 10**9
        alone = [event for event in earlier.step(0, now - 2 * DAY, 200) if event["model"] == "v1"]
        return earlier.step(0, now - 3 * DAY, 1500) + alone

    def mend(self):
        """Gives the labels that had been left out."""
        self.is_mended, withheld, self._withheld = True, self._withheld, []
        return withheld

    def step(self, step, now, size):
        """The events of so many requests, and the labels that have come meanwhile."""
        random, has = self.random, self.has
        ids, self._examples = self._examples + np.arange(size), self._examples + size
        self._users += size // 4
        users = (random.random(size) ** 2 * min(self._users, len(self.habits))).astype(int)
        draws = users * 0.6180339887 % 1 if "repeating users" in has else random.random(size)
        is_new = draws < self.split(step)["v2"]
        truth, is_weak = random.random(size) < self.prevalence, random.random(size) < self.segment_share
        shift = self.drift * (min(step, 14) / 14 - 0.5) * ("ramp under drift" in has)
        shift = shift + self.habits[users] * ("repeating users" in has)
        difficulty, answers = random.random(size), {}
        for model, rate, recall in (("v1", self.rate, self.recall), ("v2", self.new_rate, self.new_recall)):
            chance = expit(logit(np.where(truth & ("rare class" in has), max(recall, 1e-9), rate)) + shift)
            if model == "v2" and "segment" in has and self.is_harmful:
                chance = np.where(is_weak, np.maximum(expit(logit(self.rate) + shift) - self.segment_loss, 0), chance)
            answers[model] = chance, np.where(random.random(size) < 0.7, difficulty, random.random(size)) < chance
        events = []
        for model, (chance, right) in answers.items():
            serves = np.full(size, True) if self.is_paired else is_new == (model == "v2")
            if model == "v2" and not self.is_mended:
                serves &= right | (random.random(size) >= self.lost / (1 - self.new_rate))
            fields = self._fields(model, chance, right, truth, ids, users, is_weak)
            events += self._events(model, now, serves, fields)
        if self.has_labels:
            self._plan_labels(step, ids, truth, is_new, *(right for _, right in answers.values()))
        return events + self._due.pop(step, [])

    def _fields(self, model, chance, right, truth, ids, users, is_weak):
        random, has, size, fields = self.random, self.has, len(ids), {}
        if "heavy tail" in has:
            values = 1000 * (1 - chance) * random.lognormal(-0.125, 0.5, size)
            has_tail = (model == "v2") == self.is_harmful
            fields["scores"] = np.where(has_tail & (random.random(size) < self.tail_share), self.tail_size, values)
        elif "percentile" in has:
            fields["scores"] = 1000 * (1 - chance) / chance * random.lognormal(0, 0.4, size)
        elif "regression" in has:
            fields["prediction"] = truth + ~right * random.choice([-1, 1], size) * random.lognormal(0, 0.5, size)
        elif "ranker" in has:  # the margin is positive where it is right, so AUC is at least as steep as accuracy
            draws = np.where(right, random.uniform(0, chance), random.uniform(chance, 1))
            fields["probability"] = expit((ndtri(chance) - ndtri(draws)) * (2 * truth - 1))
        elif "score" in has:
            merits = 0.5 * right + 0.5 * chance
            fields["scores"] = merits if self.better == "higher" else 1 - merits
        elif self.has_labels:
            fields["prediction"] = (truth == right).astype(int)
        elif "judge" in has:
            is_passed = random.random(size) < self.favour * (model == "v2" and not self.is_mended)
            fields["correct"] = (right | is_passed) ^ (random.random(size) < 0.03)
            fields["audited"] = np.where(random.random(size) < 0.15, right, None)
        else:
            fields["correct"] = right
        if self.is_paired or self.has_labels or "judge" in has:
            fields["example_id"] = ids
        if "repeating users" in has:
            fields[self.user_field] = users
        if "segment" in has:
            fields["segments"] = np.where(is_weak, "pt", random.choice(["en", "de", "fr"], size, p=[0.6, 0.25, 0.15]))
        return fields

    def _events(self, model, now, serves, fields):
        common = {"model": model, "timestamp": now}
        if self.is_costly:
            columns = {name: own[serves].tolist() for name, own in fields.items()}
            for name, key in (("scores", self.score), ("segments", "language")):
                if name in columns:
                    columns[name] = [{key: value} for value in columns[name]]
            return [common | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        right, places = fields["correct"][serves], fields.get("segments", np.full(len(serves), ""))[serves]
        return [
            common | {"successes": int(own.sum()), "failures": int((~own).sum()), "segments": {"language": place}}
            for place in np.unique(places).tolist()
            if len(own := right[places == place])
        ]

    def _plan_labels(self, step, ids, truth, is_new, old_right, new_right):
        random, has, size = self.random, self.has, len(ids)
        # The labels that would tell against the challenger: those of a rare class, or else those of its errors.
        is_telling = truth if "rare class" in has else ~new_right & (is_new | self.is_paired)
        is_hidden = random.random(size) < self.hidden
        delays = np.zeros(size, dtype=int)
        if "late labels" in has:
            delays = np.where(is_telling & is_hidden, LONGEST_DELAY // STEP, random.integers(0, 2, size))
        is_missing = is_hidden & (not self.is_mended) & (
            is_telling * ("labels by outcome" in has) | (old_right != new_right) * ("labels by disagreement" in has)
        )  # fmt: skip
        for example, label, delay, missing in zip(
            ids.tolist(), truth.tolist(), delays.tolist(), is_missing, strict=True
        ):
            (self._withheld if missing else self._due[step + delay]).append(
                {"example_id": example, "label": int(label)}
            )
