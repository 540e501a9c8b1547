"""A running service as the place where files are counted."""

import msgspec

from betawatch.cli.place import Remote
from betawatch.errors import Declined
from betawatch.service.uploads import CountedPart, Ledger
from storage.errors import Fenced, Unavailable
from storage.ingestion.rejects import Reject
from stream.commit import Receipt
from stream.events.batch import Batch
from stream.events.columns import Columns
from stream.events.fields import Origin
from stream.events.limits import Limits
from stream.sources.files.destination import Listed, Part
from stream.sources.files.pieces import add_pieces

# A row's number may come from a range or from NumPy.
_ENCODER = msgspec.msgpack.Encoder(enc_hook=lambda value: value.tolist() if hasattr(value, "tolist") else list(value))


class IntoService:
    """Rows are read by the service's limits and dated by its clock."""

    def __init__(self, service: Remote, experiment: str) -> None:
        self._service = service
        first = service.read(Ledger, "/v1/files", {"experiment": experiment})
        self.limits = Limits(**{key: value for key, value in first.limits.items() if key in Limits.model_fields})
        self._started, self.positive, self.task = first.time, first.positive, first.task

    def clock(self) -> float:
        return self._started

    def ledger(self, experiment: str, model: str) -> dict[str, Listed]:
        return self._service.read(Ledger, "/v1/files", {"experiment": experiment, "model": model}).files

    def count(self, experiment: str, part: Part) -> tuple[Receipt, Columns]:
        try:
            body = _ENCODER.encode(part)
            counted = self._service.change(CountedPart, "POST /v1/files", {"experiment": experiment}, body)
        except Declined as error:
            raise Fenced(str(error)) from None
        except Unavailable as away:
            raise Unavailable(f"{away}. Run the command again; it counts nothing twice") from None
        batch = Batch(self.limits, part.arrival)
        add_pieces(batch, part.pieces, Origin(part.place, part.arrival, experiment))
        sent = {(own.origin, own.reason): own.payload for _, own in batch.rejects}
        when = part.arrival
        rejects = [Reject(*why, sent.get(why, b""), when, experiment, None, when) for why in counted.rejected]
        return Receipt(counted.accepted, list(enumerate(rejects))), batch.columns()
