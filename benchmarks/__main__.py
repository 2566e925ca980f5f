"""Times every feature on made-up traffic. docs/performance.md has the method."""

import argparse
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks import commands, index_costs, pages, reading, replay
from benchmarks.bench import SECOND, Bench, Row
from benchmarks.sentences import read_sentences
from benchmarks.traffic import Traffic
from evalcore.settings import secrets_files
from evalcore.store.local.server import LocalServer

SECTIONS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "api": reading.rows,
    "supabase": reading.supabase_rows,
    "distant": reading.distant_rows,
    "bare": reading.bare_rows,
    "commands": commands.rows,
    "replay": replay.rows,
    "pages": pages.rows,
    "indexes": index_costs.rows,
}
TARGETS_HOLD_AT = 1_000_000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, TARGETS_HOLD_AT], metavar="CALLS")
    parser.add_argument(
        "--data", type=Path, help="a folder with clinc150, xsid_nl and mtrag; else the demo's text"
    )
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--home", type=Path, default=Path(".bench"), help="where loaded databases are kept")
    options = parser.parse_args()
    if min(options.sizes) < 10_000:
        parser.error("a size is at least 10000 calls")
    _forget_settings()

    sentences = read_sentences(options.data)
    with closing(LocalServer(options.home)) as server:
        for size in options.sizes:
            print(f"\n## {size:,} calls, from {sentences.name} sentences\n", flush=True)
            traffic = Traffic(server, size, sentences)
            with traffic.connection:
                print(f"PostgreSQL {traffic.value('show server_version')}\n")
                print("| What | How | ms | Ratio | Target | Notes |\n|---|---|--:|--:|---|---|")
                for name in options.only:
                    for row in _section(name, traffic):
                        print(_line(row, judged=size == TARGETS_HOLD_AT), flush=True)


def _section(name: str, traffic: Traffic) -> Iterator[Row]:
    """Each has a scan of its own to compare with, since a shared machine's speed drifts."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as resources:
        bench = Bench(traffic, Path(folder), resources)
        yield Row("Scan", name, bench.scan.seconds, bench.scan)
        yield from SECTIONS[name](bench)


def _forget_settings() -> None:
    """The developer's own may name a production database or a paid model."""
    for name in [name for name in os.environ if name.startswith(("EVALCORE_", "SUPABASE_", "OPENAI_"))]:
        del os.environ[name]
    if any(path.is_file() for path in secrets_files()):
        raise SystemExit(
            "A .streamlit/secrets.toml would apply to the commands timed. Move it aside for this run."
        )


def _line(row: Row, *, judged: bool) -> str:
    ratio = row.seconds / row.unit.seconds
    target = ""
    if judged and row.target:
        target = f"{row.target:.2g} {row.unit.name}: {'met' if ratio <= row.target else 'MISSED'}"
    shown = "" if row.unit == SECOND else f"{ratio:.3g} {row.unit.name}"
    milliseconds = f"{row.seconds * 1000:,.{1 if row.seconds > 1e-3 else 3}f}"
    return f"| {row.what} | {row.how} | {milliseconds} | {shown} | {target} | {row.note} |"


if __name__ == "__main__":
    main()
