"""Marking the day of a fix, and whether it held."""

from datetime import date, timedelta

from evalcore.analysis.statistics import rising
from evalcore.errors import InputError
from evalcore.logs.issues import figures_in
from evalcore.models.causes import FixOutcome
from evalcore.models.issues import Fix
from evalcore.models.window import Window
from evalcore.scope import Scope
from evalcore.store.api import fixes as fixes_api
from evalcore.store.status import Status

FIX_DAYS = 30


def mark_fix(scope: Scope, intent: str, fixed_on: date, note: str = "") -> Fix:
    """For the organisation in view, or else for all. The same mark made twice is one mark."""
    _check_day(scope, fixed_on)
    return fixes_api.mark_fix(scope.editing(), intent=intent, fixed_on=fixed_on, note=note, author=scope.user)


def edit_fix(scope: Scope, id: str, fixed_on: date, note: str) -> Fix:
    """The mark keeps its scope. One for all organisations cannot be changed from within one of them."""
    _check_day(scope, fixed_on)
    return fixes_api.edit_fix(scope.editing(), id=id, fixed_on=fixed_on, note=note, author=scope.user)


def remove_fix(scope: Scope, id: str) -> None:
    fixes_api.remove_fix(scope.editing(), id=id)


def fix_outcome(scope: Scope, fix: Fix, status: Status | None = None) -> FixOutcome:
    """The live rate before and after. A fix for one organisation is judged on its ratings alone."""
    after = Window(
        fix.fixed_on, max(fix.fixed_on, min(scope.today(), fix.fixed_on + timedelta(FIX_DAYS - 1)))
    )
    old, new, basis = figures_in(
        scope.acting(scope.user, org=fix.org_id),
        fix.intent,
        (Window.ending(fix.fixed_on - timedelta(1), FIX_DAYS), after),
        status,
    )
    [fell] = rising([(old.negative, old.sample, new.negative, new.sample)])
    [rose] = rising([(new.negative, new.sample, old.negative, old.sample)])
    return FixOutcome(fix=fix, basis=basis, before=old, after=new, fell=fell, rose=rose)


def _check_day(scope: Scope, fixed_on: date) -> None:
    if fixed_on.year < 1970 or fixed_on > scope.today():
        raise InputError(f"{fixed_on} cannot be the day of a fix.", "Give the day on which it went live.")
