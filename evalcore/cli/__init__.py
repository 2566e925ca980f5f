"""The `evalcore` command."""

import sys


def main() -> None:
    from evalcore.cli.app import app
    from evalcore.errors import EvalcoreError

    try:
        app(prog_name="evalcore")
    except EvalcoreError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
