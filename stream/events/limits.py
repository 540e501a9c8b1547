"""How much input is too much."""

from pydantic import BaseModel, ConfigDict, Field, PositiveInt


class Limits(BaseModel):
    """Past one of these, an event or request is refused with the limit's name, unless noted otherwise."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    message_bytes: PositiveInt = 32 * 2**20
    event_bytes: PositiveInt = 2**20
    request_counts: PositiveInt = 5_000_000  # that one request may change; see `stream.aggregation.work`
    depth: int = Field(32, ge=2, le=200)
    name_length: PositiveInt = 512
    segment_keys: PositiveInt = 16  # on one event
    experiment_segment_keys: PositiveInt = 64
    models: PositiveInt = 200
    experiments: PositiveInt = 10_000
    count: int = Field(10**12, ge=1, le=2**53)
    future_seconds: int = Field(24 * 3600, ge=0, le=10**9)
    segment_values: PositiveInt = 1000  # further values of a key pool into __other__
    classes: PositiveInt = 1000  # further classes pool into __other__
    metrics: PositiveInt = 32  # further names of scores are left out
    message_rejects: PositiveInt = 10_000  # the rest of such a message is set aside in one piece
    rejects_bytes: PositiveInt = 2**30  # further rejects are counted and alerted on, but not stored
