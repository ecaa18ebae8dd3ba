import random

import numpy as np
import pytest

from meta import Grammar, NonTerminal, ProductionRule, Terminal
from meta.grammar.learning.thesis.population import MAX_LENGTH, PackedGrammars, SentenceBatch, needed_rules, spelt
from meta.grammar.model.run import Deadline
from tests.grammar.learning.small_languages import language, words

TERMINALS = [Terminal("a"), Terminal("b")]
SYMBOLS = [NonTerminal("S"), *TERMINALS, *map(NonTerminal, "ABC")]


def random_rows(chance):
    """With unit rules and their cycles, repeats, and rows that are no rules."""
    rows = [[chance.choice([-1, 0, 3, 3, 4, 4, 5]), chance.randint(1, 5), chance.randint(0, 5)] for _ in range(11)]
    return [*rows, rows[0], [0, 3, 0]]


def grammar_of(rows):
    rules = [ProductionRule(SYMBOLS[head], [SYMBOLS[s] for s in tail if s]) for head, *tail in rows if head >= 0]
    return Grammar(rules, SYMBOLS[0])


def test_a_population_accepts_what_brute_force_derives():
    chance = random.Random(0)
    grammars = [random_rows(chance) for _ in range(150)]
    batch = SentenceBatch(words(6, shortest=0), TERMINALS)
    expected = [len(language(grammar_of(rows), 6)) for rows in grammars]
    assert len(set(expected)) > 20
    assert batch.accepted(PackedGrammars(np.array(grammars))).tolist() == expected
    assert (batch.accepted(PackedGrammars(np.array(grammars)), until_any=True) > 0).tolist() == [
        n > 0 for n in expected
    ]


def test_the_longest_sentence_is_recognised():
    rules = np.array([[0, 3, 0], [3, 1, 2], [3, 1, 4], [4, 3, 2]])
    half = MAX_LENGTH // 2
    assert SentenceBatch(["a" * half + "b" * half], TERMINALS).accepted_by(rules) == 1
    assert SentenceBatch(["a" * (half + 1) + "b" * (half - 1)], TERMINALS).accepted_by(rules) == 0


@pytest.mark.parametrize("seed", range(20))
def test_pruning_and_spelling_keep_the_sentences(seed):
    rows = np.unique([row for row in random_rows(random.Random(seed)) if row[0] >= 0], axis=0)
    sentences = language(grammar_of(rows), 5)
    batch = SentenceBatch(sentences, TERMINALS)
    kept = needed_rules(rows, batch, Deadline())
    assert all(batch.accepted_by(np.delete(kept, rule, axis=0)) < batch.size for rule in range(len(kept)))
    assert language(Grammar(spelt(kept, SYMBOLS[:3]), SYMBOLS[0]), 5) == sentences
