"""Probabilities from plain sentences, by the inside-outside algorithm (Baker 1979; Lari and Young 1990)."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from meta.core.arguments import public
from meta.core.errors import MetaError, excerpt
from meta.core.kernels import working_clock
from meta.grammar.model.grammar import Grammar, Origin
from meta.grammar.model.rules import ProbabilisticRule
from meta.grammar.model.sample import Sample
from meta.grammar.model.sentence import Sentence, SentenceLike
from meta.grammar.model.symbols import NonTerminal
from meta.grammar.parsing.binary import Floats, Integers
from meta.grammar.parsing.training.estimation import (
    ChartEstimator,
    DenseEstimator,
    FullGrammar,
    dense_places,
    reweighted,
)
from meta.grammar.parsing.training.settings import InsideOutsideSettings
from meta.grammar.transforms.cleanup import productions

_PLATEAU = 30
"""A random grammar gains next to nothing for some iterations, until its symbols begin to differ."""
_NEGLIGIBLE_USES = 1e-6
_MAX_PARAMETERS = 20_000_000
_LONGEST_DENSE = 500
_ESTIMATE_SENTENCES, _ESTIMATE_SECONDS = 2000, 10.0


@dataclass
class _Training:
    settings: InsideOutsideSettings
    rng: np.random.Generator
    jobs: int | None
    seconds: float
    progress: Callable[[str], None]
    log_likelihoods: list[float] = field(default_factory=list)
    """Before each update."""
    stopped: str = "the last iteration"

    def of_grammar(self, grammar: Grammar[Any], seen: Counter[Sentence]) -> Grammar[ProbabilisticRule]:
        rules = productions(grammar)
        numbers = {symbol: number for number, symbol in enumerate(grammar.symbols, 1)}
        heads = np.array([0] * len(grammar.starts) + [numbers[head] for head, _, _ in rules])
        weights = np.array([*grammar.starts.values(), *(p for _, _, p in rules)])
        if not grammar.is_probabilistic:
            # Rules that stand in the same trees would otherwise stay equal for ever.
            weights *= self.rng.uniform(0.99, 1.01, len(weights))
        sentences, times = list(seen), np.array(list(seen.values()), float)
        estimate: Callable[[Floats], tuple[Floats, Floats]] = ChartEstimator(grammar, sentences, times, self.jobs)
        if max(map(len, seen)) <= _LONGEST_DENSE and (places := dense_places(grammar)):
            estimate = DenseEstimator(places, [word.name for word in grammar.terminals], sentences, times, self.jobs)
        probabilities, _ = self._climb(estimate, _normalised(weights, heads), heads, seen)
        return reweighted(grammar, probabilities)

    def from_random(self, phrases: int, seen: Counter[Sentence]) -> Grammar[ProbabilisticRule]:
        empty_share = seen[Sentence()] / seen.total()
        seen = Counter({sentence: count for sentence, count in seen.items() if sentence})
        words = sorted({word for sentence in seen for word in sentence})
        preterminals = self.settings.preterminals or 2 * phrases
        if not words:
            raise MetaError("there are no words to train on", "Give a sentence that is not empty.")
        if (size := phrases * (phrases + preterminals) ** 2 + preterminals * len(words)) > _MAX_PARAMETERS:
            raise MetaError(f"that would be {size:,} rules, and the limit is {_MAX_PARAMETERS:,}", "Use fewer symbols.")
        if len(longest := max(seen, key=len)) > _LONGEST_DENSE:
            problem = f"{excerpt(str(longest))} has {len(longest):,} tokens, and the limit is {_LONGEST_DENSE}"
            raise MetaError(problem, "Write one sentence on each line.")
        full = FullGrammar(phrases, preterminals, words)
        estimate = DenseEstimator(full.places, words, list(seen), np.array(list(seen.values()), float), self.jobs)
        weights = _normalised(self.rng.lognormal(size=len(full.heads)), full.heads)
        _, counts = self._climb(estimate, weights, full.heads, seen, _PLATEAU)
        grammar = full.grammar(_normalised(counts * (counts >= _NEGLIGIBLE_USES), full.heads))
        if not empty_share:
            return grammar
        empty = NonTerminal("Empty")
        starts = {start: share * (1 - empty_share) for start, share in grammar.starts.items()} | {empty: empty_share}
        return grammar.replace(rules=[*grammar.rules, ProbabilisticRule(empty, (), 1.0)], starts=starts)

    def _climb(
        self,
        estimate: Callable[[Floats], tuple[Floats, Floats]],
        probabilities: Floats,
        heads: Integers,
        seen: Counter[Sentence],
        patience: int = 1,
    ) -> tuple[Floats, Floats]:
        """The last probabilities, and the counts that they came from."""
        deadline, history = working_clock() + self.seconds, self.log_likelihoods
        times, tokens = np.array(list(seen.values())), sum(len(sentence) * count for sentence, count in seen.items())
        try:
            for iteration in range(1, self.settings.iterations + 1):
                counts, logs = estimate(probabilities)
                if not np.isfinite(logs).any():
                    raise MetaError("the grammar gives every sentence probability 0", "Start from other probabilities.")
                counts += self.settings.pseudo_count
                unused = np.bincount(heads, counts)[heads] == 0
                reached = np.where(unused, probabilities, _normalised(counts, heads)), counts
                probabilities = reached[0]
                history.append(float(logs[np.isfinite(logs)] @ times[np.isfinite(logs)]))
                self.progress(f"iteration {iteration}, log likelihood {history[-1]:.2f}")
                if iteration > patience and abs(history[-1] - history[-2]) <= self.settings.tolerance * tokens:
                    self.stopped = "convergence"
                    break
                if working_clock() > deadline:
                    self.stopped = "the time limit"
                    break
        except KeyboardInterrupt:
            if not history:
                raise
            self.stopped = "an interrupt"
        return reached


def _normalised(weights: Floats, heads: Integers) -> Floats:
    totals = np.bincount(heads, weights)[heads]
    return np.asarray(np.divide(weights, totals, out=np.zeros(len(weights)), where=totals > 0))


@public
def train_on_sentences(
    sentences: Sample | Iterable[SentenceLike],
    grammar: Grammar[Any] | None = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
    progress: Callable[[str], None] = lambda text: None,
    **settings: Any,
) -> Grammar[ProbabilisticRule]:
    """New probabilities for the grammar's rules or, with `symbols=N` instead, a grammar trained from a random one.

    `InsideOutsideSettings` lists the settings. Sentences that the grammar rejects are left out, and counted in
    `origin.account`. The time limit and Ctrl-C keep the last iteration.
    """
    chosen = InsideOutsideSettings(**settings)
    if (grammar is None) == (chosen.symbols is None) or (grammar and chosen.preterminals):
        raise MetaError("inside-outside starts from a grammar or from a number of symbols", "Give one of the two.")
    if not isinstance(sentences, Sample):
        sentences = Sample(sentences, tokens=grammar.tokenizer if grammar else "auto")
    seen = Counter(sentences.positive)
    training = _Training(chosen, np.random.default_rng(seed), jobs, time_limit or math.inf, progress)
    if grammar is None:
        trained = training.from_random(chosen.symbols or 0, seen)
    else:
        productions(grammar)
        verdicts = grammar.accepts_many(list(seen), jobs=jobs)
        seen = Counter({sentence: seen[sentence] for sentence, fits in zip(seen, verdicts, strict=True) if fits})
        if not seen:
            raise MetaError("the grammar accepts none of the sentences", "See why with `meta parse`.")
        trained = training.of_grammar(grammar, seen)
    account = {
        "seed": seed,
        "sentences": seen.total(),
        "rejected": len(sentences.positive) - seen.total(),
        "log_likelihoods": training.log_likelihoods,
        "stopped": training.stopped,
    }
    origin = Origin("inside-outside", chosen.settings(), account)
    return trained.replace(tokenizer=(grammar or sentences).tokenizer, origin=origin)


def estimate_probabilities(grammar: Grammar[Any], sample: Sample) -> Grammar[Any]:
    """Probabilities for a learned grammar, by inside-outside on its sample. Every rule keeps some."""
    positive = random.Random(0).sample(sample.positive, min(len(sample.positive), _ESTIMATE_SENTENCES))
    if not any(grammar.accepts_many(positive)):
        return grammar
    settings: dict[str, Any] = {"iterations": 30, "tolerance": 1e-4, "pseudo_count": 0.01}
    trained = train_on_sentences(positive, grammar, jobs=1, time_limit=_ESTIMATE_SECONDS, **settings)
    return trained.replace(origin=grammar.origin)
