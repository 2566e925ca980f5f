"""Every command, under its name."""

import typer

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def root(context: typer.Context) -> None:
    """Evaluate an AI agent on the logs in your own database. Without a command, opens the app."""
    if context.invoked_subcommand is None:
        ui()


@app.command()
def ui(port: int | None = None, host: str | None = None, browser: bool = True) -> None:
    """Open the app."""
    from evalcore.cli.launch import launch
    from evalcore.settings import load_settings

    launch(load_settings(), port=port, host=host, open_browser=browser)
