"""Every command under its name, in the order of the work."""

from typing import Annotated

import typer

from evalcore.cli import admin, cases, compare, files, issues, runs, search, setup
from evalcore.cli.opening import read_settings
from evalcore.cli.output import heading
from evalcore.cli.streams import note
from evalcore.errors import InputError

_OPTIONS_OF_UI = ("--port", "--host", "--no-browser")

# Pretty exceptions would show local variables, and markup would swallow text in brackets.
app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)


def dispatch(args: list[str]) -> int:
    try:
        return app(with_command(args), prog_name="evalcore", standalone_mode=False) or 0
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "evalcore"
        raise InputError(error.format_message(), f"See `{command} --help`.") from None


def with_command(args: list[str]) -> list[str]:
    """A line that names no command means `ui`."""
    return ["ui", *args] if not args or args[0].startswith(_OPTIONS_OF_UI) else args


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import distributions

        versions = (found.version for found in distributions(name="evalcore"))
        typer.echo(f"evalcore {next(versions, '(a checkout that is not installed)')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Evaluate an AI agent on the logs in your own database. Without a command, the app opens.

    Exit status: 0 done, 1 a case errored or a check failed, 2 could not run.
    """


@app.command()
def ui(
    port: Annotated[
        int | None, typer.Option(metavar="N", help="By default the first free one from 8501.")
    ] = None,
    host: Annotated[str | None, typer.Option(metavar="H", help="Beyond loopback, sign-in is needed.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """Open the app."""
    from evalcore.cli.launch import launch

    settings, source = read_settings()
    note(heading(settings, source))
    launch(settings, port=port, host=host, open_browser=not no_browser)


app.command()(search.search)
app.command()(issues.issues)
app.command()(issues.themes)
app.command()(issues.diagnose)
app.command()(runs.rerun)
app.add_typer(cases.app, name="cases")
app.command(cls=runs.RunCommand)(runs.run)
app.command()(runs.runs)
app.command()(runs.cancel)
app.command()(compare.compare)
app.command()(files.export)
app.command()(files.report)
app.command("import")(files.import_)
app.command()(files.remove_logs)
app.command()(admin.use)
app.command()(setup.setup)
app.command()(admin.doctor)
app.command()(admin.forget)
