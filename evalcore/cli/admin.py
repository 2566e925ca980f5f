"""`use`, `doctor` and `forget`: looking after a source."""

from typing import Annotated, Literal

from typer import Argument, Exit, Option

from evalcore.cli import CHECK_FAILED
from evalcore.cli.dialogue import confirm, if_slow
from evalcore.cli.opening import open_workspace, opened, read_settings
from evalcore.cli.options import Json, Yes
from evalcore.cli.output import Output
from evalcore.cli.streams import note
from evalcore.display.wording import shortened
from evalcore.errors import EvalcoreError, InputError


def use(
    source: Annotated[Literal["demo", "imported"], Argument(help="Which local data.")], as_json: Json = False
) -> None:
    """Open the demo or the imported logs from now on, in the app too."""
    from evalcore.admin.sources import choose_source

    settings, _ = read_settings()
    choose_source(settings, source)
    Output(settings, source, as_json=as_json).json()


def doctor(as_json: Json = False) -> None:
    """Check the database and the agent. Each problem comes with its remedy."""
    from evalcore.admin.doctor import Checkup, failed

    settings, source = read_settings()
    out = Output(settings, source, as_json=as_json)
    try:
        with open_workspace(settings, source) as workspace, if_slow("Checking…"):
            checkup = workspace.doctor()
    except EvalcoreError as error:
        checkup = Checkup(findings=[failed("Database", error)])
    out.json(checkup, healthy=checkup.healthy)
    out.table(
        ["Subject", "State", "Finding"],
        ([f.subject, f.level, f.text + (f"\n→ {f.remedy}" if f.remedy else "")] for f in checkup.findings),
    )
    if not checkup.healthy:
        raise Exit(CHECK_FAILED)


def forget(
    person: Annotated[str | None, Option(metavar="X", help="A person's id or name.")] = None,
    conversation: Annotated[str | None, Option(metavar="X", help="A conversation's id.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Erase evalcore's copies of a person's or a conversation's words."""
    from evalcore.admin.erasure import ERASE_BY_CONVERSATION

    with opened(as_json) as (workspace, out):
        copies = workspace.copies(person=person, conversation=conversation)
        if counts := [f"- {kind.replace('_', ' ')}: {n:,}" for kind, n in copies.counts().items()]:
            names = [f"  “{shortened(name)}”" for name in copies.case_names]
            note("\n".join(["This removes:", *counts, *(["Among the cases:", *names] if names else [])]))
            confirm("Remove these for good?", yes=yes, otherwise="Nothing was removed.")
        # Also where there is no copy yet, so that none is made from the logs later.
        with if_slow("Erasing…"):
            copies = workspace.forget(person=person, conversation=conversation)
        tables = workspace.status().tables.values()
    out.json(copies)
    if copies.gaps:
        raise InputError(" ".join(["What was found has been removed.", *copies.gaps]), ERASE_BY_CONVERSATION)
    out.line("Removed." if copies.counts() else "evalcore holds no copy under that name or id.")
    if workspace.source == "connected":
        out.line("Your own logs, messages and feedback are untouched: erase those yourself.")
        out.line(f"Then run, as their owner: analyze {', '.join(tables)};")
