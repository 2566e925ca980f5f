"""Everything behind a filter, as the rows of a file."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from io import BytesIO
from pathlib import Path
from typing import Any, get_args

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
from evalcore.models.selection import FILTERS as FILTERS
from evalcore.models.selection import Selection as Selection
from evalcore.models.selection import Subject
from evalcore.models.window import span
from evalcore.scope import Scope
from evalcore.suites.cases import case_pages
from evalcore.suites.compare import compare
from evalcore.suites.review import verdicts_on

_Page = Sequence[Sequence[Any]]

ROWS_A_REQUEST = 2_500
_KINDS: dict[str, Kind] = {
    "created_at": "time",
    **dict.fromkeys(["latency_ms", "agent_latency_ms", "total_tokens", "tokens", "repeat"], "integer"),
    **dict.fromkeys(
        ["negative", "positive", "calls", "sample", "previous_negative", "previous_sample"], "integer"
    ),
    **dict.fromkeys(["rate", "rate_low", "rate_high", "previous_rate"], "number"),
    **dict.fromkeys(["retrieved", "conversation_history"], "json"),
    "rising": "boolean",
}
_HEADERS = {
    "calls": "id created_at intent question reply agent model latency_ms total_tokens message_id conversation_id "
    "org_id person_id person_name department retrieved system_prompt",
    "feedback": "id created_at rating intent question reply comment diagnosis model_diagnosis message_id call_id "
    "org_id conversation_id person_id person_name department rater",
    "issues": "intent negative positive calls rate sample rate_low rate_high rising previous_negative "
    "previous_sample previous_rate latest_diagnosis rate_over from to timezone",
    "results": "run case name repeat status question previous reply change changed_facts failed_checks verdict "
    "note reviewer comment error latency_ms agent_latency_ms tokens intent model agent_version created_at id "
    "conversation_history person_id person_name department org_id source_log_id",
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
    written = writer.save(Path(path), columns, _one_ahead(pages), zone=scope.zone, excel=excel)
    return Written(rows=written.rows, notices=written.notices + _remarks(scope, subject, selection))


def export_bytes(
    scope: Scope, subject: Subject, format: Format, selection: Selection, *, excel: Excel, most_rows: int
) -> tuple[bytes, Written]:
    """The same in memory, for a download."""
    columns, pages = _table_of(scope, subject, selection)
    stream = BytesIO()
    notices = _remarks(scope, subject, selection)

    def capped() -> Iterator[_Page]:
        room = most_rows
        for page in pages:
            yield page[:room]
            if (room := room - len(page)) < 0:
                notices.append(f"The file holds only the first {most_rows:,} rows.")
                return

    written = writer.write(stream, format, columns, _one_ahead(capped()), zone=scope.zone, excel=excel)
    return stream.getvalue(), Written(rows=written.rows, notices=notices + written.notices)


def _remarks(scope: Scope, subject: Subject, chosen: Selection) -> list[str]:
    """Where the file holds more or fewer rows than its filters suggest."""
    if chosen.window and (subject == "cases" or chosen.run):
        return [f"The window has no effect on {'one run' if chosen.run else 'cases'}."]
    if subject not in ("calls", "feedback") or chosen.window or chosen.ids is not None:
        return []
    found = count_undated(scope, span(None, scope.zone)["until"])
    found = Undated(calls=found.calls) if subject == "calls" else Undated(ratings=found.ratings)
    return [left_out(found)] if found else []


def _table_of(scope: Scope, subject: Subject, chosen: Selection) -> tuple[Sequence[Column], Iterator[_Page]]:
    if subject not in get_args(Subject):
        raise InputError(f"{subject!r} cannot be exported.", f"Choose from {', '.join(get_args(Subject))}.")
    for field in fields(chosen):
        if getattr(chosen, field.name) != field.default and field.name not in (
            "window",
            *FILTERS[subject],
        ):
            raise InputError(
                f"“{field.name}” does not filter {subject}.",
                f"Choose from {', '.join(FILTERS[subject])}.",
            )
    if subject == "cases":
        from evalcore.files.cases import CASE_COLUMNS, case_row

        cases = case_pages(scope, suite=chosen.suite, ids=chosen.ids, text=chosen.text)
        return CASE_COLUMNS, ([case_row(case) for case in page] for page in cases)
    names = _HEADERS[subject].split()
    columns = [Column(name, _KINDS.get(name, "text")) for name in names]
    if subject == "calls":
        filters = (chosen.text, chosen.place, chosen.intent, chosen.window)
        return columns, (
            rows for rows, _ in call_pages(scope, *filters, ROWS_A_REQUEST, whole=True, ids=chosen.ids)
        )
    records = {
        "feedback": _feedback_pages,
        "issues": _issue_list,
        "results": _result_pages,
    }[subject](scope, chosen)
    return columns, ([[record[name] for name in names] for record in page] for page in records)


def _feedback_pages(scope: Scope, chosen: Selection) -> Iterator[list[dict[str, Any]]]:
    wanted = None if chosen.ids is None else set(chosen.ids)
    options = {"only_negative": chosen.only_negative, "whole": True, "stride": 2 * ROWS_A_REQUEST}
    for page in rating_pages(scope, chosen.window, chosen.intent, **options):
        yield [row for row in page if wanted is None or row["id"] in wanted]


def _issue_list(scope: Scope, chosen: Selection) -> Iterator[list[dict[str, Any]]]:
    report = count_issues(scope, chosen.window)
    shared = report.model_dump(mode="json", include={"from_", "to", "timezone"}) | {"rate_over": report.basis}
    yield [
        issue.model_dump()
        | dict(zip(("rate_low", "rate_high"), issue.interval or (None, None), strict=True))
        | {f"previous_{name}": value for name, value in issue.previous}
        | shared
        for issue in report.intents
        if chosen.intent in (None, issue.intent)
    ]


def _result_pages(scope: Scope, chosen: Selection) -> Iterator[list[dict[str, Any]]]:
    if chosen.run is None:
        runs = scope.store.call("runs_of", **span(scope.window(chosen.window, None), scope.zone))
    else:
        runs = [chosen.run]
    for run in runs:
        yield list(_result_records(compare(scope, chosen.base, run, histories=True), chosen.ids))


def _result_records(comparison: Comparison, ids: Sequence[str] | None) -> Iterator[dict[str, Any]]:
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
            yield shared | result.model_dump(mode="json")


def _one_ahead(pages: Iterator[_Page]) -> Iterator[_Page]:
    """Lets the database work on the next page while this one is written."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, pages, None)
        while (page := coming.result()) is not None:
            coming = thread.submit(next, pages, None)
            yield page
