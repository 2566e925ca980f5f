"""`issues`, `themes` and `diagnose`: what goes wrong, and why."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from evalcore.cli import CHECK_FAILED
from evalcore.cli.dialogue import confirm, if_slow, progress
from evalcore.cli.opening import opened
from evalcore.cli.options import Days, Excel, From, Intent, Json, To, Yes, window_of
from evalcore.cli.output import Output, save_file
from evalcore.cli.streams import note
from evalcore.display.wording import FEWEST_FOR_A_RATE, counted, rate_of, short_names, shortened
from evalcore.errors import InputError

if TYPE_CHECKING:
    from evalcore.models.issues import Figures, IssueReport

_NO_THUMBS_DOWN = "This intent has no thumbs-down in this window. `evalcore issues` shows how it is spelled."


def issues(
    days: Days = None,
    first: From = None,
    last: To = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write the list as CSV.")] = None,
    excel: Excel = "english",
    as_json: Json = False,
) -> None:
    """List thumbs-down per intent, by default for the last 30 days."""
    with opened(as_json) as (workspace, out):
        report = workspace.issues(window_of(workspace, days, first, last))
        if csv:
            from evalcore.models.selection import Selection

            chosen = Selection(window=report.window)
            save_file(
                csv, workspace.export_bytes("issues", "csv", chosen, excel=excel, most_rows=sys.maxsize)[0]
            )
    out.json(report)
    _show_issues(out, report)


def _show_issues(out: Output, report: "IssueReport") -> None:
    from evalcore.display.sentences import left_out, partial_before

    out.line(f"{report.from_} to {report.to} ({report.timezone})")
    names = short_names((issue.intent for issue in report.intents), 40)
    diagnosed = any(issue.latest_diagnosis for issue in report.intents)
    out.table(
        ["Intent", "Down", "Rate", "Calls", "Latest diagnosis" if diagnosed else ""],
        (
            [
                names[issue.intent],
                issue.negative,
                _rate(issue) + (" rising" if issue.rising else ""),
                issue.calls,
                shortened(issue.latest_diagnosis),
            ]
            for issue in report.intents
        ),
    )
    total = report.total
    if not total.negative + total.positive:
        out.line(f"Nothing was rated in this window, which has {counted(total.calls, 'call')}.")
    else:
        over = "ratings" if report.basis == "rated" else "calls, since no thumbs-up is recorded"
        out.line(
            f"{total.negative:,} thumbs-down: {_rate(total)} {over}. The window before: {_rate(report.previous)}."
        )
        if partial := partial_before(report):
            out.line(partial)
    if report.undated:
        note(left_out(report.undated))
    if report.unknown_ratings:
        note(
            f"Left out: {counted(report.unknown_ratings, 'rating')} with an unknown value. Run `evalcore doctor`."
        )


def _rate(figures: "Figures") -> str:
    if figures.rate is None:
        return "none rated"
    # A decimal more than the pages give, unless that would round a rate to nothing or everything.
    if figures.sample >= FEWEST_FOR_A_RATE and 0.001 <= figures.rate <= 0.999:
        return f"{figures.rate:.1%} of {figures.sample:,}"
    return rate_of(figures.negative, figures.sample)


def themes(
    intent: Intent, days: Days = None, first: From = None, last: To = None, as_json: Json = False
) -> None:
    """Group an intent's thumbs-down by what they are about."""
    with opened(as_json) as (workspace, out), if_slow("Grouping the questions…"):
        found = workspace.themes(intent, window_of(workspace, days, first, last))
    out.json(found)
    out.table(
        ["Theme", "Down", "Trend", "Typical questions"],
        (
            [
                shortened(theme.label, 40),
                len(theme.feedback_ids),
                f"{theme.trend}\nsince {theme.since}" if theme.since else "no clear trend",
                "\n".join(map(shortened, theme.examples)),
            ]
            for theme in found.themes
        ),
    )
    out.line(
        "--json gives the feedback ids, which `evalcore rerun` takes." if found.themes else _NO_THUMBS_DOWN
    )


def diagnose(
    intent: Intent,
    days: Days = None,
    first: From = None,
    last: To = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Have a model diagnose the thumbs-down that lack a diagnosis."""
    from evalcore.logs.diagnoses import undiagnosed

    with opened(as_json) as (workspace, out):
        if not (model := workspace.settings.model):
            raise InputError("No model is set, so nothing is sent to one.", "Set EVALCORE_MODEL.")
        ratings = workspace.thumbs_down(intent, window_of(workspace, days, first, last))
        if ids := undiagnosed(ratings):
            note(f"This makes {counted(len(ids), 'call')} to {model}, each with the text of a conversation.")
            confirm("Go on?", yes=yes, otherwise="Nothing was sent.")
        with progress() as show:
            found = workspace.diagnose(ids, lambda done: show(done, len(ids), ""))
    out.json(found, model=model)
    out.table(["Feedback", "Diagnosis by the model"], found.diagnoses.items())
    out.line(
        f"Saved {len(found.diagnoses):,} of {len(ids):,} that were lacking." if ratings else _NO_THUMBS_DOWN
    )
    if found.failure:
        note(found.failure)
        raise Exit(CHECK_FAILED)
