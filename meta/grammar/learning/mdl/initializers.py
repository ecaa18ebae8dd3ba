"""Where the restarts of the search begin."""

import random
from collections import Counter
from collections.abc import Sequence

from meta.grammar.learning.contrastive.dense import Dense
from meta.grammar.learning.hypotheses.alphabet import Alphabet
from meta.grammar.learning.hypotheses.chart import Longs
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis
from meta.grammar.learning.mdl.attempt import Initializer
from meta.grammar.learning.scoring.features import DEPTH_SIGNS
from meta.grammar.learning.scoring.training import TrainingSet
from meta.grammar.model.run import Deadline
from meta.grammar.model.symbols import Terminal

_MAX_WORDS_FOR_DENSE = 9
_TOKENS_TO_CUT = 1500
_AUTOMATON_EFFORT = 3e8


def all_restarts(round: int) -> Sequence[Initializer]:
    """The slowest last. State merging gives the same every time, so it runs once."""
    return [from_examples, from_brackets, from_dense if round else from_automaton]


def from_examples(data: TrainingSet, rng: random.Random, deadline: Deadline) -> Hypothesis:
    return Hypothesis.of(data.start, {})


def from_brackets(data: TrainingSet, rng: random.Random, deadline: Deadline) -> Hypothesis:
    """What stands between brackets is shorter than the examples, and there is more of it."""
    depths = data.punctuation.depths
    if not depths.any():
        return from_examples(data, rng, deadline)
    return _bracketed(data.positive[: data.within(_TOKENS_TO_CUT) + 1], depths, data.start)


def from_dense(data: TrainingSet, rng: random.Random, deadline: Deadline) -> Hypothesis | None:
    """Normal form spends a symbol on each word, so this is of use only where there are few."""
    return Dense()(data, rng, deadline) if data.prior.words <= _MAX_WORDS_FOR_DENSE else None


def from_automaton(data: TrainingSet, rng: random.Random, deadline: Deadline) -> Hypothesis | None:
    """The automaton that state merging finds, unless it is too large to be more than a list of the examples."""
    if not data.negative:
        return None
    from meta.grammar.learning.automata.automaton import edsm_grammar

    grammar = edsm_grammar(data.positive, data.negative, _AUTOMATON_EFFORT)
    if grammar is None or len(grammar.rules) > max(12, len(data.positive) // 6):
        return None
    words = (Terminal(chr(code)) for code in range(1, ord(data.start)))
    return Alphabet(words).hypothesis(grammar)


def _bracketed(sentences: Sequence[str], depths: Longs, start: str) -> Hypothesis:
    """With a symbol for each opening word, and a rule for each stretch that it opens."""
    steps = {chr(word): step for word, step in enumerate(depths.tolist())}
    openings = [word for word, step in steps.items() if step > 0 and not step & DEPTH_SIGNS]
    symbols = Hypothesis.of(start, {}).fresh_names(openings)
    counts = Counter[str]()
    for sentence in sentences:
        rules, levels = [start], [1]
        for word in sentence:
            if word in symbols:
                rules.append(symbols[word])
                levels.append(0)
            rules[-1] += word
            levels[-1] += steps[word]
            while len(rules) > 2 and levels[-1] & DEPTH_SIGNS:  # one word closes `while` and `do` together
                inner, level = rules.pop(), levels.pop()
                rules[-1] += inner[1:]
                levels[-1] += level
            if len(rules) > 1 and levels[-1] == 0:
                levels.pop()
                closed = rules.pop()
                counts[closed] += 1
                rules[-1] += closed[0]
        counts[start + "".join(rule[1:] for rule in rules)] += 1
    return Hypothesis.of(start, counts).simplified()
