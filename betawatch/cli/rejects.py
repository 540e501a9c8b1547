"""`betawatch rejects`."""

from base64 import b64encode
from typing import Annotated

from typer import Option, Typer

from betawatch.cli import flags
from betawatch.cli.terminal import note, print_json, say
from betawatch.durations import iso
from betawatch.errors import BadInput
from storage.ingestion import counters
from storage.ingestion.rejects import count_rejects, latest_rejects
from stream.maintenance.replay import replay as replay_rejects
from stream.sources.kafka.registry import RegistryAway

app = Typer(help="Events that were set aside, with the reasons.")
_PREVIEW = 200


@app.command("list")
def list_rejects(
    limit: Annotated[int, Option(metavar="N", min=1, max=10**9, help="How many to show.")] = 50,
    as_json: flags.Json = False,
    db: flags.Db = None,
    config: flags.Config = None,
) -> None:
    """Show the newest rejects. With --json, each has all of its bytes."""
    with flags.opened(config, db) as runtime, runtime.database.read() as snapshot:
        newest = latest_rejects(snapshot, limit, preview=None if as_json else _PREVIEW + 1)
        total, unstored = count_rejects(snapshot), counters.read_counters(snapshot)[counters.REJECTS_UNSTORED]
    if as_json:
        documents = [
            {
                "id": one.id,
                "rejected_at": iso(one.created),
                "origin": one.origin,
                "reason": one.reason,
                "payload": one.payload.decode(errors="backslashreplace"),
                "payload_base64": b64encode(one.payload).decode(),
            }
            for one in newest
        ]
        print_json({"total": total, "unstored": unstored, "rejects": documents})
        return
    for one in newest:
        say(f"{iso(one.created)} {one.origin}: {one.reason}")
        say(f"    {one.payload[:_PREVIEW].decode(errors='backslashreplace')}{'...' * (len(one.payload) > _PREVIEW)}")
    note(f"Showing {len(newest):,} of {total:,} rejects." if total else "There are no rejects.")
    if unstored:
        note(f"Another {unstored:,} were not stored, because the store was full (limits.rejects_bytes).")


@app.command()
def replay(db: flags.Db = None, config: flags.Config = None) -> None:
    """Read every reject again under today's settings. Those that can now be used count, once."""
    accepted = rejected = 0
    with flags.opened(config, db) as runtime:
        try:
            for receipt in replay_rejects(runtime.committer(), runtime.settings.kafka, runtime.settings.otlp):
                accepted, rejected = accepted + receipt.accepted, rejected + len(receipt.rejected)
        except RegistryAway as error:
            raise BadInput(f"{error}; {accepted:,} events were counted, and the other rejects are kept") from None
    say(f"Counted: {accepted:,}. Still rejected: {rejected:,}.")
