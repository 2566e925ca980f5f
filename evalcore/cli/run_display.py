"""How a run looks in a terminal, while it goes and when it has ended."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from evalcore.cli.dialogue import Show, if_slow, progress
from evalcore.cli.output import Output
from evalcore.cli.streams import note
from evalcore.display.wording import counted, shortened

if TYPE_CHECKING:
    from evalcore.models.results import Run, RunReport
    from evalcore.models.turns import Turn

_MOST_SHOWN = 20


@contextmanager
def watching() -> Iterator[Callable[["Run"], None]]:
    """Names the run as soon as it exists, so that it can be resumed or cancelled whatever happens next."""
    show: Show | None = None
    with if_slow("Waiting for the agent, or for an earlier worker to let go…") as begun, ExitStack() as stack:

        def watch(run: "Run") -> None:
            nonlocal show
            if show is None:
                begun()
                note(
                    f"Run {run.id}: {counted(run.cases, 'case')}. If it is cut off: evalcore run --resume {run.id}"
                )
                show = stack.enter_context(progress())
            show(
                run.answered,
                run.total,
                run.note or (f"({counted(run.errors, 'error')})" if run.errors else ""),
            )

        yield watch


def show_run(out: Output, report: "RunReport", failed: dict[str, list[str]]) -> None:
    def row(result: "Turn") -> list[str]:
        if result.status == "ok" and result.case in failed:
            return [result.case, "check failed", "\n".join(map(shortened, failed[result.case]))]
        return [result.case or "", result.status, result.error or shortened(result.reply)]

    failures_first = sorted(
        report.results, key=lambda result: result.status == "ok" and result.case not in failed
    )
    out.table(["Case", "Status", "Reply or cause"], map(row, failures_first[:_MOST_SHOWN]))
    if (more := len(report.results) - _MOST_SHOWN) > 0:
        out.line(f"… and {more:,} more, which --json gives.")
    summary = report.summary
    checks = f", {counted(len(failed), 'case')} with a failed check" if failed else ""
    out.line(
        f"Run {summary.id}, {summary.state}: {summary.ok:,} ok, {counted(summary.errors, 'error')}{checks}."
    )
    if summary.note:
        note(summary.note)
    if summary.unsent:
        note(f"{summary.unsent:,} not answered yet. To go on: evalcore run --resume {summary.id}")
    if summary.errors:
        note(f"To send the errors again: evalcore run --errors {summary.id}")
    if summary.ok:
        out.line(f"To see what changed: evalcore compare previous {summary.id}")
