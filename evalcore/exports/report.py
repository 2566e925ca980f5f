"""A report to send round: one HTML file with a window's figures and charts, and none of what people wrote."""

from pathlib import Path
from typing import NamedTuple

import jinja2

from evalcore.display import sentences, wording
from evalcore.display.colours import REST, Colours
from evalcore.display.series import Timeline, fixes_within, marks, timeline
from evalcore.logs.causes import find_releases
from evalcore.logs.fixes import fix_outcome
from evalcore.logs.issues import count_issues
from evalcore.models.window import Window
from evalcore.scope import Scope


class _Block(NamedTuple):
    """A piece of a stacked bar, in steps and thumbs-down."""

    step: int
    base: int
    height: int
    intent: str | None


def report_html(scope: Scope, window: Window | None = None) -> str:
    """Needs no script, font or image from anywhere."""
    status = scope.status(choices=True)
    report = count_issues(scope, window, status=status)
    intents = [issue.intent for issue in report.intents]
    line = timeline(report, report.intents)
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.get_template("report.html").render(
        w=wording,
        say=sentences,
        report=report,
        source=scope.source,
        org=scope.store.org,
        made=wording.date_and_time(scope.now(), scope.zone),
        colours=Colours(status.intents).apart(intents),
        names=wording.short_names(intents, 40),
        rest=REST,
        line=line,
        blocks=_blocks(line),
        events=marks(report, report.intents, find_releases(scope, report, status)),
        outcomes=[fix_outcome(scope, fix, status) for fix in fixes_within(report, report.intents)],
    )


def _blocks(line: Timeline) -> list[_Block]:
    blocks = []
    for step in range(len(line.spans)):
        base = 0
        for series in line.series:
            if height := series.negative[step]:
                blocks.append(_Block(step, base, height, series.intent))
                base += height
    return blocks
