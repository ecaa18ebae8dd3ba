"""Sentences as numbers, in the direction in which their phrases open with a frequent word."""

import math
from collections import Counter
from collections.abc import Sequence

from meta.grammar.model.symbols import Terminal
from meta.grammar.parsing.training.word_classes import WordClasses

_LEAST_COUNT = 4
_MOST_WORDS = 3000


class NumberedText:
    """A kind of token is a frequent word, or the class of the rare words that have one shape and ending.

    Function words stand at one edge of their phrases, and so of sentences. If that is the end, as in Japanese, the
    sentences are kept `mirrored`, so that all that follows may assume the beginning.
    """

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self.counts = Counter(token for sentence in sentences for token in sentence)
        ranked = sorted(self.counts, key=lambda token: (-self.counts[token], token))
        frequent = {token for token in ranked[:_MOST_WORDS] if self.counts[token] >= _LEAST_COUNT or is_mark(token)}
        self.classes = WordClasses(set(ranked) - frequent or ranked)
        terminals = {t: Terminal(t) if t in frequent else list(self.classes.of(t))[-1] for t in ranked}
        numbers = {terminal: number for number, terminal in enumerate(dict.fromkeys(terminals.values()))}
        self.kinds = list(numbers)
        self.kind_of = {token: numbers[terminal] for token, terminal in terminals.items()}
        self.marks = {self.kind_of[token] for token in ranked if is_mark(token)}
        worded = [words for sentence in sentences if (words := [token for token in sentence if not is_mark(token)])]
        first, last = (math.fsum(math.log(self.counts[words[edge]]) for words in worded) for edge in (0, -1))
        self.mirrored = last > first
        self.sentences = [[self.kind_of[token] for token in s[:: -1 if self.mirrored else 1]] for s in sentences]

    def words(self, sentence: Sequence[int]) -> list[int]:
        return [kind for kind in sentence if kind not in self.marks]


def is_mark(token: str) -> bool:
    return all(sign in """.,;:!?…"“”„«»()[]¿¡،؟؛।""" for sign in token)
