"""From the expected counts of a dense grammar to a `Grammar` that parses any sentence.

The kinds of phrase are written as splits of one symbol, so that a parser sums over them to find the likeliest brackets.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from meta.grammar.formats.building import unique_names
from meta.grammar.learning.prose.corpus import NumberedText
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProbabilisticRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass
from meta.grammar.parsing.binary import ANNOTATION, Floats
from meta.grammar.parsing.training.dense import DenseParameters

Count = tuple[Symbol, tuple[Symbol, ...], float]

_LEAST_USES = 0.1
_LEAST_SHARE = 0.01
"""A word is not kept in a class that has less than this share of its uses."""
_UNSEEN = 1e-6
"""The weight of the widest token classes. Known words match them too, and must not be swayed."""
_LAST_RESORT = 1e-12


def written(counts: DenseParameters, corpus: NumberedText) -> Grammar[ProbabilisticRule]:
    phrases = [NonTerminal(f"Phrase{ANNOTATION}{number}") for number in range(len(counts.rules))]
    classes = _class_symbols(counts.words, corpus)
    symbols = phrases + classes
    start, rest = NonTerminal(f"{ANNOTATION}start"), NonTerminal(f"Phrase{ANNOTATION}{len(phrases)}")
    rules = counts.rules.swapaxes(1, 2) if corpus.mirrored else counts.rules
    kept = rules >= np.minimum(_LEAST_USES, rules.max(axis=(1, 2), keepdims=True))
    found: list[Count] = [
        (start, (symbol,), uses + _LAST_RESORT) for symbol, uses in zip(symbols, counts.starts, strict=True)
    ]
    found += [(symbols[h], (symbols[a], symbols[b]), rules[h, a, b]) for h, a, b in np.argwhere(kept).tolist()]
    # Whatever the other rules cannot parse is a chain of words.
    found.append((start, (rest,), _LAST_RESORT))
    for symbol in classes:
        found += [(rest, (rest, symbol) if corpus.mirrored else (symbol, rest), 1), (rest, (symbol,), 1)]
    found += _word_rules(counts.words, classes, corpus)
    totals: dict[Symbol, float] = defaultdict(float)
    for head, _, uses in found:
        totals[head] += uses
    return Grammar([ProbabilisticRule(head, tail, uses / totals[head]) for head, tail, uses in found], start)


def _class_symbols(words: Floats, corpus: NumberedText) -> list[NonTerminal]:
    """Each is named after its commonest word."""
    is_literal = np.array([not isinstance(kind, TokenClass) for kind in corpus.kinds])
    commonest = [corpus.kinds[kind].name for kind in (words * is_literal[:, None]).argmax(axis=0)]
    numbered = [NonTerminal(str(number)) for number in range(len(commonest))]
    names = unique_names(numbered, lambda s: re.sub(r"\W", "", commonest[int(s.name)]).capitalize() or "Mark")
    return [NonTerminal(names[symbol]) for symbol in numbered]


def _word_rules(words: Floats, classes: list[NonTerminal], corpus: NumberedText) -> Iterator[Count]:
    """Rare words stand under a hidden symbol for their shape and ending, beside the token class that takes new ones."""
    hidden = {kind: NonTerminal(ANNOTATION + kind.name) for kind in corpus.kinds if isinstance(kind, TokenClass)}
    for number, kind in enumerate(corpus.kinds):
        for at in np.flatnonzero(words[number] >= _LEAST_SHARE * words[number].sum()):
            yield classes[at], (hidden[kind] if isinstance(kind, TokenClass) else kind,), words[number, at]
    totals: dict[Terminal, float] = defaultdict(float)
    for token, count in corpus.counts.items():
        if (kind := corpus.kinds[corpus.kind_of[token]]) in hidden:
            totals[kind] += count
            yield hidden[kind], (Terminal(token),), count
    for kind, symbol in hidden.items():
        narrowness = list(corpus.classes.of(kind.examples[0])).index(kind)
        yield symbol, (kind,), totals[kind] * _UNSEEN * 4**narrowness
    anything = next(iter(corpus.classes.of("a")))
    rare = words[[kind in hidden for kind in corpus.kinds]].sum(axis=0)
    for symbol, uses in zip(classes, rare, strict=True):
        yield symbol, (anything,), (uses + 1e-3) * _UNSEEN**2
