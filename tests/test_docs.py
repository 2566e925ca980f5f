"""The examples in README.md and docs/ work as written.

Each page's `evalcore …` lines and Python blocks run in order, in an empty folder, on the demo; `setup` gets a team's
database. A word after the fence's language changes that, and is not shown to a reader:

    ```sh connected        run on a team's database, with an HTTP agent
    ```python parse        only parse
    ```toml file=map.toml  write the block to this file first

Only parsed as well: a synopsis with [options], a line that needs a shell, a setting or a file that is not there, a line
that starts the app, and Python that names a URL. CALL_ID, FEEDBACK_ID, CASE, RUN and BASE_RUN become real ids.
"""

import ast
import os
import re
import shlex
import subprocess
from contextlib import suppress
from itertools import product
from pathlib import Path
from unittest import mock

import psycopg
import pytest
import typer
from markdown_it import MarkdownIt

import evalcore
from evalcore.admin.sources import choose_source, local_server
from evalcore.cli.app import app, with_command
from evalcore.settings import Settings
from tests.cli.driver import PROGRAM, in_process
from tests.parts.team import TABLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND = re.compile(
    r"\s*(?:- run: )?(?P<settings>(?:\w+=\S+ +)*)(?:python -m |\S*/)?evalcore(?P<args>(?: .*)?)"
)
STAND_INS = {"WINDOW": "--days 7", "N": "7", "S": "7", "DATE": "2025-03-01"}


def finished_run(workspace):
    return next(run.id for run in workspace.runs() if run.kind == "suite" and run.state == "done")


IDS = {
    "CALL_ID": lambda workspace: workspace.search(limit=1).calls[0].id,
    "FEEDBACK_ID": lambda workspace: next(r.id for r in workspace.thumbs_down() if r.call_id),
    "CASE": lambda workspace: workspace.results(finished_run(workspace)).results[0].case,
    "RUN": finished_run,
    "BASE_RUN": lambda workspace: workspace.runs()[-1].id,
}


def blocks(page):
    """Each fenced block as its language, its marks and its text."""
    for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if token.type == "fence" and token.info:
            language, *marks = token.info.split()
            yield language, marks, token.content


def command_lines(text):
    """Each as its arguments, up to any redirection or pipe, and whether it needs more than these."""
    for line in text.replace("\\\n", " ").splitlines():
        if found := COMMAND.fullmatch(line):
            args = shlex.split(re.split(r" (?:\d?>|<|\||&&)", found["args"])[0], comments=True)
            yield (
                args,
                bool(found["settings"]) or any(re.search(r"[][$|]|^(FILE|X|WINDOW)$", arg) for arg in args),
            )


def spellings(args):
    """A synopsis with all its options, once for each of its alternatives."""
    words = [word for arg in args for word in STAND_INS.get(arg.strip("[]"), "").split() or [arg.strip("[]")]]
    return product(*(word.split("|") for word in words))


def parse(args):
    command, context, rest = typer.main.get_command(app), None, with_command(list(args))
    while hasattr(command, "commands") and rest[0] in command.commands:
        context = typer.Context(command, parent=context)
        command, rest = command.commands[rest[0]], rest[1:]
    assert not hasattr(command, "commands") or rest[0].startswith("-"), f"no such command: {args}"
    with suppress(typer.Exit):  # --help and --version
        command.make_context("evalcore", rest, parent=context)


def reads_an_absent_file(args):
    files = [args[args.index("--map") + 1]] if "--map" in args else []
    if "import" in args[:2]:
        files.append(args[2])
    return not all(Path(file).exists() for file in files)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    environment = {
        "EVALCORE_HOME": str(tmp_path_factory.mktemp("demo")),
        "EVALCORE_TIMEZONE": "Europe/Amsterdam",
    }
    yield environment
    local_server(Path(environment["EVALCORE_HOME"])).close()


class Reader:
    """Follows one page."""

    def __init__(self, request):
        self.get = request.getfixturevalue
        self.names = {}
        self._team = None

    def environment(self, connected):
        if not connected:
            return self.get("demo")
        if self._team is None:
            agent, url = self.get("http_agent"), self.get("new_database")()
            with psycopg.connect(url) as connection:
                connection.execute(TABLES)
            self._team = self.get("demo") | {
                "EVALCORE_DATABASE_URL": url,
                "EVALCORE_AGENT": agent.url,
                "EVALCORE_AGENT_TOKEN": agent.token,
            }
        return self._team

    def type_in(self, args, connected):
        environment = self.environment(connected or args[0] == "setup")
        if args[0] == "diagnose":
            model = self.get("openai_server")
            model.respond = lambda request: '{"diagnosis": "The wrong document."}'
            environment = environment | {"EVALCORE_MODEL": "small", "OPENAI_BASE_URL": model.url}
        if IDS.keys() & args or {"--resume", "--errors"} & set(args):
            with mock.patch.dict(os.environ, environment), evalcore.connect() as workspace:
                args = [IDS[arg](workspace) if arg in IDS else arg for arg in args]
                if {"--resume", "--errors"} & set(args):
                    with suppress(KeyboardInterrupt):
                        workspace.run(progress=press_ctrl_c)
        outcome = in_process(environment, args, stdin="y\n")
        assert outcome.status in ((0, 1) if "--check" in args else (0,)), (
            f"{args}: {outcome.out}{outcome.err}"
        )

    def execute(self, code, connected):
        with mock.patch.dict(os.environ, self.environment(connected)):
            exec(code, self.names)


def press_ctrl_c(_run):
    raise KeyboardInterrupt


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page(page, demo, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    choose_source(Settings(**demo), "demo")
    reader = Reader(request)
    for language, marks, text in blocks(page):
        runs, connected = "parse" not in marks and language != "yaml", "connected" in marks
        for name in (mark.removeprefix("file=") for mark in marks if mark.startswith("file=")):
            Path(name).write_text(text, encoding="utf-8")
        if language == "python":
            ast.parse(text, page.name)
            if runs and "://" not in text:
                reader.execute(text, connected)
        elif language in ("sh", "yaml"):
            for args, needs_more in command_lines(text):
                for spelling in spellings(args):
                    parse(spelling)
                if runs and not (needs_more or with_command(args)[0] == "ui" or reads_an_absent_file(args)):
                    reader.type_in(args, connected)


@pytest.mark.parametrize(
    "line", ["evalcore isues", "evalcore run [--suit S]", "A=1 evalcore use demo|nope # x"]
)
def test_a_wrong_example_is_noticed(line):
    [(args, _)] = command_lines(line)
    with pytest.raises((AssertionError, typer.TyperException)):
        for spelling in spellings(args):
            parse(spelling)


def test_every_command_option_and_setting_is_documented():
    def names(command, path):
        yield path
        yield from (parameter.opts[0] for parameter in command.params if parameter.opts[0].startswith("--"))
        for name, inner in getattr(command, "commands", {}).items():
            yield from names(inner, f"{path} {name}")

    page = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    settings = [field.alias for field in Settings.model_fields.values()]
    wanted = [*names(typer.main.get_command(app), "evalcore"), *settings]
    assert [name for name in wanted if not re.search(rf"{name}\b", page)] == []


def test_the_step_of_the_ci_job_passes_and_fails(direct_team, http_agent, tmp_path):
    [job] = [text for language, _, text in blocks(ROOT / "docs/ci.md") if language == "yaml"]
    workspace = direct_team.connect(http_agent)
    workspace.save_case(evalcore.CaseDraft(inbound_text="Leave?", suites=["Release check"]))
    environment = (
        os.environ
        | direct_team.environment(http_agent)
        | {
            "PATH": os.pathsep.join([str(PROGRAM.parent), os.defpath]),
            "HOME": str(tmp_path),
            "BASE_RUN": workspace.run(repeat=3).run,
            "GITHUB_SHA": "abc123",
            "GITHUB_STEP_SUMMARY": "summary.md",
        }
    )

    def step():
        script = job.partition("run: |")[2]
        status = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, check=False).returncode
        return status, (tmp_path / "summary.md").read_text(encoding="utf-8").splitlines()[0]

    assert step() == (0, "## evalcore: every case passed")
    http_agent.respond = lambda request: (500, "no")
    assert step() == (1, "## evalcore: 1 of 1 cases failed")
