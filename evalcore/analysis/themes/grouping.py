"""Groups of rows that lie close together, without being told how many."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

SAMPLE = 1500


def unit(rows: NDArray[Any]) -> NDArray[Any]:
    scaled: NDArray[Any] = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    return scaled


def _dense(rows: Any) -> NDArray[Any]:
    return np.asarray(rows.toarray() if sparse.issparse(rows) else rows)


def group(rows: Any) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    sample = rows[:SAMPLE]
    alike = _dense(sample @ sample.T)
    size = len(alike)
    floor = np.sort(alike, axis=1)[:, -min(size, max(4, min(12, size // 6)))]
    links = np.where(alike >= floor[:, None], alike.clip(0), 0)
    links = links + links.T + 1e-9 * np.eye(size)
    found = np.arange(size)
    while True:
        degree = links.sum(axis=1)
        part = np.arange(len(links))
        for _ in range(10):
            for i in range(len(links)):
                pull = links[i] - degree[i] * degree / degree.sum()
                pull[i] = 1e-12
                part[i] = np.bincount(part, pull).argmax()
        kept, part = np.unique(part, return_inverse=True)
        found = part[found]
        if len(kept) == len(links):
            break
        member = np.eye(len(kept))[part]
        links = member.T @ links @ member
    fit = _dense(rows @ unit(_dense(np.eye(len(links))[found].T @ sample)).T)
    return fit.argmax(axis=1), fit.max(axis=1)
