"""Whole commands, from the start of Python to its exit."""

from collections.abc import Iterator

from benchmarks.bench import SECOND, Bench, Row

IMPORTED_CALLS = 100_000


def rows(bench: Bench) -> Iterator[Row]:
    def window(days: int) -> list[str]:
        return ["--from", str(bench.window(days).first), "--to", str(bench.window(days).last)]

    exported, path = window(bench.traffic.days_of(100_000)), bench.folder / "calls.csv"
    for how, settings in (("command", bench.direct), ("command, Supabase API", bench.supabase)):
        for what, unit, target, arguments in (
            ("search", SECOND, 1, ["search", "belgie"]),
            ("issues", SECOND, 1, ["issues", *window(30)]),
            ("themes", SECOND, None, ["themes", "--intent", "intent_0", *window(30)]),
            ("export 100,000 calls", bench.scan, 4, ["export", "calls", str(path), *exported]),
        ):
            seconds, note = bench.command(settings, *arguments)
            yield Row(what, how, seconds, unit, target, note)

    for suffix in ("jsonl", "xlsx"):
        target_file = path.with_suffix(f".{suffix}")
        seconds, note = bench.command(bench.direct, "export", "calls", target_file, *exported, runs=1)
        yield Row(f"export 100,000 calls to {suffix}", "command", seconds, bench.scan, note=note)

    query = f"copy (select * from ai_call_logs limit {IMPORTED_CALLS}) to stdout (format csv, header)"
    with path.open("wb") as file, bench.traffic.connection.cursor().copy(query.encode()) as copy:
        file.writelines(copy)
    seconds, note = bench.command({}, "import", "calls", path, runs=1)
    count = min(IMPORTED_CALLS, bench.traffic.calls)
    yield Row(f"import {count:,} calls, with a new local database", "command", seconds, SECOND, note=note)
