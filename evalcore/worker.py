"""The process that works a run which a page started: `python -m evalcore.worker SOURCE RUN open|errors`."""

import sys
from typing import cast

from evalcore.scope import Source
from evalcore.workspace import connect

if __name__ == "__main__":
    source, run, which = sys.argv[1:]
    with connect(source=cast(Source, source)) as workspace:
        workspace.work(run, errors_too=which == "errors")
