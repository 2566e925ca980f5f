"""Whether two sets of replies differ in what they say, or only in how they say it.

Facts are read by rule, in English and Dutch. A change that touches none of them, such as one name for
another or "before" for "after", is `wording`: that label never means that a reply is fine.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Literal, NamedTuple

from evalcore.analysis.facts.statements import Statements
from evalcore.analysis.facts.values import Values
from evalcore.analysis.facts.words import read_words
from evalcore.models.base import Model
from evalcore.models.pairs import FactChange, Kind
from evalcore.models.turns import Turn

# Below this share of the shorter reply's words in common, two replies are about different things.
_SAME_SUBJECT = 0.2
_ANSWER_WORDS = 8
_EXCERPT = 120

Label = Literal["same", "wording", "content", "unstable"]


class Difference(Model):
    change: Label
    facts: list[FactChange]
    """What changed between the sides; for `unstable`, what the repeats of a side disagree on."""
    size: float
    """0 for `same`, up to 0.5 for `wording`, and above that when facts differ."""
    previous_unstable: bool
    current_unstable: bool


class _Change(NamedTuple):
    kind: Kind
    before: str | None
    after: str | None
    sure: bool = True


class _Reading:
    def __init__(self, text: str) -> None:
        self.text = text
        words = read_words(text)
        shape = "".join([word.code for word in words])
        self.values = Values(words, shape)
        self.statements = Statements(text, words, shape)


_Compare = Callable[[_Reading, _Reading], list[_Change]]


def difference(previous: Sequence[Turn], current: Sequence[Turn]) -> Difference:
    """Compare a case's repeats, one or more a side. Swapping the sides gives the same label."""
    old_texts, new_texts = (dict.fromkeys(turn.reply or "" for turn in side) for side in (previous, current))
    old_intents, new_intents = (sorted({t.intent for t in side if t.intent}) for side in (previous, current))
    texts = old_texts | new_texts
    if len(texts) == 1 and len({*old_intents, *new_intents}) <= 1:
        return Difference(change="same", facts=[], size=0, previous_unstable=False, current_unstable=False)

    readings = {text: _Reading(text) for text in texts}
    old, new = [readings[text] for text in old_texts], [readings[text] for text in new_texts]
    replies = [reading.statements for reading in readings.values()]
    for side in old, new:
        for reading in side:
            reading.statements.drop_asides([repeat.statements for repeat in side], replies)
    old_conflicts = _intent_change(old_intents) + _disagreement(old, _changes)
    new_conflicts = _intent_change(new_intents) + _disagreement(new, _changes)
    rerouted = _intent_change(old_intents + new_intents)
    if not (old_conflicts or new_conflicts):
        changes = rerouted + _by_majority(old, new, _changes)
    elif clear := _change_despite_denials(old, new, old_conflicts + new_conflicts):
        changes, old_conflicts, new_conflicts = rerouted + clear, [], []
    else:
        changes = new_conflicts or old_conflicts

    reworded = 1 - _similarity(old, new)
    label: Label
    if changes:
        label = "unstable" if old_conflicts or new_conflicts else "content"
        size = 0.5 + (reworded + len(changes) / (1 + len(changes))) / 4
    elif old_texts == new_texts:
        label, size = "same", 0
    else:
        label, size = "wording", 0.01 + 0.49 * reworded
    return Difference(
        change=label,
        facts=[FactChange(kind=c.kind, before=_cut(c.before), after=_cut(c.after)) for c in changes],
        size=size,
        previous_unstable=bool(old_conflicts),
        current_unstable=bool(new_conflicts),
    )


def _intent_change(intents: list[str]) -> list[_Change]:
    return [_Change("intent", intents[0], intents[-1])] if len(set(intents)) > 1 else []


def _disagreement(repeats: list[_Reading], compare: _Compare) -> list[_Change]:
    """What differs between the first two clusters of repeats. Two replies cluster if a third agrees with both."""
    cluster, rest = repeats[:1], repeats[1:]
    for member in cluster:
        agreeing = [reading for reading in rest if not compare(member, reading)]
        cluster += agreeing
        rest = [reading for reading in rest if reading not in agreeing]
    return compare(cluster[0], rest[0]) if rest else []


def _by_majority(old: list[_Reading], new: list[_Reading], compare: _Compare) -> list[_Change]:
    """The shortest list of changes, if most pairs of replies show any: a single pair can be misread."""
    pairs = len(old) * len(new)
    found: list[list[_Change]] = []
    for seen, (before, after) in enumerate(product(old, new), 1):
        if changes := compare(before, after):
            found.append(changes)
        if 2 * len(found) > pairs or 2 * (seen - len(found)) >= pairs:
            break
    return min(found, key=len) if 2 * len(found) > pairs else []


def _change_despite_denials(
    old: list[_Reading], new: list[_Reading], conflicts: list[_Change]
) -> list[_Change]:
    """A clear change between sides whose repeats differ only in denials that may be rewordings."""
    if any(change.sure for change in conflicts) or any(
        _disagreement(side, _sure_changes) for side in (old, new)
    ):
        return []
    every_pair = [_changes(before, after) for before, after in product(old, new)]
    return _by_majority(old, new, _sure_changes) or min(every_pair, key=len)


def _sure_changes(old: _Reading, new: _Reading) -> list[_Change]:
    return [change for change in _changes(old, new) if change.sure]


def _changes(old: _Reading, new: _Reading) -> list[_Change]:
    if old is new:
        return []
    before, after = old.statements, new.statements
    refusing = bool(before.refusal or after.refusal)
    if refusing and not _both_refuse(before, after):
        return [_Change("refusal", before.refusal or old.text, after.refusal or new.text)]
    changes = [_Change(*change) for change in old.values.changes(new.values)]
    # Replies that state the same values are about the same thing, even in two languages.
    if not (changes or refusing or old.values.firm or new.values.firm or _same_subject(old, new)):
        return [_Change("subject", old.text, new.text)]
    return changes + [_Change("negation", *flip) for flip in before.flips(after)]


def _both_refuse(old: Statements, new: Statements) -> bool:
    """Whether both decline, and neither is a full answer with a mere caveat beside the other's refusal."""
    less, more = sorted((old.substance, new.substance))
    return old.may_refuse and new.may_refuse and more < 3 * less + _ANSWER_WORDS


def _same_subject(old: _Reading, new: _Reading) -> bool:
    fewer, more = sorted((old.statements.stems, new.statements.stems), key=len)
    if not fewer:
        # Small talk on both sides, or "Yes." against a short sentence.
        return len(more) <= 3 and bool(old.text.strip()) == bool(new.text.strip())
    return len(fewer & more) >= _SAME_SUBJECT * len(fewer)


def _similarity(old: list[_Reading], new: list[_Reading]) -> float:
    before, after = (frozenset[str]().union(*(r.statements.stems for r in side)) for side in (old, new))
    return len(before & after) / len(before | after) if before or after else 1


def _cut(text: str | None) -> str | None:
    return text if text is None or len(text) <= _EXCERPT else text[: _EXCERPT - 1] + "…"
