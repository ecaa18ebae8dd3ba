"""The search's kernels against listing every derivation."""

import functools
import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest

from meta import Grammar, Terminal
from meta.grammar.learning.contrastive.dense import DenseModel
from meta.grammar.learning.hypotheses import chart, lengths
from meta.grammar.learning.hypotheses.alphabet import Alphabet
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis, pack, unpack
from meta.grammar.learning.mdl import moves, perturbations, proposals
from meta.grammar.learning.presentation.factoring import factored
from meta.grammar.learning.presentation.rules import named_rules, presented
from meta.grammar.learning.scoring.training import TrainingSet

WORDS, HEADS = "\1\2", "\3\4\5"
LONGEST = 6
STRINGS = ["".join(s) for n in range(1, LONGEST + 1) for s in itertools.product(WORDS, repeat=n)]


def random_hypothesis(seed):
    rng = random.Random(seed)
    rules = {head + rng.choice(WORDS) for head in HEADS}
    for head in rng.choices(HEADS, k=5):
        body = "".join(rng.choices(WORDS + HEADS, k=rng.randint(1, 3)))
        if len(body) > 1 or body > head:
            rules.add(head + body)
    return Hypothesis.of(HEADS[0], {rule: rng.randint(1, 5) for rule in sorted(rules)})


def weigher(rules, weights, start=HEADS[0]):
    @functools.cache
    def weight(form, text):
        if len(form) > 1:
            return sum(weight(form[0], text[:at]) * weight(form[1:], text[at:]) for at in range(1, len(text)))
        if form < start:
            return float(form == text)
        return sum(w * weight(rule[1:], text) for rule, w in zip(rules, weights, strict=True) if rule[0] == form and w)

    return functools.partial(weight, start)


def language(hypothesis):
    return set(filter(weigher(hypothesis.rules, hypothesis.counts), STRINGS))


def examples_of(positive):
    return TrainingSet.of("ab", sorted(positive), [])


@pytest.mark.parametrize("seed", range(12))
def test_weights_of_sentences_and_of_lengths(seed):
    hypothesis = random_hypothesis(seed)
    expected = np.array(list(map(weigher(hypothesis.rules, hypothesis.frequencies), STRINGS)))
    derivations = hypothesis.derive(pack(STRINGS))
    assert np.exp(derivations.log_weights) == pytest.approx(expected)
    _, totals, *_ = lengths.fit(*hypothesis.layout, hypothesis.counts, 3, np.ones(LONGEST + 1), 0)
    assert totals == pytest.approx(np.bincount(list(map(len, STRINGS)), expected))
    for sentence, first, last in zip(STRINGS, derivations.offsets, derivations.offsets[1:], strict=False):
        written = Counter("".join(hypothesis.rules[rule][1:] for rule in derivations.steps[first:last, 0]))
        assert first == last or all(written[word] == sentence.count(word) for word in WORDS)


def test_sentences_are_drawn_by_their_weights():
    hypothesis = next(
        hypothesis for hypothesis in map(random_hypothesis, itertools.count()) if len(language(hypothesis)) > 40
    )
    weights = {s: weigher(hypothesis.rules, hypothesis.frequencies)(s) for s in STRINGS if len(s) == 5}
    drawn = Counter(
        unpack(hypothesis.draw(hypothesis.frequencies, np.full(20_000, 5, np.int32), np.random.default_rng(0)))
    )
    for sentence, weight in weights.items():
        assert drawn[sentence] / 20_000 == pytest.approx(weight / sum(weights.values()), abs=0.012 * (weight > 0))


@pytest.mark.parametrize("seed", range(12))
def test_no_move_loses_an_example_and_rewriting_gains_no_sentence(seed):
    sentences = language(random_hypothesis(seed))
    examples = examples_of(sentences)
    hypothesis = random_hypothesis(seed).recounted(random_hypothesis(seed).derive(examples.positive_text)).simplified()
    assert language(hypothesis) == sentences
    general = [
        move for kind in proposals.generalisations(hypothesis, random.Random(0)) for move in itertools.islice(kind, 8)
    ]
    narrow = [move for _, move in proposals.narrowings(hypothesis, hypothesis.derive(examples.positive_text))]
    for move in general + narrow[:8]:
        if edited := move(hypothesis):
            gained = language(edited.simplified())
            assert (
                gained == sentences if move.edit in (moves.inline, moves.shift, moves.narrow) else gained >= sentences
            )
    for perturb in (
        perturbations.split_symbol,
        perturbations.split_below,
        perturbations.dissolve_symbols,
        perturbations.write_out,
    ):
        assert language(perturb(hypothesis, examples, random.Random(seed))) <= sentences
    some = set(random.Random(seed).sample(sorted(sentences), len(sentences) // 2 + 1))
    hypothesis = hypothesis.recounted(hypothesis.derive(pack(some))).simplified()
    assert some <= language(perturbations.split_in_two(hypothesis, examples_of(some), random.Random(seed))) <= sentences


@pytest.mark.parametrize("seed", range(12))
def test_each_replacement_makes_its_rule_needless(seed):
    hypothesis = random_hypothesis(seed)
    proposed, replaced = chart.replacements(hypothesis.text, 3, np.zeros(1))
    assert len(replaced) >= len(hypothesis.rules)
    for rule, index in set(zip(unpack(proposed), replaced.tolist(), strict=True)):
        rest = [*hypothesis.rules[:index], *hypothesis.rules[index + 1 :], rule]
        # The rule's own body is derived as a sentence, in which nonterminals stand for themselves.
        forms, grown = set(), {hypothesis.rules[index][0]}
        while grown - forms:
            forms |= grown
            grown = {
                form[:at] + other[1:] + form[at + 1 :]
                for form in forms
                for at, other in itertools.product(range(len(form)), rest)
                if form[at] == other[0] and len(form) + len(other) - 2 < len(hypothesis.rules[index])
            }
        assert hypothesis.rules[index][1:] in forms


def test_the_dense_gradient_agrees_with_finite_differences():
    model, positive = DenseModel(2, 3, np.random.default_rng(0)), ["\1\2", "\1\1\2\2", "\2\1\2"]
    names = "\4\5"
    bodies = [a + b for a in names for b in names]
    rules = (
        [head + body for body in bodies for head in names] + ["\3\4", "\3\5"] + [h + w for w in WORDS for h in names]
    )

    def likelihood(logs):
        weight = weigher(rules, np.exp(logs))
        return np.mean([math.log(weight(s) / sum(weight(t) for t in STRINGS if len(t) == len(s))) for s in positive])

    logs = model.logs.ravel().astype(float)
    differences = [(likelihood(logs + step) - likelihood(logs - step)) / 2e-4 for step in 1e-4 * np.eye(len(logs))]
    assert model.slope(positive, []).ravel() == pytest.approx(differences, abs=1e-4)


@pytest.mark.parametrize("seed", range(25))
def test_making_a_hypothesis_readable_keeps_its_language(seed):
    rng = random.Random(seed)
    joins = [head + head + rng.choice(["", *WORDS]) + head for head in rng.choices(HEADS, k=2)]
    hypothesis = Hypothesis.of(HEADS[0], dict.fromkeys(random_hypothesis(seed).rules + joins, 1))
    sentences, alphabet = language(hypothesis), Alphabet(map(Terminal, WORDS))
    rules = named_rules(
        factored(hypothesis, examples_of(sentences).punctuation), alphabet, accepts_empty=seed % 2, earlier=None
    )
    grammar = Grammar(rules.values())
    for readable in grammar, presented(grammar):
        verdicts = readable.accepts_many(list(map(list, ["", *STRINGS])))
        assert verdicts == [bool(seed % 2), *(string in sentences for string in STRINGS)]
