"""From values to a regular expression that has them all."""

import re
from collections.abc import Iterable, Sequence

from meta.core.sequences import thinned
from meta.grammar.learning.records.shapes import secrets_in
from meta.grammar.learning.records.values.nodes import regex
from meta.grammar.learning.records.values.search import best_pattern

_MAX_SEARCHED, _MAX_ADDED, _ROUNDS = 150, 30, 6


def value_pattern(values: Sequence[str], negatives: Iterable[str] = (), secrets: str = "") -> str:
    """Of many values some are searched, and then those too that their pattern rejects."""
    some = list(thinned(values, _MAX_SEARCHED))
    distinct = list(dict.fromkeys(values))
    patterns = []
    for count in range(1, 2 * _ROUNDS):
        node = best_pattern(some, secrets + secrets_in(some))
        pattern = re.compile(regex(node))
        missed = [value for value in distinct if not pattern.fullmatch(value)]
        if not missed:
            break
        if count < _ROUNDS:
            some += thinned(missed, _MAX_ADDED)
        else:  # the stragglers get a pattern of their own
            patterns.append(pattern.pattern)
            some, distinct = missed[: _MAX_SEARCHED * count], missed
    if negatives := list(negatives):
        from meta.grammar.learning.records.values.tightening import tightened

        node = tightened(node, [value for value in distinct if pattern.fullmatch(value)], negatives)
    return "|".join([*patterns, regex(node)])
