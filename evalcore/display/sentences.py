"""What an issue report and a fix say in words, for the pages, the report and the commands."""

from evalcore.display.wording import FEWEST_FOR_A_RATE, counted, day, percent, share, short_names
from evalcore.models.causes import FixOutcome
from evalcore.models.issues import Figures, Fix, Issue, IssueReport, Undated

UNITS = {"rated": "rating", "calls": "call"}


def sample(figures: Figures, report: IssueReport) -> str:
    return counted(figures.sample, UNITS[report.basis])


def left_out(undated: Undated) -> str:
    kinds = [counted(n, noun) for n, noun in ((undated.calls, "call"), (undated.ratings, "rating")) if n]
    return f"Left out, for a time that is empty, impossible or yet to come: {' and '.join(kinds)}."


def rate_rule(report: IssueReport) -> str:
    once = "A message counts once for each person, by their newest rating."
    if report.basis == "rated":
        return f"The rate is thumbs-down ÷ ratings. {once}"
    return f"No thumbs-up is recorded, so the rate is thumbs-down ÷ calls. {once}"


def list_rules(report: IssueReport) -> str:
    return (
        f"{rate_rule(report)} “Before” is the {counted(report.window.length, 'day')} before this window. "
        "“Rising” means that the rate went up by more than chance explains."
    )


def partial_before(report: IssueReport) -> str:
    """Says so if the logs begin within the previous window."""
    if report.logs_begin is None or report.logs_begin >= report.from_:
        return ""
    covered = f"{(report.from_ - report.logs_begin).days:,} of its {report.window.length:,} days"
    return f"The window before is partial: the logs begin on {day(report.logs_begin)}, and cover {covered}."


def was(value: str, report: IssueReport) -> str:
    """A figure of the previous window, or nothing if that window holds nothing."""
    if not (report.previous.calls or report.previous.sample):
        return ""
    return f"was {value} (partial)" if partial_before(report) else f"was {value}"


def headline(report: IssueReport) -> str:
    """What goes wrong most, and whether anything is getting worse."""
    if not report.total.negative + report.total.positive:
        return "Nothing was rated in this window."
    if not report.total.negative:
        return "No reply got a thumbs-down in this window."
    names = short_names((issue.intent for issue in report.intents), 60)
    top, rising = report.intents[0], [issue for issue in report.intents if issue.rising]
    most = f"draws the most thumbs-down: {top.negative:,}"
    if tied := sum(issue.negative == top.negative for issue in report.intents[1:]):
        most = f"and {counted(tied, 'other intent')} draw the most thumbs-down: {top.negative:,} each,"
    if not report.previous.sample:
        trend = "The window before has nothing to compare with."
    elif not rising:
        trend = "No intent is clearly getting worse."
    else:
        first = rising[0]
        whose = "Its rate" if first is top and not tied else f"The rate of “{names[first.intent]}”"
        more = f" So did {counted(len(rising) - 1, 'other intent')}." if len(rising) > 1 else ""
        trend = f"{whose} rose from {_briefly(first.previous)} to {_briefly(first)}.{more}"
    return (
        f"“{names[top.intent]}” {most} of {report.total.negative:,}. {trend} {partial_before(report)}".strip()
    )


def issue_summary(issue: Issue, report: IssueReport) -> str:
    said = f"{issue.negative:,} thumbs-down of {sample(issue, report)}: "
    if issue.sample < FEWEST_FOR_A_RATE:
        said += "too few for a rate"
    else:
        said += percent(issue.rate)
        if issue.previous.sample:
            said += f", {'rising from' if issue.rising else 'against'} {_briefly(issue.previous)} before"
    calls = f" {counted(issue.calls, 'call')}." if report.basis == "rated" else ""
    return f"{said}.{calls} {partial_before(report)}".strip()


def fix_scope(fix: Fix) -> str:
    return f" for organisation {fix.org_id}" if fix.org_id else ""


def fix_result(outcome: FixOutcome) -> str:
    old, new, unit = outcome.before, outcome.after, UNITS[outcome.basis]
    if old.rate is None or new.rate is None:
        return f"There are no {unit}s on both sides of this fix yet."
    change = f"from {share(old.negative, old.sample, unit)} to {share(new.negative, new.sample, unit)}"
    if outcome.fell or outcome.rose:
        return f"The live rate {'fell' if outcome.fell else 'rose'} {change}."
    if min(old.sample, new.sample) < FEWEST_FOR_A_RATE:
        return f"The live rate went {change}: too few to tell."
    if new.rate > old.rate:
        return f"The live rate went up {change}, which may be chance."
    return f"The live rate went {change}: no clear fall."


def _briefly(figures: Figures) -> str:
    enough = figures.sample >= FEWEST_FOR_A_RATE
    return percent(figures.rate) if enough else f"{figures.negative} of {figures.sample}"
