"""`compare`: run against run, and the gate for CI."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from evalcore.cli import CHECK_FAILED
from evalcore.cli.opening import opened
from evalcore.cli.options import Json, RunId, base_id, run_id
from evalcore.cli.output import Output, save_file
from evalcore.display.wording import shortened

if TYPE_CHECKING:
    from evalcore.models.pairs import Comparison, Pair

_IN_JSON = {
    *("case", "name", "question", "previous", "current", "change"),
    *("facts", "failed_checks", "approved", "newly_unstable", "input_differs"),
}


def compare(
    base: Annotated[
        str,
        Argument(metavar="BASE_RUN", help="A run's id, production, or previous (each case's last success)."),
    ],
    run: RunId,
    check: Annotated[bool, Option("--check", help="Exit with 1 if any case fails the gate.")] = False,
    junit: Annotated[
        Path | None, Option(metavar="FILE", help="Write the gate's outcome as JUnit XML.")
    ] = None,
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Write it as a Markdown summary.")] = None,
    as_json: Json = False,
) -> None:
    """Compare a run with an earlier one, the largest change first."""
    from evalcore import gate

    with opened(as_json) as (workspace, out):
        comparison = workspace.compare(base_id(workspace, base), run_id(workspace, run))
    failing = gate.failures(comparison)
    if junit:
        save_file(junit, gate.junit(comparison, workspace.source).encode())
    if markdown:
        save_file(markdown, gate.markdown(comparison, workspace.source).encode())
    out.json(
        run=comparison.run.id,
        base=comparison.base or base,
        passed=not failing,
        pairs=[
            p.model_dump(include=_IN_JSON) | {"objections": failing.get(p.case, [])} for p in comparison.pairs
        ],
    )
    _show(out, comparison, failing)
    if check:
        out.line(f"The gate: {gate.outcome(comparison)}.")
        if failing:
            raise Exit(CHECK_FAILED)


def _show(out: Output, comparison: "Comparison", failing: dict[str, list[str]]) -> None:
    from evalcore.gate import changes
    from evalcore.suites.review import proof

    out.table(
        ["Case", "What differs"],
        (
            [
                f"{pair.case}\n{pair.change}{', approved' if pair.approved else ''}",
                _differences(pair, failing.get(pair.case, [])),
            ]
            for pair in comparison.pairs
            if pair.change != "same" or pair.case in failing
        ),
    )
    out.line(f"Run {comparison.run.id}: {changes(comparison)}.")
    if any(pair.change == "wording" for pair in comparison.pairs):
        out.line("“wording” means that no changed fact was found, not that the reply is right.")
    if (verdicts := proof(comparison)).judged:
        out.line(f"Verdicts: {verdicts}.")


def _differences(pair: "Pair", objections: list[str]) -> str:
    lines = [shortened(pair.name)]
    if pair.previous != pair.current:
        lines += [
            f"{when}: {shortened(text)}"
            for when, text in (("Then", pair.previous), ("Now", pair.current))
            if text
        ]
    if pair.input_differs:
        lines.append("The two sides were not asked the same.")
    remarks = [f"! {reason}" for reason in objections] or list(map(str, pair.facts))
    return "\n".join([*lines, *(shortened(remark, 400) for remark in remarks), ""])
