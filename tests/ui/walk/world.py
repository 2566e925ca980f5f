"""Two organisations whose ratings, cases and runs keep arriving, and the truth about them in plain SQL."""

from datetime import UTC, datetime, timedelta
from itertools import count

from psycopg.types.json import Jsonb

from evalcore import CaseDraft
from tests.parts.team import new_id

# Some names look like the label of another choice.
INTENTS = ("leave", "leave", "leave", "payroll", "All intents")
SUITES = ("Office", "Office (2)")
SUBJECTS = ("parking garage", "laptop password", "canteen lunch")
# Far from the edges of the windows of 7, 30 and 90 days, so that midnight changes nothing.
DAYS_AGO = (1, 3, 15, 50)

_TURNS = """
    select c.id::text, f.id::text, c.intent from ai_call_logs c
    join messages m on m.conversation_id::text = c.conversation_id and m.from_self
    left join ai_feedback f on f.message_id = m.id and f.rating = 'negative',
    jsonb_to_record(%s) a (org uuid, intent text, q text, days text, "from" date, "to" date)
    where c.org_id = coalesce(a.org, c.org_id) and c.intent = coalesce(a.intent, c.intent)
      and strpos(c.user_message, coalesce(a.q, '')) > 0
      and (a.days is null or a.days = 'all' or c.created_at > now() - nullif(a.days, 'all')::int * interval '1 day')
      and (a.from is null or (c.created_at at time zone 'Europe/Amsterdam')::date between a.from and a.to)"""
_CASES = """
    select t.id::text from ai_test_cases t join evalcore.case_details d on d.case_id = t.id::text,
    jsonb_to_record(%s) a (org text, suite text, q text)
    where (a.org is null or d.org_id = a.org) and strpos(t.inbound_text, coalesce(a.q, '')) > 0
      and (a.suite is null or (d.case_id, a.suite) in (select case_id, suite from evalcore.suite_cases))"""
_QUESTION = """
    select c.user_message from ai_call_logs c
    join messages m on m.conversation_id::text = c.conversation_id and m.from_self
    left join ai_feedback f on f.message_id = m.id where %s in (c.id::text, f.id::text)
    union all select inbound_text from ai_test_cases where id::text = %s"""


class World:
    """No two questions and no two replies are alike, so a text on the page tells which row it is."""

    def __init__(self, team, agent, random):
        self.team, self.random, self.numbers = team, random, count(1000)
        self.workspaces = {org: team.connect(agent, org_id=org) for org in (new_id(), new_id())}
        # What has arrived since someone pressed Loaded, and so may still be missing from a page.
        self.recent = set()
        agent.respond = lambda request: f"It takes {next(self.numbers)} days: {request['inboundText']}"
        for org in self.workspaces:
            for days in DAYS_AGO * 6:
                self.rating_arrives(org, days, INTENTS)
            for suite in SUITES * 2:
                self.case_arrives(org, suite)
        self.recent.clear()

    def something_arrives(self):
        arrives = self.random.choice([self.rating_arrives] * 4 + [self.case_arrives, self.run_arrives])
        arrives(self.random.choice(list(self.workspaces)))
        return arrives.__name__

    def rating_arrives(self, org, days_ago=0, intents=(*INTENTS, "travel")):
        ids = self.team.turn(
            self._question(),
            rating=self.random.choice(["negative"] * 4 + ["positive", None]),
            intent=self.random.choice(intents),
            at=datetime.now(UTC) - timedelta(days=days_ago),
            org_id=org,
        )
        self.recent |= set(ids.values())

    def case_arrives(self, org, suite=None):
        draft = CaseDraft(inbound_text=self._question())
        self.workspaces[org].save_cases([draft], suite=suite or self.random.choice(SUITES))

    def run_arrives(self, org):
        self.workspaces[org].run(SUITES[0], label="Nightly")

    def calls(self, address):
        return {call for call, _, _ in self.team.sql(_TURNS, Jsonb(address))}

    def thumbs_down(self, address):
        """The intent of each."""
        return {id: intent for _, id, intent in self.team.sql(_TURNS, Jsonb(address)) if id}

    def cases(self, address):
        return set(self.column(_CASES, Jsonb(address)))

    def runs(self, org=None):
        return set(self.column("select id from evalcore.runs where org_id = %s or %s", org, org is None))

    def replies(self, run):
        """The run's reply to each of its items."""
        return dict(self.team.sql("select item, reply from evalcore.results where run_id = %s", run))

    def question(self, id):
        """Of a call, a rating or a case."""
        [question] = self.column(_QUESTION, id, id)
        return question

    def column(self, statement, *values):
        return [value for (value,) in self.team.sql(statement, *values)]

    def _question(self):
        return f"About the {self.random.choice(SUBJECTS)} {next(self.numbers)}"
