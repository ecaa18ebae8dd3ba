"""Whether inflection classes are linearly separable under four encodings (thesis, section 3.5), with no cap on size."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meta.core.arguments import public
from meta.core.errors import MetaError
from meta.core.transformation import Transformation
from meta_inflection.entries import Entry
from meta_inflection.tags import features
from meta_linsep import ClassSeparability
from meta_phonetic import WordEncoding

ENCODINGS: list[tuple[Any, Any]] = list(itertools.product(["alphabetical", "phonetic"], ["left", "right"]))


def transformation_classes(entries: Sequence[Entry]) -> tuple[list[str], list[str]]:
    """The lemmas and their transformation strings."""
    if len({features(entry.tag) for entry in entries}) > 1:
        raise MetaError("the experiment is on one tag, and the table has several", "Choose one with --tag.")
    return [entry.lemma for entry in entries], [str(Transformation.between(*entry[:2])) for entry in entries]


def encoded(words: Sequence[str], language: str) -> dict[tuple[str, str], NDArray[np.float64]]:
    return {
        (letters, adjust): WordEncoding(letters=letters, adjust=adjust, language=language, keep_unknown=True).encode(
            words
        )
        for letters, adjust in ENCODINGS
    }


@public
def class_separability(entries: Sequence[Entry], language: str = "hu") -> dict[tuple[str, str], ClassSeparability]:
    """For each kind of letter numbers and each adjustment, the separability of the transformation classes."""
    words, classes = transformation_classes(entries)
    return {encoding: ClassSeparability(vectors, classes) for encoding, vectors in encoded(words, language).items()}
