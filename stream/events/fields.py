"""An event as a producer sent it, and where it came from."""

from typing import Any

from msgspec import UNSET, Struct

DEFAULT_EXPERIMENT = "default"


class Origin(Struct, gc=False):
    """Where a message came from, and what its events take from there."""

    place: str  # for people, such as "model-events[3] offset 1207"
    time: float  # of an event with no timestamp
    experiment: str = DEFAULT_EXPERIMENT  # of an event that names none
    context: Any = None  # JSON values, stored with a reject so that its source can read it again


class Fields(Struct, gc=False):
    """An event as it was sent. Unknown fields are ignored. Every other list of the fields derives from this one."""

    model: Any = None
    correct: Any = UNSET
    prediction: Any = UNSET
    label: Any = UNSET
    successes: Any = None
    failures: Any = None
    experiment: Any = None
    timestamp: Any = None
    segments: Any = None
    example_id: Any = None
    event_id: Any = None
    error: Any = None
    scores: Any = None
    metric: Any = None
    unit_id: Any = None
    probability: Any = None
    certainty: Any = None
    audited: Any = None
    user_id: Any = None
    session_id: Any = None
    conversation_id: Any = None


FIELD_NAMES = Fields.__struct_fields__
# The first release ignored these, so no event is rejected for what they hold.
OPTIONAL_FIELDS = FIELD_NAMES[FIELD_NAMES.index("error") :]
# Each shows that outcomes come in groups, and can be made the unit. The widest group is first.
USER_FIELDS = FIELD_NAMES[FIELD_NAMES.index("user_id") :]
UNIT_FIELDS = "unit_id", *USER_FIELDS
