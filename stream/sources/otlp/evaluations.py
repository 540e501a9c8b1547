"""From an evaluation to an event with one score."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import msgspec

from storage.ingestion.rejects import Reject
from stream.events.batch import Batch
from stream.events.extras import Judged
from stream.events.fields import DEFAULT_EXPERIMENT, Origin
from stream.events.values import as_pass, shown
from stream.sources.otlp.exports import Attributes, Evaluation
from stream.sources.otlp.options import OtlpOptions

CONTEXT = "otlp"  # of an origin, so that a replay reads the attributes again
_NAME, _VALUE, _LABEL = "gen_ai.evaluation.name", "gen_ai.evaluation.score.value", "gen_ai.evaluation.score.label"
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_USERS = {"user_id": "user.id", "session_id": "session.id", "conversation_id": "gen_ai.conversation.id"}


def add_evaluations(
    batch: Batch, evaluations: Iterable[Evaluation], export: bytes, options: OtlpOptions, origin: Origin
) -> None:
    """`export` is a hash of the request that they came in."""
    seen: Counter[bytes] = Counter()
    for one in evaluations:
        # A collector may send a record again in other company, so its id comes from the record. Alike records in one
        # export are several evaluations, and those without a time are told apart by their export alone.
        content = msgspec.json.encode(one, order="sorted") + (b"" if one.time or one.observed else export)
        identity = blake2b(content, digest_size=16).digest()
        seen[identity] += 1
        fixed = {
            "experiment": _first(one.attributes, options.experiment),
            "timestamp": (one.time or one.observed) / 1e9 or None,
            "event_id": f"{identity.hex()}-{seen[identity]}",
        }
        _add(batch, fixed, one.attributes, options, origin)


def experiment_of(evaluation: Evaluation, options: OtlpOptions) -> str:
    named = _first(evaluation.attributes, options.experiment)
    return DEFAULT_EXPERIMENT if named is None else str(named)


def add_again(reject: Reject, options: OtlpOptions, batch: Batch) -> None:
    """Under today's settings, but in the experiment that its sender was allowed to write to."""
    stored = json.loads(reject.payload)
    origin = Origin(reject.origin, reject.default_time, reject.default_experiment, CONTEXT)
    fixed = {field: stored[field] for field in ("experiment", "timestamp", "event_id")}
    _add(batch, fixed, stored["attributes"], options, origin)


def _add(batch: Batch, fixed: dict[str, Any], attributes: Attributes, options: OtlpOptions, origin: Origin) -> None:
    name, score = attributes.get(_NAME), _score(attributes)
    event = {
        "model": _first(attributes, options.model),
        "scores": None if score is None else {str(name): score},
        "example_id": _first(attributes, options.example),
        "unit_id": _first(attributes, options.unit),
        **{field: attributes[key] for field, key in _USERS.items() if key in attributes},
        "segments": {key: attributes[key] for key in options.segments if key in attributes},
        **fixed,
        "attributes": attributes,  # kept with a reject
    }
    if event["model"] is None:
        wanted = " or ".join(options.model)
        batch.reject(f"the evaluation names no model in {wanted}; send that, or set otlp.model", event, origin)
    elif not name:
        batch.reject(f"the evaluation has no {_NAME}", event | {"scores": None}, origin)
    elif score is None:
        # A judge that failed says nothing of the answer, so this is no `error`, which would count as wrong.
        failure = f" (error.type is {shown(attributes['error.type'])})" if "error.type" in attributes else ""
        reason = f"the evaluation {shown(name)} has no number in {_VALUE}, and no pass or fail in {_LABEL}{failure}"
        batch.reject(reason, event, origin, sent=event)
    else:
        batch.add_fields(event, origin)


def _first(attributes: Attributes, names: Iterable[str]) -> object:
    return next((attributes[name] for name in names if attributes.get(name, "") != ""), None)


def _score(attributes: Attributes) -> Judged | float | str | None:
    label = str(attributes.get(_LABEL))
    passed = as_pass(label)
    if _VALUE not in attributes:
        return _TRUTHS.get(label.strip().lower()) if passed is None else label
    try:
        value = attributes[_VALUE]
        number = value if isinstance(value, bool) else float(value)
    except (ValueError, OverflowError):
        return None
    if not math.isfinite(number):
        return None
    return number if passed is None else Judged(number, passed)
