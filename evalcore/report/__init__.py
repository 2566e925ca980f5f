"""A report to send round: one HTML file with a window's figures and charts, and none of what people wrote."""

from pathlib import Path
from typing import NamedTuple

import jinja2

from evalcore import wording
from evalcore.causes import Causes
from evalcore.colours import REST, Colours
from evalcore.files.writer import replacing
from evalcore.series import Timeline, fixes_within, marks, timeline
from evalcore.window import Window


class _Block(NamedTuple):
    """A piece of a stacked bar, in steps and thumbs-down."""

    step: int
    base: int
    height: int
    intent: str | None


def report_html(workspace: Causes, window: Window | None = None) -> str:
    """Needs no script, font or image from anywhere."""
    status = workspace.status(choices=True)
    report = workspace.issues(window, status=status)
    intents = [issue.intent for issue in report.intents]
    line = timeline(report, report.intents)
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.get_template("report.html").render(
        w=wording,
        report=report,
        source=workspace.source,
        org=workspace.store.org,
        made=wording.moment(workspace.now(), workspace.zone),
        colours=Colours(status.intents).apart(intents),
        names=wording.short_names(intents, 40),
        rest=REST,
        line=line,
        blocks=_blocks(line),
        events=marks(report, report.intents, workspace.releases(report, status)),
        outcomes=[workspace.fix_outcome(fix, status) for fix in fixes_within(report, report.intents)],
    )


def save_report(workspace: Causes, path: Path, window: Window | None = None) -> None:
    content = report_html(workspace, window).encode()
    with replacing(path) as stream:
        stream.write(content)


def _blocks(line: Timeline) -> list[_Block]:
    blocks = []
    for step in range(len(line.spans)):
        base = 0
        for series in line.series:
            if height := series.negative[step]:
                blocks.append(_Block(step, base, height, series.intent))
                base += height
    return blocks
