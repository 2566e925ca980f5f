"""`setup`: putting evalcore in a team's database, adding the optional indexes, and taking it out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from evalcore.cli.dialogue import confirm
from evalcore.cli.opening import open_workspace, read_settings
from evalcore.cli.options import Json, Yes
from evalcore.cli.output import Output
from evalcore.cli.streams import note
from evalcore.errors import InputError, SetupNeededError

if TYPE_CHECKING:
    from evalcore.admin.setup import IndexPlan
    from evalcore.workspace import Workspace

_PASTE = "Nothing was changed. Paste this SQL into Supabase's SQL editor, or save it as a migration."


def setup(
    only_print: Annotated[bool, Option("--print", help="Print the SQL and change nothing.")] = False,
    indexes: Annotated[bool, Option("--indexes", help="Also build the optional indexes.")] = False,
    mapping: Annotated[
        Path | None, Option("--map", metavar="FILE", help="Other table, column or rating names.")
    ] = None,
    remove: Annotated[
        bool, Option("--remove", help="Delete all that evalcore added, but for the test cases.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Set evalcore up in the connected database. Safe to repeat."""
    if remove and (indexes or mapping):
        raise InputError("--remove does not go with --indexes or --map.", "Give it on its own.")
    settings, source = read_settings()
    api_only = source == "connected" and settings.database_url is None
    out = Output(settings, source, as_json=as_json, only_sql=only_print or api_only)
    if api_only and not only_print:
        note(
            "Supabase's API cannot change a schema; with EVALCORE_DATABASE_URL set, evalcore would do this itself."
        )

    if only_print or api_only:
        if remove:
            _print_removal(out, settings.org_id)
        elif indexes and not mapping:
            with open_workspace(settings, source) as workspace:
                _print_indexes(workspace, out)
        else:
            _print_setup(out, mapping, then_indexes=indexes)
        return
    if source != "connected" and (remove or mapping):
        raise InputError(
            "No database is connected, and the local one needs no mapping or removal.",
            f"Set EVALCORE_DATABASE_URL, or SUPABASE_URL and SUPABASE_KEY. The local data is in {settings.home}.",
        )
    with open_workspace(settings, source) as workspace:
        if remove:
            _remove(workspace, out, yes=yes)
        else:
            _install(workspace, out, mapping, indexes=indexes)


def _install(workspace: "Workspace", out: Output, mapping: Path | None, *, indexes: bool) -> None:
    status = workspace.setup(mapping)
    if workspace.source == "connected":
        out.line(f"evalcore is set up, and reads {', '.join(sorted(status.tables.values()))}.")
    else:
        out.line(
            "The local database needs no set-up. For your own, set EVALCORE_DATABASE_URL, or use --print."
        )
    built = []
    if indexes:
        plan = workspace.index_plan()
        note(_cost(plan))
        workspace.build_indexes(lambda index: note(f"Building {index.name}, for {index.helps}…"))
        built = [index.name for index in plan.indexes]
    out.json(tables=status.tables, absent=status.absent, indexes=built)
    out.line("`evalcore doctor` checks the rest.")


def _remove(workspace: "Workspace", out: Output, *, yes: bool) -> None:
    _announce_removal()
    confirm("Delete these for good?", yes=yes, otherwise="Nothing was removed.")
    workspace.remove()
    out.json(removed=True)
    out.line("evalcore has been removed from this database.")


def _print_setup(out: Output, mapping: Path | None, *, then_indexes: bool) -> None:
    from evalcore.admin.setup import setup_sql

    out.sql(setup_sql(mapping))
    note(_PASTE)
    if then_indexes:
        note("It holds no indexes yet: once it has run, `evalcore setup --print --indexes` gives those.")


def _print_indexes(workspace: "Workspace", out: Output) -> None:
    try:
        plan = workspace.index_plan()
    except SetupNeededError:
        _print_setup(out, None, then_indexes=True)
        return
    note(_cost(plan))
    out.sql(plan.sql)
    if plan.indexes:
        note("Nothing was changed. Paste this SQL one statement at a time: none can run in a transaction.")


def _print_removal(out: Output, org: str | None) -> None:
    from evalcore.admin.setup import removal_sql

    out.sql(removal_sql(org))
    _announce_removal()
    note(_PASTE)


def _announce_removal() -> None:
    from evalcore.admin.setup import REMOVED

    note(
        "This deletes, for every organisation:\n"
        + "".join(f"- {part}\n" for part in REMOVED)
        + "Your tables and your test cases stay."
    )


def _cost(plan: "IndexPlan") -> str:
    if not plan.indexes:
        return "There is no index to build."
    cost = plan.cost
    return (
        f"The indexes ({len(plan.indexes)}) cost about {max(cost.megabytes, 1):,.0f} MB of disk, "
        f"{max(cost.seconds, 1):,.0f} s to build, and {cost.microseconds_a_call / 1000:.2f} ms more for each call "
        "that the agent logs. Building them does not block its writes."
    )
