"""The printed SQL, the mapping file, and removal."""

import re

import psycopg
import pytest

import evalcore
from evalcore.admin.setup import setup_sql
from evalcore.errors import EvalcoreError, InputError, SetupNeededError, StoreError
from tests.parts.new_team import client, login
from tests.parts.team import TABLES, new_id

API_ROLES = "anon, authenticated, service_role"
GRANT_DEFAULTS = {
    "older projects": "".join(
        f"alter default privileges in schema public grant all on {objects} to {API_ROLES};"
        for objects in ("tables", "functions", "sequences")
    ),
    "newer projects": "",
}
OUR_FUNCTIONS = "from pg_proc where pronamespace = 'evalcore'::regnamespace or proname like 'evalcore\\_%'"
OUR_RELATIONS = "from pg_class where (relnamespace = 'evalcore'::regnamespace or relname = 'ai_test_cases')"
OPEN_TO_OTHERS = f"""
    select role, name from unnest(array['public', 'anon', 'authenticated']) role, lateral (
        select proname from (select * {OUR_FUNCTIONS}) f where has_function_privilege(role, oid, 'execute')
        union all select relname {OUR_RELATIONS} and case relkind
            when 'S' then has_sequence_privilege(role, oid, 'usage, select, update')
            when 'r' then has_table_privilege(role, oid, 'select,insert,update,delete,truncate,references,trigger')
        end
        union all select 'evalcore' where has_schema_privilege(role, 'evalcore', 'usage, create')) objects (name)
"""
# Each of the advisor's ERROR lints needs a view, a policy, or a table without row-level security.
LINTED = f"""
    select relname {OUR_RELATIONS} and (relkind in ('v', 'm', 'f') or relkind = 'r' and not relrowsecurity
                                        or oid in (select polrelid from pg_policy))
    union all select proname from (select * {OUR_FUNCTIONS}) f
    where prosecdef or pronamespace = 'public'::regnamespace and not 'search_path=""' = any (proconfig)
"""


def structure(team, *options):
    dump = client("pg_dump", team.url, *options)
    return re.sub(r"(?m)^\\(un)?restrict .*$", "", dump)


@pytest.mark.parametrize("defaults", GRANT_DEFAULTS)
def test_the_printed_sql_runs_again_and_again_for_an_owner_and_opens_nothing(
    new_team, postgres_major, defaults, http_agent
):
    team = new_team("select", server=postgres_major, set_up=False)
    url = login(team, "project_owner", "createrole createdb bypassrls")
    team.sql(f"alter database {team.connection.info.dbname} owner to project_owner")
    with psycopg.connect(url, autocommit=True) as owner:
        owner.execute(GRANT_DEFAULTS[defaults] + TABLES)
        theirs = ("--schema-only", "--table=messages", "--table=ai_call_logs", "--table=ai_feedback")
        before = structure(team, *theirs)
        client("psql", url, "--no-psqlrc", "--set=ON_ERROR_STOP=1", stdin=setup_sql() * 2)
        turn = team.turn("Is it kept?", rating="negative")
        workspace = team.connect(http_agent, database_url=url)
        workspace.add_cases(feedback=[turn["feedback"]])
        run = workspace.run().run
        # Supabase's SQL editor sends one query, with a setting of its own in front.
        for _ in range(2):
            owner.execute(("set statement_timeout = '58s';" + setup_sql()).encode())

    assert structure(team, *theirs) == before
    assert team.sql(OPEN_TO_OTHERS) == []
    assert team.sql(LINTED) == []
    service = team.connect(http_agent, database_url=f"{team.url}&options=-crole%3Dservice_role")
    assert service.status().role == "service_role"
    assert [pair.change for pair in service.compare(run, service.run().run).pairs] == ["same"]
    assert service.forget(conversation=turn["conversation"]).results == 2

    workspace.build_indexes()
    assert service.status().missing_indexes == []
    assert [call.id for call in service.search("kept").calls] == [turn["call"]]
    workspace.remove()
    assert structure(team, *theirs) == before


def test_postgrest_can_call_each_function_by_name_with_one_text(direct_team):
    traits = direct_team.sql(
        "select distinct pg_get_function_arguments(oid), pg_get_function_result(oid), provolatile::text,"
        " count(*) over (partition by proname) from pg_proc where proname like 'evalcore\\_%'"
    )
    # A function that is not volatile would get a read-only transaction.
    assert traits == [("args text", "json", "v", 1)]


def test_each_update_and_delete_has_the_where_that_supabase_requires(direct_team):
    source = ";".join(body for (body,) in direct_team.sql(f"select prosrc {OUR_FUNCTIONS}"))
    source = re.sub("--.*", "", source)
    writes = re.findall(r"(?:\bdelete from|(?<!do )\bupdate \S+(?: \w+)?\s+set)\s[^;]*", source)
    assert len(writes) > 10
    for statement in writes:
        while (flat := re.sub(r"\([^()]*\)", "", statement)) != statement:
            statement = flat
        assert re.search(r"\bwhere\b", statement.partition(")")[0]), statement


@pytest.mark.parametrize(
    ("mapping", "named"),
    [
        ('[calls]\ntable = "ai_cal_logs"', "ai_cal_logs"),
        ('[messages]\nschema = "chat"', "chat.messages"),
        ('[feedback.columns]\ncomment = "remark"', "remark"),
        ('[feedback.columns]\nstars = "rating"', "stars"),
        ('[calls.columns]\ncreated_at = "model"', "model"),
        ('[messages.columns]\nfrom_self = "text"', '"text"'),
        ('[cases]\ntable = "our_cases"', "our_cases"),
        ('[cases]\nschema = "nowhere"', "nowhere"),
        ('[calls]\ntable = "x\'; drop table messages; --"', "x'; drop table messages; --"),
        ('[logs]\ntable = "ai_call_logs"', "logs"),
        ('timezone = "Europe/Atlantis"', "Atlantis"),
        ('[feedback]\nnegative = ["meh"]\npositive = ["Meh"]', "meh"),
        ("[calls", "map.toml"),
    ],
)
def test_a_wrong_mapping_is_named_and_changes_nothing(direct_team, tmp_path, mapping, named):
    state = "select xmin::text, (select array_agg(oid order by oid) from pg_proc) from evalcore.installation"
    before = direct_team.sql(state)
    (tmp_path / "map.toml").write_text(mapping)
    with pytest.raises(EvalcoreError) as caught:
        direct_team.connect().setup(tmp_path / "map.toml")
    assert named.lower() in caught.value.cause.lower()
    assert re.search("file|--map|Use one of", caught.value.remedy)
    assert direct_team.sql(state) == before


def test_a_first_set_up_that_fails_leaves_nothing(new_team):
    team = new_team(TABLES + "alter table ai_feedback drop rating;", set_up=False)
    before = structure(team)
    with pytest.raises(SetupNeededError, match='ai_feedback has no column "rating"'):
        team.connect().setup()
    assert structure(team) == before


def test_a_role_that_may_not_create_is_told_which_role_to_use(new_team):
    team = new_team(set_up=False)
    with pytest.raises(StoreError, match="Connect as the role that owns your tables"):
        team.connect(database_url=login(team, "guest")).setup()


def test_the_api_cannot_change_a_schema_and_says_what_to_paste():
    with evalcore.connect(supabase_url="http://127.0.0.1:1", supabase_key="sb_secret_unused") as workspace:
        for change in (workspace.setup, workspace.remove, workspace.build_indexes):
            with pytest.raises(InputError, match="SQL editor"):
                change()


@pytest.mark.parametrize("transport", ["postgres", "supabase"])
def test_a_newer_store_is_refused_and_an_older_release_asks_for_set_up(new_team, transport):
    team = new_team()
    admin = team.connect()
    team.transport = transport
    workspace = team.connect()
    team.sql("update evalcore.installation set revision = 'of an older release'")
    with pytest.raises(SetupNeededError, match="Run `evalcore setup`"):
        workspace.cases()
    admin.setup()
    assert workspace.cases() == []

    team.sql("update evalcore.installation set migrations = migrations || '{999_newer}', revision = 'newer'")
    for operation in (workspace.cases, workspace.issues, admin.setup):
        with pytest.raises(StoreError, match=r"newer evalcore\. Upgrade"):
            operation()
    assert team.sql("select revision from evalcore.installation") == [("newer",)]


def test_removal_leaves_the_teams_tables_cases_and_functions(new_team, http_agent):
    team = new_team()
    team.sql("create function evalcore_of_ours(n integer) returns integer language sql as 'select 1'")
    team.sql("create index evalcore_helper on messages (org_id)")
    workspace = team.connect(http_agent)
    workspace.add_cases(calls=[team.turn("Stay?", rating="negative")["call"]])
    workspace.run()
    tables = structure(team, "--table=public.*")
    workspace.build_indexes()

    with pytest.raises(InputError, match="results of all"):
        workspace.acting(None, org=new_id()).remove()
    with pytest.raises(InputError, match="viewer"):
        workspace.acting("Vic", may_edit=False).remove()
    workspace.remove()
    workspace.remove()
    assert structure(team, "--table=public.*") == tables
    assert team.sql(
        "select nspname from pg_namespace where nspname ~ 'evalcore'"
        " union all select proname from pg_proc where proname ~ 'evalcore'"
    ) == [("evalcore_of_ours",)]
    workspace.setup()
    assert [case.last_run_response for case in workspace.cases()] == ["You asked: Stay?"]


def test_the_script_is_plain_ascii_so_that_no_shell_garbles_it():
    assert setup_sql().isascii()
