"""Finds the documents that are copies of each other, word for word or nearly."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from meta.text.analyzers.weights import Array, document_frequencies, with_values

_LEAST_OVERLAP = 0.7
_BANDS, _HASHES_IN_A_BAND = 8, 3
"""MinHash (Broder 1997) then proposes 97 in 100 of the pairs that share 70% of their terms, and few that share 20%."""
_FEWEST_EQUAL_HASHES = 9
"""Of all bands together. A pair that shares 70% of its terms has fewer once in 4,000 times."""
_LARGEST_SHARE = 0.2
"""More documents than this that resemble each other are a genre, such as filled-in forms."""


def copy_groups(counts: csr_array) -> Array:
    """For each row a number that it shares with its copies. The numbers go by first appearance, from 0."""
    rng = np.random.default_rng(0)
    size = counts.shape[0]
    exact = _firsts(counts.astype(np.int64) @ rng.integers(1 << 62, size=counts.shape[1]))
    rows = np.flatnonzero(np.diff(counts.indptr))
    pairs = rows[_candidates(counts, rows, rng)]
    pairs = pairs[exact[pairs[:, 0]] != exact[pairs[:, 1]]]
    links = np.concatenate([np.column_stack([np.arange(size), exact]), pairs[_are_alike(counts, pairs)]])
    _, near = connected_components(coo_array((np.ones(len(links)), links.T), (size, size)), directed=False)
    is_genre = np.bincount(near)[near] > max(_LARGEST_SHARE * size, 5)
    return np.asarray(np.unique(np.where(is_genre, exact, _firsts(near)), return_inverse=True)[1])


def _firsts(keys: Array) -> Array:
    """For each place, the first place with the same key."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(first[inverse])


def _candidates(counts: csr_array, rows: Array, rng: np.random.Generator) -> Array:
    """Pairs of places in `rows`: each with the first that has the same band, if the other bands are much alike too."""
    hashes = (rng.integers(1 << 31, size=counts.shape[1], dtype=np.int32) for _ in range(_BANDS * _HASHES_IN_A_BAND))
    terms = counts.indices.astype(np.intp)
    least = np.array([np.minimum.reduceat(of_term.take(terms), counts.indptr[rows]) for of_term in hashes])
    bands = least.reshape(_BANDS, _HASHES_IN_A_BAND, len(rows)).sum(axis=1, dtype=np.int64)
    codes = np.unique([np.arange(len(rows)) * len(rows) + _firsts(band) for band in bands])
    later, first = np.divmod(codes, len(rows))
    is_alike = (least[:, later] == least[:, first]).sum(axis=0) >= _FEWEST_EQUAL_HASHES
    return np.column_stack([later[is_alike], first[is_alike]])


def _are_alike(counts: csr_array, pairs: Array) -> Array:
    """Weighted Jaccard similarity, in which what most documents have counts little."""
    rarity = np.log((counts.shape[0] + 1) / np.maximum(document_frequencies(counts), 1))
    weighted = with_values(counts, counts.data * rarity[counts.indices])
    first, second = weighted[pairs[:, 0]], weighted[pairs[:, 1]]
    return np.asarray(first.minimum(second).sum(axis=1) >= _LEAST_OVERLAP * first.maximum(second).sum(axis=1))
