"""Everything behind a filter, as the rows of a file."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from io import BytesIO
from pathlib import Path
from typing import Any, get_args, get_type_hints

from evalcore.display.sentences import left_out
from evalcore.errors import InputError
from evalcore.files import writer
from evalcore.files.columns import Column, Kind, Written
from evalcore.files.writer import Excel, Format
from evalcore.logs.issues import count_issues, count_undated
from evalcore.logs.ratings import rating_pages
from evalcore.logs.search import call_pages
from evalcore.models.issues import Undated
from evalcore.models.pairs import Comparison
from evalcore.models.rows import CallRow, IssueRow, Json, RatingRow, ResultRow, Timestamp
from evalcore.models.selection import FILTERS, Selection, Subject
from evalcore.models.window import span
from evalcore.scope import Scope
from evalcore.store.api.pairs import runs_of
from evalcore.suites.cases import case_pages
from evalcore.suites.compare import compare
from evalcore.suites.review import verdicts_on

_Page = Sequence[Sequence[Any]]

ROWS_A_REQUEST = 2_500
_KIND_OF_TYPE: dict[object, Kind] = {
    str: "text",
    int: "integer",
    float: "number",
    bool: "boolean",
    Timestamp: "time",
    Json: "json",
}


def export(
    scope: Scope,
    subject: Subject,
    path: Path | str,
    selection: Selection | None = None,
    *,
    excel: Excel = "english",
) -> Written:
    """Stream to a .csv, .xlsx or .jsonl file. A failure leaves no half file."""
    selection = selection or Selection()
    columns, pages = _table_of(scope, subject, selection)
    written = writer.save(Path(path), columns, _prefetched(pages), zone=scope.zone, excel=excel)
    return Written(rows=written.rows, notices=written.notices + _notices(scope, subject, selection))


def export_bytes(
    scope: Scope, subject: Subject, format: Format, selection: Selection, *, excel: Excel, most_rows: int
) -> tuple[bytes, Written]:
    """The same in memory, for a download."""
    columns, pages = _table_of(scope, subject, selection)
    stream = BytesIO()
    notices = _notices(scope, subject, selection)

    def capped() -> Iterator[_Page]:
        room = most_rows
        for page in pages:
            yield page[:room]
            if (room := room - len(page)) < 0:
                notices.append(f"The file holds only the first {most_rows:,} rows.")
                return

    written = writer.write(stream, format, columns, _prefetched(capped()), zone=scope.zone, excel=excel)
    return stream.getvalue(), Written(rows=written.rows, notices=notices + written.notices)


def _notices(scope: Scope, subject: Subject, chosen: Selection) -> list[str]:
    """Where the file holds more or fewer rows than its filters suggest."""
    if chosen.window and (subject == "cases" or chosen.run):
        return [f"The window has no effect on {'one run' if chosen.run else 'cases'}."]
    if subject not in ("calls", "feedback") or chosen.window or chosen.ids is not None:
        return []
    _, end_of_time = span(None, scope.zone)
    found = count_undated(scope, end_of_time)
    found = Undated(calls=found.calls) if subject == "calls" else Undated(ratings=found.ratings)
    return [left_out(found)] if found else []


def _table_of(scope: Scope, subject: Subject, chosen: Selection) -> tuple[Sequence[Column], Iterator[_Page]]:
    if subject not in get_args(Subject):
        raise InputError(f"{subject!r} cannot be exported.", f"Choose from {', '.join(get_args(Subject))}.")
    for field in fields(chosen):
        if getattr(chosen, field.name) != field.default and field.name not in ("window", *FILTERS[subject]):
            raise InputError(
                f"“{field.name}” does not filter {subject}.", f"Choose from {', '.join(FILTERS[subject])}."
            )
    match subject:
        case "calls":
            calls = call_pages(scope, chosen, CallRow._fields, ROWS_A_REQUEST)
            return _columns(CallRow), (rows for rows, _ in calls)
        case "feedback":
            return _columns(RatingRow), rating_pages(scope, chosen, 2 * ROWS_A_REQUEST, with_replies=True)
        case "issues":
            return _columns(IssueRow), _issue_pages(scope, chosen)
        case "results":
            return _columns(ResultRow), _result_pages(scope, chosen)
        case "cases":
            from evalcore.files.cases import CASE_COLUMNS, case_row

            cases = case_pages(scope, suite=chosen.suite, ids=chosen.ids, text=chosen.text)
            return CASE_COLUMNS, ([case_row(case) for case in page] for page in cases)


def _columns(row: type) -> list[Column]:
    """The field `from_: int | None` gives the column "from", of integers."""
    return [
        Column(name.rstrip("_"), _KIND_OF_TYPE[(get_args(hint) or [hint])[0]])
        for name, hint in get_type_hints(row).items()
    ]


def _issue_pages(scope: Scope, chosen: Selection) -> Iterator[list[IssueRow]]:
    report = count_issues(scope, chosen.window)
    yield [
        IssueRow(
            **issue.model_dump(exclude={"interval", "previous"}),
            rate_low=issue.interval[0] if issue.interval else None,
            rate_high=issue.interval[1] if issue.interval else None,
            previous_negative=issue.previous.negative,
            previous_sample=issue.previous.sample,
            previous_rate=issue.previous.rate,
            rate_over=report.basis,
            from_=str(report.from_),
            to=str(report.to),
            timezone=report.timezone,
        )
        for issue in report.intents
        if chosen.intent in (None, issue.intent)
    ]


def _result_pages(scope: Scope, chosen: Selection) -> Iterator[list[ResultRow]]:
    if chosen.run is None:
        since, until = span(scope.window(chosen.window, None), scope.zone)
        runs = runs_of(scope.store, since=since, until=until)
    else:
        runs = [chosen.run]
    for run in runs:
        yield list(_result_rows(compare(scope, chosen.base, run, histories=True), chosen.ids))


def _result_rows(comparison: Comparison, ids: Sequence[str] | None) -> Iterator[ResultRow]:
    verdicts, wanted = verdicts_on(comparison), None if ids is None else set(ids)
    for pair in comparison.pairs:
        if pair.current_side is None or (wanted is not None and pair.case not in wanted):
            continue
        shared = pair.model_dump(mode="json", exclude={"previous_side", "current_side"})
        shared |= {
            "changed_facts": "\n".join(map(str, pair.facts)),
            "failed_checks": "\n".join(pair.failed_checks),
            "conversation_history": shared["history"],
        }
        # With several verdicts, each of the three cells has one line a verdict.
        for field in ("verdict", "note", "reviewer"):
            shared[field] = "\n".join(getattr(verdict, field) for verdict in verdicts.get(pair.case, []))
        for result in pair.current_side.results:
            cells = result.model_dump(mode="json") | shared
            yield ResultRow(**{name: cells[name] for name in ResultRow._fields})


def _prefetched(pages: Iterator[_Page]) -> Iterator[_Page]:
    """Lets the database work on the next page while this one is written."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, pages, None)
        while (page := coming.result()) is not None:
            coming = thread.submit(next, pages, None)
            yield page
