"""Words that behave as punctuation. A person keeps a pair of brackets in one rule, and commas in lists."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from meta.grammar.learning.hypotheses.chart import Ints, Longs
from meta.grammar.learning.hypotheses.hypothesis import pack
from meta.grammar.learning.lexical.brackets import Balance
from meta.grammar.learning.scoring.features import COMMA, DEPTH_BITS, DEPTH_SIGNS, FINAL, MAX_PAIRS, SEPARATOR

MAX_WORDS = 200
"""Statistics on pairs of words are kept for so many of the commonest."""
_USUAL_SEPARATORS = {",": SEPARATOR | COMMA, ";": SEPARATOR}
_USUAL_PAIRS = ("(", ")"), ("[", "]"), ("{", "}")
_USUAL_BRACKETS = set(itertools.chain(*_USUAL_PAIRS))


class Punctuation(NamedTuple):
    depths: Longs
    """For each word's code, what it adds to the depth of every pair, with the depths side by side in one integer."""
    marks: Longs
    """For each word's code, its flags. A word is FINAL if it is seen before an end, a closing word or a separator."""

    @classmethod
    def of(cls, sentences: Sequence[str], words: Sequence[str], noise: float = 0) -> "Punctuation":
        """`words` are what the characters from 1 on stand for."""
        text, names = pack(sentences), ["", *words]
        depths = np.zeros(len(names), np.int64)
        pairs = _bracket_pairs(sentences, text, names, tolerated=int(2 * noise * len(sentences)))
        for number, (opening, closing) in enumerate(itertools.islice(pairs, MAX_PAIRS)):
            depths[opening] += 1 << DEPTH_BITS * number
            depths[closing] -= 1 << DEPTH_BITS * number

        marks = np.array([_USUAL_SEPARATORS.get(name, 0) for name in names], np.int64)
        ends_a_phrase = (marks > 0) | (depths & DEPTH_SIGNS > 0)
        ends_a_phrase[0] = True
        words_before = text[:-1][ends_a_phrase[text[1:]]]
        marks[words_before] |= FINAL
        return cls(depths, marks)

    def is_balanced(self, form: str) -> bool:
        steps = [self.depths[code] for code in map(ord, form) if code < len(self.depths)]
        levels = np.cumsum([0, *steps])
        return bool(levels[-1] == 0 and levels.min() >= 0)


def commonest_words(text: Ints, most: int = MAX_WORDS) -> list[int]:
    counts = np.bincount(text[text > 0], minlength=1)
    ranked = np.argsort(-counts, kind="stable")[:most]
    return [word for word in ranked.tolist() if word]


def _bracket_pairs(
    sentences: Sequence[str], text: Ints, names: Sequence[str], tolerated: int
) -> Iterator[tuple[int, int]]:
    """A pair is balanced in every sentence, but for so many, and is either seen to nest or one of the usual ones."""
    ends = text == 0
    sentence = ends.cumsum()
    counts = {word: np.bincount(sentence[text == word], minlength=ends.sum()) for word in commonest_words(text)}
    totals = {word: int(count.sum()) for word, count in counts.items()}
    for opening, closing in itertools.permutations(counts, 2):
        # Counting rules out nearly all pairs, without reading the sentences.
        if abs(totals[opening] - totals[closing]) > 3 * tolerated:
            continue
        if np.count_nonzero(counts[opening] != counts[closing]) > min(tolerated, totals[opening] // 4):
            continue
        users = (sentences[at] for at in np.flatnonzero(counts[opening]).tolist())
        balance = Balance.of(users, chr(opening), chr(closing))
        pair = names[opening], names[closing]
        # `class` is balanced with `}` wherever a class has a block, but it is `{` that belongs with it.
        is_likely = pair in _USUAL_PAIRS or (_USUAL_BRACKETS.isdisjoint(pair) and balance.deepest > 1)
        if is_likely and balance.inverted <= tolerated:
            yield opening, closing
