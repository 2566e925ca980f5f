"""What goes on the two cards of a pair, and into the table of why the reply changed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from zoneinfo import ZoneInfo

from evalcore.analysis.diff import Span, word_diff
from evalcore.display import wording
from evalcore.models.pairs import Pair, Side
from evalcore.models.turns import Turn


@dataclass(frozen=True)
class Card:
    title: str
    spans: Sequence[Span]
    origin: str = ""
    asked: str | None = None
    missing: str = "(empty)"
    approved: bool = False
    others: Sequence[tuple[str | None, int, bool]] = ()
    """The repeats that said something else, each with how often and whether it is the approved one."""
    errors: Sequence[str] = ()
    footer: str = ""


def cards(pair: Pair, zone: ZoneInfo) -> tuple[Card, Card]:
    sides = pair.previous_side, pair.current_side
    if pair.previous is None or pair.current is None:
        spans = tuple([Span(text, False)] if text else [] for text in (pair.previous, pair.current))
    else:
        spans = word_diff(pair.previous, pair.current)
    replies = [side.replies for side in sides if side and side.replies]
    # Production logs the agent's own figure, which is not the time that evalcore measures around a request.
    measured = all(result.latency_ms is not None for results in replies for result in results)

    def card(title: str, side: Side | None, spans: Sequence[Span], missing: str) -> Card:
        if side is None:
            return Card(title, [], missing=missing)
        texts = Counter(result.reply for result in side.replies)
        same = texts.pop(side.text, 0)
        # Among several replies, the pair's own tag would not say which one is meant.
        approved = {pair.reference} if texts and side is pair.current_side else set()
        repeats = (
            [f"{same} of {len(side.results)} repeats said this"] if len(side.results) > 1 and same else []
        )
        return Card(
            title,
            spans,
            origin=_origin(side, pair, zone),
            asked=side.question if side.question != pair.question else None,
            approved=side.text in approved,
            others=[(text, times, text in approved) for text, times in texts.items()],
            errors=list(dict.fromkeys(r.error or r.status for r in side.results if r.status != "ok")),
            footer=" · ".join([*repeats, *_costs(side.replies, measured)]),
        )

    return (
        card("Previous", sides[0], spans[0], "There is no earlier reply to compare with."),
        card("Current", sides[1], spans[1], "Not sent." if pair.change == "unsent" else "Not in this run."),
    )


def why(previous: Turn, current: Turn) -> tuple[object, object, object]:
    """The values for the `why` macro. What neither side reports is left out."""
    rows = [
        ("Intent", previous.intent, current.intent),
        ("Model", previous.model, current.model),
    ]
    prompts: object
    if previous.system_prompt is None and current.system_prompt is None:
        prompts = None
    elif previous.system_prompt is None or current.system_prompt is None:
        prompts = f"The {'previous' if previous.system_prompt is None else 'current'} side did not report its prompt."
    elif previous.system_prompt == current.system_prompt:
        prompts = "Unchanged."
    else:
        prompts = word_diff(previous.system_prompt, current.system_prompt)
    return [row for row in rows if any(row[1:])], _documents(previous, current), prompts


def _documents(previous: Turn, current: Turn) -> list[tuple[str, str, str, str]]:
    sides = [result.retrieved for result in (previous, current)]
    if sides == [None, None]:
        return []
    if not any(sides):
        said = ["not reported" if side is None else "none" for side in sides]
        return [("Documents", said[0], said[1], "")]
    # By id where every document has one, since two may share a title.
    by_id = all(document.id for side in sides for document in side or [])
    names = {d.id if by_id else d.name: d.name for side in sides[::-1] for d in side or []}
    rows = []
    for key, name in names.items():
        before, after = (
            next((n for n, d in enumerate(side or [], 1) if (d.id if by_id else d.name) == key), 0)
            for side in sides
        )
        change = "gained" if not before else "lost" if not after else "moved" if before != after else ""
        old, new = (
            "not reported" if side is None else f"retrieved, place {place}" if place else "not retrieved"
            for side, place in zip(sides, (before, after), strict=True)
        )
        rows.append((f"“{name}”", old, new, "" if None in sides else change))
    return rows


def _origin(side: Side, pair: Pair, zone: ZoneInfo) -> str:
    first = side.results[0]
    if side.kind == "production":
        source = "before the variation" if pair.is_variation else "production"
    else:
        source = "approved reference" if side.kind == "reference" else "replay"
    return " · ".join(
        filter(None, [source, first.agent_version, wording.date_and_time(first.created_at, zone)])
    )


def _costs(replies: list[Turn], measured: bool) -> list[str]:
    if not replies:
        return []
    times = [time for r in replies if (time := r.latency_ms if measured else r.agent_latency_ms) is not None]
    tokens = [result.tokens for result in replies if result.tokens is not None]
    how = "measured" if measured else "as the agent reports"
    return [
        f"{wording.duration(median(times))} {how}" if times else "latency not reported",
        f"{wording.number(median(tokens))} tokens" if tokens else "tokens not reported",
    ]
