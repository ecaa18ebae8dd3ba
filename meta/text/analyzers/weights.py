"""From counts to vectors."""

from contextlib import AbstractContextManager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array: TypeAlias = NDArray[Any]

_WEIGHT_WITHOUT_BURSTS = 0.1
_DOCUMENTS_TO_TRUST = 10
"""The burstiness of a word in this many documents counts half."""


def one_thread() -> AbstractContextManager[object]:
    """scikit-learn's threads gain nothing on such small dense arrays, and on a busy machine they lose much."""
    import sklearn  # noqa: F401  # only a library that is loaded can be limited
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(1)
    return limit


def document_frequencies(counts: csr_array) -> Array:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def inverse_document_frequencies(counts: csr_array) -> Array:
    return np.asarray(1 + np.log((1 + counts.shape[0]) / (1 + document_frequencies(counts))))


def topical_weights(counts: csr_array) -> Array:
    """An idf that favours words which come in bursts, as those of a topic do, over those of a style.

    Burstiness is the residual idf of Church and Gale: how many fewer documents hold the word than chance would give.
    Function words weigh nearly nothing, in any language.
    """
    documents, frequencies = counts.shape[0], np.maximum(document_frequencies(counts), 1)
    by_chance = documents * -np.expm1(-np.maximum(counts.sum(axis=0), 1) / documents)
    burstiness = np.maximum(np.log(by_chance / frequencies), 0) * frequencies / (frequencies + _DOCUMENTS_TO_TRUST)
    return np.asarray(np.log((documents + 1) / frequencies) * (burstiness + _WEIGHT_WITHOUT_BURSTS))


def tf_idf(counts: csr_array, idf: Array) -> csr_array:
    """Rows of unit length, in which a term weighs (1 + ln count) · idf.

    This is scikit-learn's sublinear tf-idf, written out so that a stored model predicts the same whatever its version.
    """
    return unit_rows(with_values(counts, (1 + np.log(counts.data)) * idf[counts.indices]))


def with_values(matrix: csr_array, values: Array) -> csr_array:
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def divided_rows(matrix: csr_array, divisors: Array) -> csr_array:
    return with_values(matrix, matrix.data / np.repeat(divisors, np.diff(matrix.indptr)))


def squared_lengths(matrix: csr_array) -> Array:
    return np.asarray(with_values(matrix, matrix.data**2).sum(axis=1))


def unit_rows(matrix: csr_array) -> csr_array:
    return divided_rows(matrix, np.sqrt(squared_lengths(matrix)))
