"""The default parser."""

from collections import defaultdict
from functools import cached_property

from meta.grammar.model.parser import Parse, ParseStrategy
from meta.grammar.model.symbols import Terminal
from meta.grammar.model.tree import Tree
import numpy as np
from meta.grammar.parsing.binary import BinaryGrammar, ROOT
from meta.grammar.parsing.cyk_kernels import recognise


def _verdicts(grammar, sentences):
    binary = grammar.derived(BinaryGrammar)
    lexicon = binary.lexicon
    kinds = lexicon.kinds(token for sentence in sentences for token in sentence)
    lengths = np.array([0, *map(len, sentences)])
    longest = int(lengths.max())
    ends = np.empty(binary.symbol_count * (longest + 2) * (longest // 64 + 1), np.uint64)
    verdicts = np.zeros(len(sentences), np.bool_)
    recognise(kinds, lengths.cumsum(), lexicon.first, lexicon.symbols, *binary.upward, ends, verdicts)
    verdicts[lengths[1:] == 0] = binary.nullable[ROOT]
    return verdicts.tolist()


class _Parse(Parse):
    @cached_property
    def accepted(self):
        return _verdicts(self.grammar, [self.sentence])[0]

    @cached_property
    def tree(self):
        tokens, n = self.sentence, len(self.sentence)
        found = defaultdict(dict)
        for start in range(n, -1, -1):
            grown = True
            while grown:
                grown = False
                for rule in self.grammar.rules:
                    partial = {start: ()}
                    for symbol in rule.tail:
                        if isinstance(symbol, Terminal):
                            partial = {
                                k + 1: (*c, tokens[k])
                                for k, c in partial.items()
                                if k < n and symbol.matches(tokens[k])
                            }
                        else:
                            partial = {j: (*c, t) for k, c in partial.items() for j, t in found[symbol, k].items()}
                    for end, children in partial.items():
                        if end not in found[rule.left, start]:
                            found[rule.left, start][end] = Tree(rule.left.name, children)
                            grown = True
        return next((found[s, 0][n] for s in self.grammar.starts if n in found[s, 0]), None)


class AutoStrategy(ParseStrategy):
    """The fastest parser that fits."""

    def parse(self, grammar, sentence):
        return _Parse(grammar, sentence)

    def accepts_many(self, grammar, sentences, jobs):
        return _verdicts(grammar, list(map(grammar.sentence, sentences)))
