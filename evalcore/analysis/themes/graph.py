"""Link rows to their nearest neighbours, and find the communities in those links."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Matrix = NDArray[np.float64]
Numbers = NDArray[np.intp]

# Above one, communities come out too small rather than too large: they can be joined later, never split.
_RESOLUTION = 1.7
_SWEEPS = 10


def nearest(alike: Matrix) -> Matrix:
    """Symmetric links that keep only each row's highest similarities."""
    count = min(len(alike), max(4, round(0.7 * len(alike) ** 0.5)))
    alike = alike.clip(0)
    np.fill_diagonal(alike, 0)
    alike[alike < np.partition(alike, -count, axis=1)[:, [-count]]] = 0
    return alike + alike.T


def communities(links: Matrix) -> Numbers:
    """Each row's community, by the Louvain method: move rows while modularity rises, then communities."""
    shuffle = np.random.default_rng(0).permutation
    found = np.arange(len(links))
    while True:
        degree = links.sum(axis=1)
        gain = links - _RESOLUTION * np.outer(degree, degree / (degree.sum() + 1e-12))
        # Staying wins a tie.
        np.fill_diagonal(gain, 1e-12)
        part = np.arange(len(links))
        for _ in range(_SWEEPS):
            before = part.copy()
            for i in shuffle(len(links)):
                part[i] = np.bincount(part, gain[i]).argmax()
            if (part == before).all():
                break
        kept, part = np.unique(part, return_inverse=True)
        if len(kept) == len(links):
            return found
        found, links = part[found], totals(links, part)


def membership(found: Numbers) -> sparse.csr_array:
    """A row for each community, with a one for each of its members."""
    return sparse.csr_array((np.ones(len(found)), (found, np.arange(len(found)))))


def totals(pairs: Matrix, found: Numbers) -> Matrix:
    """Sum a symmetric table of rows into a table of communities."""
    members = membership(found)
    return np.asarray(members @ (members @ pairs).T)
