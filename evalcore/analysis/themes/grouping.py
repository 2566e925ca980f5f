"""Which wordings are about one subject: split a sample finely, join what belongs together, place the rest."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from evalcore.analysis.themes.graph import Matrix, Numbers, communities, membership, nearest, totals
from evalcore.analysis.themes.words import features, unit

SMALLEST = 3
_SMALLEST_SHARE = 0.005
# Only this many wordings are compared in pairs, which bounds time and memory.
_SAMPLE = 1500
# The part of a similarity that comes from embeddings, where there are any; the words give the rest.
_MEANING = 0.7
_JOIN = 0.55
_JOIN_SLOPE = 0.1
_JOIN_EMB = 0.5
_JOIN_UP = 0.15
# A wording that fits its group less than this, against the group's median, is a straggler.
_STRAY = 0.3


def group(
    wordings: Sequence[str], repeats: Numbers, vectors: NDArray[np.float32] | None
) -> tuple[list[list[int]], list[int]]:
    """The groups, largest first and each with its most typical wording first, and the stragglers.

    The first wordings must be a fair sample. `repeats` says how often each was asked.
    """
    # Without embeddings, meaning is a table with no columns, which adds nothing to any product.
    meaning = np.empty((len(wordings), 0)) if vectors is None else vectors
    words = features(wordings[:_SAMPLE])
    found = _subjects(words, _unit(meaning[:_SAMPLE]), repeats[:_SAMPLE])
    found, fit = _place(wordings, meaning, words, found)

    smallest = max(SMALLEST, _SMALLEST_SHARE * repeats.sum())
    order = np.argsort(-fit, kind="stable")
    parts = []
    for subject in np.unique(found):
        part = order[found[order] == subject]
        fits = fit[part] > _STRAY * max(0.0, float(np.median(fit[part])))
        # A straggler that is asked often enough is a theme by itself.
        parts += [part[fits], *part[~fits, None]]
    parts.sort(key=lambda part: -repeats[part].sum())
    large = sum(repeats[part].sum() >= smallest for part in parts)
    return [part.tolist() for part in parts[:large]], [int(i) for part in parts[large:] for i in part]


def _unit(vectors: NDArray[np.floating]) -> Matrix:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12), np.float64)


def _subjects(words: sparse.csr_array, meaning: Matrix, repeats: Numbers) -> Numbers:
    # What only one question says cannot link it to another, and would weaken the links that it has.
    shared = unit(words @ sparse.diags_array((repeats @ (words > 0) > 1).astype(float)))
    same_meaning = meaning @ meaning.T
    links = nearest((shared @ shared.T).toarray() + _MEANING / (1 - _MEANING) * same_meaning)
    links += np.diag(np.log(repeats))
    return _join(communities(links), links, (words @ words.T).toarray(), same_meaning)


def _join(found: Numbers, links: Matrix, same_words: Matrix, same_meaning: Matrix) -> Numbers:
    """Join the closest two communities, until none are close. Modularity alone splits even one subject."""
    tables = [totals(pairs, found) for pairs in (links, same_words, same_meaning)]
    while found.max() > 0:
        sizes = np.bincount(found)
        linked, worded, meant = tables
        close = _likeness(worded, sizes)
        if meant.any():
            close = (1 - _JOIN_EMB) * close + _JOIN_EMB * _likeness(meant, sizes) - _JOIN_UP
        close += 0.5 * _cosines(linked)
        np.fill_diagonal(close, 0)
        a, b = np.unravel_index(close.argmax(), close.shape)
        # Among many subjects some look alike by chance, so the bar rises with their number.
        if close[a, b] < _JOIN + _JOIN_SLOPE * np.log(np.clip((sizes > 1).sum(), 2, 20) / 5):
            break
        joined = np.arange(len(sizes))
        joined[a] = b
        joined = np.unique(joined, return_inverse=True)[1]
        found, tables = joined[found], [totals(table, joined) for table in tables]
    return found


def _likeness(sums: Matrix, sizes: Numbers) -> Matrix:
    """Mean similarity between two communities, against that within them."""
    # Pairing a row with itself would make small communities look tight, and so unlike any other.
    own = np.diag(np.where(sizes > 1, sizes, 0))
    return _cosines((sums - own) / (np.outer(sizes, sizes) - own))


def _cosines(products: Matrix) -> Matrix:
    lengths = np.sqrt(products.diagonal().clip(0.01))
    return np.asarray(products / np.outer(lengths, lengths))


def _place(
    wordings: Sequence[str], meaning: NDArray[np.floating], sample: sparse.csr_array, found: Numbers
) -> tuple[Numbers, Matrix]:
    """Each wording's subject and how well it fits. Those beyond the sample go to the nearest centre."""
    members = membership(found)
    word_centres = unit(members @ sample).T.tocsr()
    meaning_centres = _unit(members @ _unit(meaning[:_SAMPLE])).T
    subjects, fits = [], []
    for start in range(0, len(wordings), _SAMPLE):
        batch = slice(start, start + _SAMPLE)
        alike = ((features(wordings[batch]) if start else sample) @ word_centres).toarray()
        alike += _MEANING / (1 - _MEANING) * _unit(meaning[batch]) @ meaning_centres
        subjects.append(alike.argmax(axis=1) if start else found)
        fits.append(alike[np.arange(len(alike)), subjects[-1]])
    return np.concatenate(subjects), np.concatenate(fits)
