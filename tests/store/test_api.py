"""Each SQL function has one typed Python function, and the two agree on the names of the arguments."""

import inspect
import pkgutil
import re
from importlib import import_module

import pytest

from evalcore.store import api
from evalcore.store.api import fixes

# The Supabase transport asks this by itself, before it sends anything.
GREETING = "hello"
SENT_WITH_EVERY_REQUEST = {"org"}


def typed_functions():
    modules = [import_module(f"{api.__name__}.{found.name}") for found in pkgutil.iter_modules(api.__path__)]
    return [
        f
        for module in modules
        for f in vars(module).values()
        if inspect.isfunction(f) and hasattr(f, "__wrapped__") and f.__module__ == module.__name__
    ]


def test_the_sql_reads_no_argument_that_python_does_not_send(direct_team):
    bodies = dict(
        direct_team.sql(
            "select substr(proname, 10), prosrc from pg_proc where starts_with(proname, 'evalcore_')"
        )
    )
    assert sorted(f.__name__ for f in typed_functions()) == sorted(bodies.keys() - {GREETING})
    never_sent = {
        f.__name__: set(re.findall(r"\ba(?:->>?| \? )'(\w+)'", bodies[f.__name__]))
        - set(inspect.signature(f).parameters)
        - SENT_WITH_EVERY_REQUEST
        for f in typed_functions()
    }
    assert {name: names for name, names in never_sent.items() if names} == {}


def test_a_misspelt_argument_is_an_error_and_not_a_null(direct_team):
    with pytest.raises(TypeError, match="id"):
        fixes.remove_fix(direct_team.connect().store, idd="1")
