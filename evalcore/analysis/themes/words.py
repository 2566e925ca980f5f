"""The words of a question, and a vector that stands for them."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

LONGEST = 400

_FILLER = """
a about after again all also am an and any anyone anything are as at be because been before being but by can
can't cannot could did didn't do does doesn't don't for from get give go going got had has have having he hello her
here hey hi him his how i i'd i'll i'm i've if in into is isn't it it's its just know let like many may me might much
must my need no not now of on one or our out please shall she should so some still tell than thank thanks that the
their them then there these they this those to too up us very want was way we were what what's whats when where
which who why will with would you your
aan al alle alles als alsjeblieft alstublieft ben bij daar dan dat de deze die dit doe doen door dus een eens en er
even ga gaan gaat geef geen graag haar hallo heb hebben hebt heeft het hier hij hoe hoeveel hoi hun ik je jij
jouw jullie kan krijg kun kunnen kunt laat maar mag met mij mijn moet moeten naar niet nog nu om ons onze ook op
over te tot u uit uw van voor waar waarom wanneer wat wel welk welke werd weten wie wij wil willen word worden wordt
zal ze zij zijn zo zou
"""
FILLER = frozenset(_FILLER.split())
_WORD = re.compile(r"\w+(?:['-]\w+)*")


def split(text: str) -> list[str]:
    return _WORD.findall(text[:LONGEST].replace("’", "'"))


def _count(rows: Iterable[Iterable[str]]) -> tuple[sparse.csr_array, list[str]]:
    columns: dict[str, int] = {}
    found: list[int] = []
    ends = [0]
    for row in rows:
        found += [columns.setdefault(term, len(columns)) for term in dict.fromkeys(row)]
        ends.append(len(found))
    return sparse.csr_array((np.ones(len(found)), found, ends), (len(ends) - 1, len(columns))), list(columns)


def features(wordings: Sequence[Sequence[str]]) -> sparse.csr_array:
    uses, words = _count(wordings)
    pieces, _ = _count((f" {w} "[i : i + n] for n in (3, 4, 5) for i in range(len(w) + 3 - n)) for w in words)
    rows = uses @ sparse.diags_array([0.3 if w in FILLER else 1.0 for w in words]) @ pieces
    rows = rows @ sparse.diags_array(1 + np.log(len(wordings) / (rows > 0).sum(axis=0)))
    return sparse.diags_array(1 / np.sqrt(rows.power(2).sum(axis=1) + 1e-9)) @ rows
