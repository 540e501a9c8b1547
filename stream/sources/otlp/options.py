"""The `[otlp]` settings."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveInt

Names = Annotated[tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class OtlpOptions(BaseModel):
    """Of the attributes that a key names, the first that a record has is used. Each one in `segments` is."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    experiment: Names = ("service.name",)
    model: Names = ("gen_ai.request.model", "gen_ai.response.model")
    example: Names = ("gen_ai.response.id",)
    unit: Names = ("gen_ai.conversation.id",)
    segments: Names = ()
    export_bytes: PositiveInt = 64 * 2**20
