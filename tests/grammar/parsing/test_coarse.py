import math
import random

import pytest

from meta import Grammar, Origin, ProbabilisticRule, Terminal
from meta.grammar.parsing import coarse
from meta.grammar.parsing.binary import BinaryGrammar

SHAPES = {"S": ["N V", "S P"], "V": ["w N", "w N P", "w"], "N": ["w", "N P", "w w N"], "P": ["w N"]}
WORDS = "abc"


def split_grammar(seed, pruning):
    """Each shape of rule, with random kinds of its symbols and random probabilities."""
    rng, lines = random.Random(seed), []
    for head, shapes in (SHAPES | {"w": [f"'{word}'" for word in WORDS]}).items():
        for kind in range(2):
            tails = [
                " ".join(part if "'" in part else f"{part}//{rng.randrange(2)}" for part in shape.split())
                for shape in shapes * 3
            ]
            weights = [rng.random() ** 3 for _ in tails]
            lines += [f"{head}//{kind} -> {t} [{w / sum(weights):.12f}]" for t, w in zip(tails, weights, strict=True)]
    return Grammar.from_text("\n".join(lines)).replace(origin=Origin("treebank", {"pruning": pruning}, {}))


@pytest.fixture(autouse=True)
def small_grammars_too(monkeypatch):
    monkeypatch.setattr(coarse, "_FEWEST_RULES", 0)


def pruned_total(grammar, tokens):
    chart = grammar.derived(coarse.coarse_grammar).pruned_chart(
        tokens, grammar.derived(BinaryGrammar).lexicon.kinds(tokens)
    )
    return chart.log_probability() if chart else -math.inf


@pytest.mark.parametrize("seed", range(5))
def test_slight_pruning_loses_nothing_and_heavy_pruning_still_gives_a_tree(seed):
    whole, slight, heavy = (split_grammar(seed, pruning) for pruning in (0.0, 1e-30, 0.45))
    rng, lost = random.Random(seed), 0
    for length in range(2, 12):
        tokens = rng.choices(WORDS, k=length)
        expected = whole.parse(tokens)
        assert pruned_total(slight, tokens) == pytest.approx(expected.log_probability)
        assert slight.parse(tokens).tree == expected.tree
        assert heavy.parse(tokens).log_probability == expected.log_probability
        assert not expected.accepted or list(heavy.parse(tokens).tree.leaves()) == tokens
        lost += pruned_total(heavy, tokens) < expected.log_probability - 0.1
    assert lost


def test_older_and_edited_grammars_are_not_pruned():
    grammar = split_grammar(0, 0.01)
    assert coarse.coarse_grammar(grammar)
    assert not coarse.coarse_grammar(grammar.replace(origin=Origin("treebank", {"splits": 4}, {})))
    first, *others = grammar.rules
    edited = ProbabilisticRule(first.head, [*first.tail, Terminal("!")], first.probability)
    assert not coarse.coarse_grammar(grammar.replace(rules=[edited, *others]))
