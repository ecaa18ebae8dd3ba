"""The E step of inside-outside, in two ways: over the chart for any grammar, and by matrices for a dense one.

Both see a model as one vector of probabilities: those of the start symbols, then those of the rules.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from meta.core.jobs import map_ordered
from meta.core.sequences import batches
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProbabilisticRule
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass
from meta.grammar.parsing.binary import HEAD, LEFT, ROOT, BinaryGrammar, Floats, Indices, Integers
from meta.grammar.parsing.chart_parse import chart_of
from meta.grammar.parsing.training import dense
from meta.grammar.parsing.weights import Weighings
from meta.grammar.transforms.cnf import is_cnf

_SENTENCES_A_TASK = 16
_WORK_WORTH_THREADS = 3_000_000
"""Rules times the cube of a sentence's length. With less, most time goes to Python, which threads only slow down."""
_NEGLIGIBLE = 1e-12
_FEWEST_DENSE_RULES = 1000
_MAX_GAPS_A_RULE = 50


def reweighted(grammar: Grammar[Any], probabilities: Floats) -> Grammar[ProbabilisticRule]:
    shares = probabilities.tolist()
    starts = dict(zip(grammar.starts, shares, strict=False))
    weighted = zip(grammar.rules, shares[len(starts) :], strict=True)
    return grammar.replace(rules=[ProbabilisticRule(rule.head, rule.tail, p) for rule, p in weighted], starts=starts)


class ChartEstimator:
    def __init__(self, grammar: Grammar[Any], sentences: Sequence[Sentence], times: Floats, jobs: int | None) -> None:
        self._grammar, self._sentences, self._times = grammar, sentences, times
        work = len(grammar.rules) * sum(len(sentence) ** 3 for sentence in sentences)
        self._jobs = jobs if work >= _WORK_WORTH_THREADS * len(sentences) else 1

    def __call__(self, probabilities: Floats) -> tuple[Floats, Floats]:
        """The expected counts, and the log probability of each sentence."""
        weighings = reweighted(self._grammar, probabilities).derived(Weighings)
        binary = weighings.grammar
        work = list(zip(map(binary.lexicon.kinds, self._sentences), self._times.tolist(), strict=True))

        def run(task: list[tuple[Indices, float]]) -> tuple[Floats, list[float]]:
            uses = np.zeros(len(binary.rules) + len(binary.lexicon.symbols))
            logs = []
            for kinds, times in task:
                chart = chart_of(weighings, kinds)
                assert chart, "only accepted sentences are trained on"
                expected = chart.expectations(_NEGLIGIBLE)
                uses += times * np.concatenate([expected.rules, expected.leaves])
                logs.append(expected.log_probability)
            return uses, logs

        total, logs = np.zeros(len(binary.rules) + len(binary.lexicon.symbols)), []
        for uses, task_logs in map_ordered(run, batches(work, _SENTENCES_A_TASK), self._jobs):
            total += uses
            logs += task_logs
        return self._counts(binary, total[: len(binary.rules)], total[len(binary.rules) :]), np.array(logs)

    def _counts(self, binary: BinaryGrammar, rule_uses: Floats, leaf_uses: Floats) -> Floats:
        starts, counts = np.zeros(len(self._grammar.starts)), np.zeros(len(self._grammar.rules))
        tops, own = binary.rules[:, HEAD] == ROOT, binary.sources >= 0
        starts[binary.rules[tops, LEFT] - (ROOT + 1)] = rule_uses[tops]
        counts[binary.sources[own]] = rule_uses[own]
        lexicon = binary.lexicon
        for kind, terminals in enumerate(lexicon.terminals):
            leaves = {int(lexicon.symbols[leaf]): leaf for leaf in range(lexicon.first[kind], lexicon.first[kind + 1])}
            for entry in itertools.chain.from_iterable(map(lexicon.entries.__getitem__, terminals)):
                if entry.source >= 0 and leaf_uses[leaf := leaves[entry.symbol]]:
                    counts[entry.source] += leaf_uses[leaf] * entry.probability / lexicon.probabilities[leaf]
        return np.concatenate([starts, counts])


class DenseEstimator:
    """`places` says where in the vector of probabilities each entry of the matrices is, or -1 for none."""

    def __init__(
        self,
        places: Sequence[Integers],
        words: list[str],
        sentences: Sequence[Sentence],
        times: Floats,
        jobs: int | None,
    ) -> None:
        numbers = {word: number for number, word in enumerate(words)}
        self._sentences = [[numbers[word] for word in sentence] for sentence in sentences]
        self._places = [array + 1 for array in places]
        self._times, self._jobs = times, jobs

    def __call__(self, probabilities: Floats) -> tuple[Floats, Floats]:
        padded = np.append(0.0, probabilities)
        model = dense.DenseParameters(*(padded[array] for array in self._places))
        counts, logs = dense.expected_counts(model, self._sentences, self._times, self._jobs)
        pairs = zip(self._places, counts, strict=True)
        return np.sum([np.bincount(at.ravel(), found.ravel(), len(padded)) for at, found in pairs], axis=0)[1:], logs


def dense_places(grammar: Grammar[Any]) -> list[Integers] | None:
    """The grammar's matrices for `DenseEstimator`, or None unless it is in normal form and fills them well."""
    pairs = sum(len(rule.tail) == 2 for rule in grammar.rules)
    literal = not any(isinstance(terminal, TokenClass) for terminal in grammar.terminals)
    if pairs < _FEWEST_DENSE_RULES or not (literal and is_cnf(grammar) and all(rule.tail for rule in grammar.rules)):
        return None
    phrases, preterminals = ({r.head[0]: None for r in grammar.rules if len(r.tail) == size} for size in (2, 1))
    children = [*phrases, *preterminals]
    if not preterminals or len(phrases) * len(children) ** 2 > _MAX_GAPS_A_RULE * pairs:
        return None
    # A symbol with rules of both kinds is a child twice over.
    rows: dict[Symbol, list[int]] = {symbol: [] for symbol in grammar.nonterminals}
    for row, symbol in enumerate(children):
        rows[symbol].append(row)
    words: dict[Symbol, int] = {terminal: number for number, terminal in enumerate(grammar.terminals)}
    shapes = len(children), (len(phrases), len(children), len(children)), (len(words), len(preterminals))
    starts, rules, lexicon = (np.full(shape, -1, np.int64) for shape in shapes)
    for place, start in enumerate(grammar.starts):
        starts[rows[start]] = place
    for place, rule in enumerate(grammar.rules, len(grammar.starts)):
        if len(rule.tail) == 1:
            lexicon[words[rule.tail[0]], rows[rule.head[0]][-1] - len(phrases)] = place
        else:
            for left, right in itertools.product(*map(rows.__getitem__, rule.tail)):
                rules[rows[rule.head[0]][0], left, right] = place
    return [starts, rules, lexicon]


class FullGrammar:
    """All the rules in normal form over some phrases, preterminals and words, without an object for each."""

    def __init__(self, phrases: int, preterminals: int, words: list[str]) -> None:
        self._symbols = [NonTerminal(f"N{n}") for n in range(phrases)] + [
            NonTerminal(f"T{n}") for n in range(preterminals)
        ]
        self._words = list(map(Terminal, words))
        children = phrases + preterminals
        self.heads = np.repeat(
            np.arange(children + 1), [children] + [children**2] * phrases + [len(words)] * preterminals
        )
        """For each probability, the number of the distribution that it belongs to."""
        starts, rules, lexicon = np.split(np.arange(len(self.heads)), [children, children + phrases * children**2])
        self.places = [starts, rules.reshape(phrases, children, children), lexicon.reshape(preterminals, -1).T]

    def grammar(self, probabilities: Floats) -> Grammar[ProbabilisticRule]:
        """With the rules whose probability is not 0."""
        symbols = self._symbols
        starts, rules, lexicon = (probabilities[array] for array in self.places)
        made = [
            ProbabilisticRule(symbols[head], (symbols[left], symbols[right]), p)
            for (head, left, right), p in zip(np.argwhere(rules).tolist(), rules[rules > 0].tolist(), strict=True)
        ]
        made += [
            ProbabilisticRule(symbols[len(rules) + head], (self._words[word],), lexicon[word, head])
            for head, word in np.argwhere(lexicon.T).tolist()
        ]
        return Grammar(made, {symbol: p for symbol, p in zip(symbols, starts.tolist(), strict=True) if p})
