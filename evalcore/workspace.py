"""The one object behind the pages, the commands and the Python API."""

from typing import Any, Self

import evalcore.admin.doctor
import evalcore.admin.erasure
import evalcore.admin.setup
import evalcore.exports.tables
import evalcore.jobs.control
import evalcore.logs.causes
import evalcore.logs.diagnoses
import evalcore.logs.fixes
import evalcore.logs.issues
import evalcore.logs.ratings
import evalcore.logs.search
import evalcore.logs.themes
import evalcore.logs.turns
import evalcore.suites.cases
import evalcore.suites.compare
import evalcore.suites.imports
import evalcore.suites.reruns
import evalcore.suites.review
import evalcore.suites.runs
from evalcore.admin.sources import current_source, open_store, own_agent
from evalcore.errors import InputError
from evalcore.scope import Scope, Source
from evalcore.settings import Settings, load_settings


class Workspace(Scope):
    """Every use case, on one source. Safe to share between threads.

    A use case is a function whose first argument is a `Scope`, so naming it here makes it a method.
    """

    search = evalcore.logs.search.search
    turn = evalcore.logs.turns.get_turn
    turns = evalcore.logs.turns.get_turns
    issues = evalcore.logs.issues.count_issues
    undated = evalcore.logs.issues.count_undated
    thumbs_down = evalcore.logs.ratings.thumbs_down
    retrieval = evalcore.logs.causes.count_documents
    releases = evalcore.logs.causes.find_releases
    mark_fix = evalcore.logs.fixes.mark_fix
    edit_fix = evalcore.logs.fixes.edit_fix
    remove_fix = evalcore.logs.fixes.remove_fix
    fix_outcome = evalcore.logs.fixes.fix_outcome
    themes = evalcore.logs.themes.find_themes
    themes_of = evalcore.logs.themes.themes_of
    diagnose = evalcore.logs.diagnoses.diagnose

    cases = evalcore.suites.cases.list_cases
    case = evalcore.suites.cases.get_case
    case_page = evalcore.suites.cases.case_page
    add_cases = evalcore.suites.cases.add_cases
    save_case = evalcore.suites.cases.save_case
    save_cases = evalcore.suites.cases.save_cases
    delete_cases = evalcore.suites.cases.delete_cases
    approve = evalcore.suites.cases.approve
    agent_name = evalcore.suites.runs.agent_name
    run = evalcore.suites.runs.run_cases
    rerun = evalcore.suites.reruns.rerun_rating
    rerun_turns = evalcore.suites.reruns.rerun_turns
    try_variation = evalcore.suites.reruns.try_variation
    resume = evalcore.suites.runs.resume
    work = evalcore.suites.runs.work
    cancel = evalcore.jobs.control.cancel
    runs = evalcore.suites.runs.list_runs
    run_summary = evalcore.suites.runs.run_summary
    results = evalcore.suites.runs.get_results
    compare = evalcore.suites.compare.compare
    compare_case = evalcore.suites.compare.compare_case
    judge = evalcore.suites.review.judge
    sign_verdicts = evalcore.suites.review.sign_verdicts
    verdicts = evalcore.suites.review.list_verdicts
    blind_pairs = evalcore.suites.review.blind_pairs
    intent_proof = evalcore.suites.review.intent_proof
    import_cases = evalcore.suites.imports.import_cases
    plan_import = evalcore.suites.imports.plan_import

    export = evalcore.exports.tables.export
    export_bytes = evalcore.exports.tables.export_bytes

    doctor = evalcore.admin.doctor.check_all
    check_database = evalcore.admin.doctor.check_database
    setup = evalcore.admin.setup.set_up
    index_plan = evalcore.admin.setup.index_plan
    build_indexes = evalcore.admin.setup.build_indexes
    remove = evalcore.admin.setup.remove
    copies = evalcore.admin.erasure.find_copies
    forget = evalcore.admin.erasure.forget

    def close(self) -> None:
        self.store.transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(settings: Settings | None = None, *, source: Source | None = None, **overrides: Any) -> Workspace:
    """Open what the settings name; a keyword such as `org_id=` goes before the environment."""
    if settings and overrides:
        raise InputError(
            f"Both settings and {min(overrides)}= were given.",
            "Give `load_settings` the keywords, or leave the settings out.",
        )
    settings = settings or load_settings(**overrides)
    source = source or current_source(settings)
    return Workspace(settings, open_store(settings, source), source, own_agent(settings, source))
