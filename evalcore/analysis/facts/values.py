"""The numbers, amounts, dates, times and links of a reply, and how two replies differ in them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, islice
from typing import Literal, NamedTuple

from evalcore.analysis.facts.vocabulary import MULTIPLES
from evalcore.analysis.facts.words import Word, total

ValueKind = Literal["number", "amount", "date", "time", "link"]
# What is counted, and in what. A unit agrees with any that it begins: "25", "25 days", "25 working days".
# A date is a day in the unit "date 05 2026", and 9:30 is 9.3 in "hour clock", so "9 uur" agrees with 9:00.
Key = tuple[float | str, str]

# The letters are the codes of `words`.
_SMALL = "(?:zw?|w)"
_NUMBER = f"(?:[nY]h*|(?:{_SMALL}|h)(?:h|(?<=h)&?{_SMALL}){{0,8}})"
_DAY = f"(?:[nO]|z?o|{_SMALL})"
_VALUE = re.compile(
    rf"""(?=[a-eh-pt-wyzOY])(?:
        (?P<date> (?:e,?T?)? (?: d | {_DAY} (?:f?m | f?y(?![xs!]) | (?<=[Oo])f?y | (?P<doubt>y)) (?:,?Y)?
                                | [my] (?:T?{_DAY}(?![uc]) (?:,?Y)? | f?Y) ) | m | y | e )
      | (?P<time> t[pku]? | {_NUMBER}[pk] )
      | (?P<amount> c{_NUMBER} | {_NUMBER}c )
      | (?P<number> (?:{_NUMBER}|z?o|O) (?:[xq-]{{0,2}}u | au)? )
      | (?P<each> aq?u )
      | (?P<name> [li] ))""",
    re.VERBOSE,
)
# Alone, these are as often a pronoun or a turn of phrase as a count. "Ten" is also Dutch for "at the".
_VAGUE = frozenset({"one", "één", "half", "helft", "halve"})
_DUTCH_TEN = frozenset({"minste", "hoogste", "laatste", "slotte", "opzichte", "behoeve", "laste", "eerste"})
_IDIOMS = frozenset({("think", "twice"), ("thinking", "twice")})
# Looking for swapped roles is quadratic in the number of values.
_MOST_ROLES = 30


class Value(NamedTuple):
    kind: ValueKind
    key: Key
    start: int
    end: int
    vague: bool = False
    """Such as "one", "first" or "a week": it can answer to a value, but may come and go with the wording."""


class Values:
    """The values of one reply."""

    def __init__(self, words: list[Word], shape: str) -> None:
        self._words, self._shape = words, shape
        self._all = [value for found in _VALUE.finditer(shape) if (value := _value(found, words))]
        self._by_key = {value.key: value for value in self._all}
        self.firm = {value.key: value for value in self._all if not value.vague}

    def changes(self, other: "Values") -> list[tuple[ValueKind, str | None, str | None]]:
        """(kind, before, after) for each value that was replaced, dropped, added or swapped."""
        pairs: list[tuple[Value | None, Value | None]] = [*self._swaps(other)]
        if self._by_key.keys() != other._by_key.keys():
            pairs += _paired(self._missing_from(other), other._missing_from(self))
        elif len(self._all) == len(other._all) > len(self._by_key):
            # One mention of a value may have turned into another value of the same reply.
            ours, theirs = (Counter(v.key for v in side._all if not v.vague) for side in (self, other))
            moved = zip(ours - theirs, theirs - ours, strict=False)
            pairs += [(self.firm[old], other.firm[new]) for old, new in moved if old[1] == new[1]]
        return [
            (value.kind, self._shown(old), other._shown(new)) for old, new in pairs if (value := old or new)
        ]

    def _missing_from(self, other: "Values") -> list[Value]:
        units: dict[float | str, set[str]] = {}
        for quantity, unit in other._by_key:
            units.setdefault(quantity, set()).update(_beginnings(unit))
        # "25" can stand for "25 days", unless this reply has a plain "25" of its own to match it.
        spare = {key for key in other._by_key if key not in self._by_key}
        converted = {_converted(key) for key in spare}
        return [
            self.firm.get(key, value)
            for key, value in self._by_key.items()
            if key[1] not in units.get(key[0], ())
            and not any((key[0], unit) in spare for unit in _beginnings(key[1]))
            and _converted(key) not in converted
        ]

    def _swaps(self, other: "Values") -> Iterator[tuple[Value, Value]]:
        """Values of one sort whose neighbouring words each went to the other."""
        shared = islice((key for key in self.firm if key in other.firm), _MOST_ROLES)
        for x, y in combinations(shared, 2):
            if x[1] and y[1] and x[1][:3] != y[1][:3]:
                continue
            old, new = self._roles, other._roles
            old_x, old_y, new_x, new_y = old[x] - old[y], old[y] - old[x], new[x] - new[y], new[y] - new[x]
            crossed = len(old_x & new_y), len(old_y & new_x)
            if all(crossed) and sum(crossed) > 2 * (len(old_x & new_x) + len(old_y & new_y)):
                yield self.firm[x], other.firm[y]
                yield self.firm[y], other.firm[x]

    @cached_property
    def _roles(self) -> dict[Key, set[str]]:
        """The words around each value, as far as its sentence, or the clause of the next value, allows."""
        roles: dict[Key, set[str]] = {key: set() for key in self.firm}
        firm = [value for value in self._all if not value.vague]
        shape = self._shape.replace("&", ",")
        for index, value in enumerate(firm):
            left = firm[index - 1].end if index else 0
            right = firm[index + 1].start if index + 1 < len(firm) else len(shape)
            sentence = shape.rfind(".", left, value.start)
            start = max(left, sentence if sentence >= 0 else shape.find(",", left, value.start))
            ends = shape.find(".", value.end, right), shape.find(",", value.end, right), right
            near = self._words[start : next(end for end in ends if end >= 0)]
            roles[value.key].update(word.meaning for word in near if word.code == "x")
            roles[value.key].update(word.text[:5] for word in near if word.code == "u" and len(word.text) > 7)
            roles[value.key].update(
                word.meaning
                for word in self._words[max(left, value.start - 2) : value.start]
                if word.code == "r"
            )
        return roles

    def _shown(self, value: Value | None) -> str | None:
        if value is None:
            return None
        text = " ".join([word.text for word in self._words[value.start : value.end]])
        return re.sub(r"(?<=[€$£¥]) (?=\d)| (?=[%,])", "", text)


def _value(found: re.Match[str], words: list[Word]) -> Value | None:
    start, end = found.span()
    shape, span = found[0], words[start:end]
    first, last = span[0], span[-1]
    match found.lastgroup:
        case "name":
            return Value("link" if shape == "l" else "number", (first.meaning, "name"), start, end)
        case "each":
            return Value("number", (1, _unit(span)), start, end, vague=True)
        case "date" if (first.text, last.text) in (("one", "may"), ("One", "may"), ("may", "first")):
            return None
        case "date" if found["doubt"] and last.text == "may":
            # "Up to 5 may be carried over."
            return Value("number", (_quantity(span), ""), start, end - 1)
        case "date" if shape == "y" and (first.text != "May" or found.string[start - 1] in ".,"):
            return None
        case "date":
            return Value("date", _date(span, shape), start, end)
        case "time":
            hour = _quantity(span)
            if last.code == "p":
                hour = round(hour % 12 + (12 if last.meaning == "pm" else 0), 2)
            return Value("time", (hour, "hour clock"), start, end)
        case "amount":
            return Value(
                "amount", (_quantity(span), (first if first.code == "c" else last).meaning), start, end
            )
    if shape == "w" and first.text.lower() == "ten" and end < len(words) and words[end].text in _DUTCH_TEN:
        return None
    if shape == "w" and start and (words[start - 1].text.lower(), first.text.lower()) in _IDIOMS:
        return None
    unit = _unit(span) if last.code == "u" and (shape[-2] != "a" or first.meaning == "0.5") else ""
    vague = "o" in shape or (first.text.lower() in _VAGUE and (len(shape) == 1 or "x" in shape))
    if last.text == "uur" and first.text[-3:-2] == ".":
        return Value("time", (_quantity(span), "hour clock"), start, end)
    return Value("number", (_quantity(span), unit), start, end, vague)


def _quantity(span: list[Word]) -> float:
    parts = [float(word.meaning) for word in span if word.code in "nYwzhOot"]
    return parts[0] if len(parts) == 1 else round(total(parts), 6)


def _unit(span: list[Word]) -> str:
    return f"{span[-1].meaning} {span[-2].meaning}" if span[-2].code == "q" else span[-1].meaning


def _date(span: list[Word], shape: str) -> Key:
    if shape == "e":
        return span[0].meaning, "date"
    if shape[-1] == "d":
        day, month, year = map(int, re.findall(r"\d+", span[-1].text))
        if day > 99:
            day, year = year, day
        elif month > 12:
            day, month = month, day
        return day, f"date {month:02} {year}"
    named = [word.meaning.removesuffix(".0") for word in span if word.code in "myY"]
    return _quantity([word for word in span if word.code != "Y"]), " ".join(["date", *named])


def _beginnings(unit: str) -> list[str]:
    parts = unit.split()
    return [" ".join(parts[:length]) for length in range(len(parts) + 1)]


def _converted(key: Key) -> Key:
    quantity, unit = key
    factor, smaller = MULTIPLES.get(unit, (1, unit))
    return quantity if isinstance(quantity, str) else round(quantity * factor, 6), smaller


def _paired(lost: list[Value], gained: list[Value]) -> Iterator[tuple[Value | None, Value | None]]:
    """Pair what went with what came, in order and kind by kind."""
    for kind in dict.fromkeys(value.kind for value in lost + gained):
        old, new = ([value for value in side if value.kind == kind] for side in (lost, gained))
        # Firm values first; a vague one only ever stands opposite another value with a unit.
        old, new = (
            sorted(
                (value for value in side if value.key[1] or not value.vague), key=lambda value: value.vague
            )
            for side in (old, new)
        )
        yield from zip(old, new, strict=False)
        yield from ((value, None) for value in old[len(new) :] if not value.vague)
        yield from ((None, value) for value in new[len(old) :] if not value.vague)
