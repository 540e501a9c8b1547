"""`betawatch tokens`."""

from typing import Annotated

from typer import Argument, Option, Typer

from betawatch.cli import flags
from betawatch.cli.place import database_only
from betawatch.cli.terminal import note, print_json, print_table, say
from betawatch.service.tokens import Need, create_token, list_tokens, revoke_token
from stream.events.values import shown

app = Typer(help="Create, list and revoke tokens.")
Name = Annotated[str, Argument(metavar="NAME", help="Whose it is. The log of decisions shows it.")]


@app.command()
def create(
    name: Name,
    can: Annotated[list[Need], Option(help="Repeatable. A token that may manage may also read and write.")],
    experiment: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Only for these experiments, such as 'search/*'. Repeatable.")
    ] = None,
    db: flags.Db = None,
    config: flags.Config = None,
) -> None:
    """Print a new token. Only its hash is stored, so it cannot be shown again."""
    with database_only("tokens create", config, db, create=True) as runtime:
        say(create_token(runtime, name, can, experiment or ()))
        if len(list_tokens(runtime)) == 1:
            note(
                f"This is the first token in {runtime.database}. Its service now asks for one, even from this machine."
            )


@app.command("list")
def list_(as_json: flags.Json = False, db: flags.Db = None, config: flags.Config = None) -> None:
    """Show each token's name and what it may do."""
    with database_only("tokens list", config, db) as runtime:
        tokens = list_tokens(runtime)
    if as_json:
        print_json({"tokens": tokens})
    elif tokens:
        rows = [
            (one.name, ", ".join(one.can), ", ".join(one.experiments or ["all"]), one.created, one.revoked or "-")
            for one in tokens
        ]
        print_table(("name", "can", "experiments", "created", "revoked"), rows, range(5))
    else:
        say("No named tokens.")


@app.command()
def revoke(name: Name, db: flags.Db = None, config: flags.Config = None) -> None:
    """Stop a token from working, from the next request on."""
    with database_only("tokens revoke", config, db) as runtime:
        revoke_token(runtime, name)
    say(f"Revoked {shown(name)}.")
