"""What is connected, what is missing, and the remedy."""

from collections.abc import Iterator
from typing import Literal

from evalcore.display.sentences import left_out
from evalcore.display.wording import counted
from evalcore.errors import EvalcoreError, SetupNeededError
from evalcore.logs.issues import count_undated
from evalcore.models.base import Model
from evalcore.models.issues import Undated
from evalcore.models.log_fields import FEEDS
from evalcore.scope import Scope
from evalcore.store.api import admin as api
from evalcore.store.status import Status
from evalcore.suites.runs import agent_name, agent_version

Level = Literal["ok", "note", "warning", "problem"]

# Below this many calls, scanning is as quick as an index.
INDEXES_MATTER_FROM = 50_000
_GOOD_MATCH = 0.9
_MAP = "name it in a mapping file and run `evalcore setup --map FILE`"


class Finding(Model):
    subject: str
    level: Level
    text: str
    remedy: str | None = None


class Checkup(Model):
    findings: list[Finding]

    @property
    def healthy(self) -> bool:
        return all(finding.level != "problem" for finding in self.findings)


def check_all(scope: Scope) -> Checkup:
    """Never raises for what it finds. The agent gets its handshake, and no turn."""
    return Checkup(findings=[*check_database(scope), check_agent(scope)])


def check_database(scope: Scope) -> list[Finding]:
    findings: list[Finding] = []
    try:
        access = api.access(scope.store)
        if blocked := list(_access(access)):
            return blocked
        status = scope.status()
        findings += _set_up(status, scope.source, direct=scope.settings.database_url is not None)
        if access.cases_are_public:
            findings.append(_public_cases(status))
        health = api.health(scope.store)
        findings += _health(health)
        findings += _uncounted_rows(health, status, count_undated(scope))
    except EvalcoreError as error:
        findings.append(failed("Set-up" if isinstance(error, SetupNeededError) else "Database", error))
    return findings


def check_agent(scope: Scope) -> Finding:
    try:
        version = f", version {found}" if (found := agent_version(scope)) else ""
    except EvalcoreError as error:
        return failed("Agent", error, "problem" if agent_name(scope) else "warning")
    return Finding(subject="Agent", level="ok", text=f"{agent_name(scope)} is ready for replays{version}.")


def failed(subject: str, error: EvalcoreError, level: Level = "problem") -> Finding:
    return Finding(subject=subject, level=level, text=error.cause, remedy=error.remedy)


def _access(access: api.Access) -> Iterator[Finding]:
    if changed := access.changed:
        yield Finding(
            subject="Mapping",
            level="problem",
            text=f"The columns of {' and '.join(changed)} have changed since set-up.",
            remedy="Run `evalcore setup` again, and `evalcore setup --indexes` if you use them.",
        )
    if grants := access.not_granted:
        yield Finding(
            subject="Rights",
            level="problem",
            text="This key or role lacks rights on your tables.",
            remedy="As the tables' owner, run: " + " ".join(grants),
        )
    if tables := access.shut_out:
        yield Finding(
            subject="Rights",
            level="problem",
            text=f"Row-level security shuts this key or role out of {', '.join(tables)}.",
            remedy="Use the project's secret key, or connect as the tables' owner or a role with BYPASSRLS.",
        )


def _set_up(status: Status, source: str, *, direct: bool) -> Iterator[Finding]:
    how = "locally" if source != "connected" else "directly" if direct else "through Supabase's API"
    yield Finding(
        subject="Database", level="ok", text=f"PostgreSQL {status.postgres}, reached {how} as {status.role}."
    )
    yield Finding(subject="Set-up", level="ok", text=f"Schema version {status.version}, which is current.")
    tables = ", ".join(f"{part} in {table}" for part, table in sorted(status.tables.items()))
    yield Finding(subject="Mapping", level="ok", text=f"Reads {tables}.")
    if absent := [f"{column} ({FEEDS[column]})" for column in status.absent if column in FEEDS]:
        yield Finding(
            subject="Columns",
            level="warning" if "calls.intent" in status.absent else "note",
            text=f"Absent, so left out: {'; '.join(absent)}.",
            remedy=f"If one has another name, {_MAP}.",
        )
    if not status.missing_indexes:
        yield Finding(subject="Indexes", level="ok", text="Every index that helps is there.")
        return
    buildable = all(index.buildable for index in status.missing_indexes)
    yield Finding(
        subject="Indexes",
        level="warning" if status.estimated_rows["calls"] >= INDEXES_MATTER_FROM else "note",
        text=f"Results are right, but indexes would speed up {'; '.join(i.helps for i in status.missing_indexes)}.",
        remedy="Run `evalcore setup --indexes`; it says what they cost, and never blocks writes."
        + (
            ""
            if buildable
            else " A view or a partitioned table needs them made by hand: see docs/connect.md."
        ),
    )


def _public_cases(status: Status) -> Finding:
    table = status.tables["cases"]
    return Finding(
        subject="Test cases",
        level="problem",
        text=f"Anyone with the publishable key can read {table}, so no conversation is copied into it.",
        remedy=f"Run: revoke all on {table} from anon, public; or limit its policies to authenticated.",
    )


def _uncounted_rows(health: api.Health, status: Status, undated: Undated) -> Iterator[Finding]:
    """Rows that are in the tables and not in the figures."""
    if undated:
        remedy = "Correct their created_at, or the mapping's timezone if they are only hours ahead."
        yield Finding(subject="Times", level="warning", text=left_out(undated), remedy=remedy)
    if health.replaced and "feedback.person_id" in status.absent:
        yield Finding(
            subject="Raters",
            level="note",
            text=f"Of the newest feedback rows, {counted(health.replaced, 'row')} got replaced by a later one "
            "on the same message, since no column says who rated.",
            remedy=f"If several people rate one message, their column is person_id under [feedback]: {_MAP}.",
        )
    if roles := health.other_roles:
        yield Finding(
            subject="Roles",
            level="note",
            text=f"Messages with these roles are no question and in no history: {', '.join(map(repr, roles))}.",
            remedy="If one means a person, list your users' roles as user = […] under [messages] in a mapping file.",
        )


def _health(health: api.Health) -> Iterator[Finding]:
    if ratings := health.ratings:
        share = health.matched / ratings
        yield Finding(
            subject="Feedback",
            level="ok" if share >= _GOOD_MATCH else "warning",
            text=f"{health.matched:,} of the newest {ratings:,} feedback rows match a log ({share:.0%}).",
            remedy=None
            if share >= _GOOD_MATCH
            else "The rest count as (unmatched). Have the agent log the message_id of the question or the reply.",
        )
    else:
        remedy = "Check the table under Mapping, and EVALCORE_ORG_ID if it is set."
        yield Finding(subject="Feedback", level="warning", text="There is no feedback yet.", remedy=remedy)
    if unknown := health.unknown_ratings:
        yield Finding(
            subject="Ratings",
            level="problem",
            text=f"These ratings are not known, and count as neither: {', '.join(map(repr, unknown))}.",
            remedy="List them as negative or positive under [feedback] in a mapping file, "
            "and run `evalcore setup --map FILE`.",
        )
    remedy = "Have the agent write no log on a dry run, or answer with that log's id as callLogId."
    if count := health.lookalikes:
        text = f"{count:,} logs of recent replays count as production calls."
        yield Finding(subject="Replays", level="problem", text=text, remedy=remedy)
    elif not health.replays_show:
        text = "The logs have no conversation id in text, so a replay's log could pass for a production call."
        yield Finding(subject="Replays", level="note", text=text, remedy=remedy)
    else:
        yield Finding(subject="Replays", level="ok", text="Their logs are told apart from production calls.")
