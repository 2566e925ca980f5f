"""Which wordings are about one subject: split a sample finely, join what belongs together, place the rest."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from evalcore.analysis.themes.graph import Matrix, Numbers, communities, membership, nearest, totals
from evalcore.analysis.themes.words import features, keywords, unit

SMALLEST = 3
_SMALLEST_SHARE = 0.005
# Only this many wordings are compared in pairs, which bounds time and memory.
_SAMPLE = 1500
# What embeddings weigh against the words, where there are any.
_MEANING = 2.3
# The similarity at which two communities join when there are five, and how fast it rises with their number.
_CLOSE = 0.55
_CLOSE_SLOPE = 0.2
# Embeddings find neighbouring subjects more alike than words do.
_MEANING_BIAS, _MEANING_ALONE_BIAS = 0.05, 0.2
# A wording that fits its group less than this, against the upper quartile, is an outlier.
_OUTLIER = 0.3
# A word marks a community if this share of its wordings has it, and it has at least this many wordings.
_OWN_SHARE, _OWN_SIZE = 0.9, 5


def group(
    wordings: Sequence[str], repeats: Numbers, vectors: NDArray[np.float32] | None
) -> tuple[list[list[int]], list[int]]:
    """The groups, largest first and each with its most typical wording first, and the outliers.

    The first wordings must be a fair sample. `repeats` says how often each was asked.
    """
    # Without embeddings, meaning is a table with no columns, which adds nothing to any product.
    meaning = np.empty((len(wordings), 0)) if vectors is None else vectors
    words = features(wordings[:_SAMPLE])
    found = _subjects(words, keywords(wordings[:_SAMPLE]), _unit(meaning[:_SAMPLE]), repeats[:_SAMPLE])
    found, fit = _place(wordings, meaning, words, found)

    smallest = max(SMALLEST, _SMALLEST_SHARE * repeats.sum())
    order = np.argsort(-fit, kind="stable")
    parts = []
    for subject in np.unique(found):
        part = order[found[order] == subject]
        fits = fit[part] > _OUTLIER * max(0.0, float(np.quantile(fit[part], 0.75)))
        # An outlier that is asked often enough is a theme by itself.
        parts += [part[fits], *part[~fits, None]]
    parts.sort(key=lambda part: -repeats[part].sum())
    large = sum(repeats[part].sum() >= smallest for part in parts)
    return [part.tolist() for part in parts[:large]], [int(i) for part in parts[large:] for i in part]


def _unit(vectors: NDArray[np.floating]) -> Matrix:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12), np.float64)


def _subjects(words: sparse.csr_array, keys: sparse.csr_array, meaning: Matrix, repeats: Numbers) -> Numbers:
    # What only one question says cannot link it to another, and would weaken the links that it has.
    shared = unit(words @ sparse.diags_array((repeats @ (words > 0) > 1).astype(float)))
    same_meaning = meaning @ meaning.T
    # Some models give any two texts 0.7, others 0: count from the least alike pairs.
    floor = min(np.quantile(same_meaning[:300, :300], 0.02), 0.99)
    same_meaning = (same_meaning - floor) / (1 - floor)
    links = nearest((shared @ shared.T).toarray() + _MEANING * same_meaning)
    links += np.diag(np.log(repeats))
    return _join(communities(links), keys, links, (words @ words.T).toarray(), same_meaning)


def _join(
    found: Numbers, keys: sparse.csr_array, links: Matrix, same_words: Matrix, same_meaning: Matrix
) -> Numbers:
    """Join the closest two communities, until none are close. Modularity alone splits even one subject."""
    tables = [totals(pairs, found) for pairs in (links, same_words, same_meaning)]
    # Among many subjects some look alike by chance. The threshold is set once, or each join would ease the next.
    threshold = _CLOSE + _CLOSE_SLOPE * np.log(np.clip((np.bincount(found) > 1).sum(), 2, 20) / 5)
    while found.max() > 0:
        sizes = np.bincount(found)
        linked, worded, meant = tables
        close = _similarity(worded, sizes)
        if meant.any():
            # Meaning alone can suffice: two languages share no words.
            alike = _similarity(meant, sizes)
            close = np.maximum((close + alike) / 2 - _MEANING_BIAS, alike - _MEANING_ALONE_BIAS)
        close += 0.5 * _cosines(linked)
        close[_distinct(found, keys)] = 0
        np.fill_diagonal(close, 0)
        a, b = np.unravel_index(close.argmax(), close.shape)
        if close[a, b] < threshold:
            break
        joined = np.arange(len(sizes))
        joined[a] = b
        joined = np.unique(joined, return_inverse=True)[1]
        found, tables = joined[found], [totals(table, joined) for table in tables]
    return found


def _distinct(found: Numbers, keys: sparse.csr_array) -> NDArray[np.bool_]:
    """Pairs of communities that each have a word of their own: "sick leave" is not "parental leave"."""
    sizes = np.bincount(found)[:, None]
    said = (membership(found) @ keys).multiply(1 / sizes).tocsr()
    own = (said >= _OWN_SHARE).multiply(sizes >= _OWN_SIZE).astype(float)
    lacks = own.sum(axis=1)[:, None] > (own @ (said > 1 - _OWN_SHARE).astype(float).T).toarray()
    return np.asarray(lacks & lacks.T)


def _similarity(sums: Matrix, sizes: Numbers) -> Matrix:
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
    word_sums, meaning_sums = members @ sample, members @ _unit(meaning[:_SAMPLE])
    word_centres, meaning_centres = unit(word_sums).T.tocsr(), _unit(meaning_sums).T
    subjects, fits = [], []
    for start in range(0, len(wordings), _SAMPLE):
        batch = slice(start, start + _SAMPLE)
        alike = ((features(wordings[batch]) if start else sample) @ word_centres).toarray()
        alike += _MEANING * _unit(meaning[batch]) @ meaning_centres
        subjects.append(alike.argmax(axis=1) if start else found)
        fits.append(alike[np.arange(len(alike)), subjects[-1]])
    # A sampled wording is part of its own centre, which in a small group would make anything fit.
    fits[0] -= 1 / np.sqrt(word_sums.multiply(word_sums).sum(axis=1).clip(1))[found]
    return np.concatenate(subjects), np.concatenate(fits)
