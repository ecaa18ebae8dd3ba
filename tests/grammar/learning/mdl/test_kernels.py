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
from meta.grammar.learning.mdl import chart, lengths, moves, shakes
from meta.grammar.learning.mdl.alphabet import Alphabet
from meta.grammar.learning.mdl.draft import Draft, pack, unpack
from meta.grammar.learning.mdl.examples import Examples
from meta.grammar.learning.mdl.readable import polished, written

WORDS, HEADS = "\1\2", "\3\4\5"
LONGEST = 6
STRINGS = ["".join(s) for n in range(1, LONGEST + 1) for s in itertools.product(WORDS, repeat=n)]


def random_draft(seed):
    chance = random.Random(seed)
    rules = {head + chance.choice(WORDS) for head in HEADS}
    for head in chance.choices(HEADS, k=5):
        body = "".join(chance.choices(WORDS + HEADS, k=chance.randint(1, 3)))
        if len(body) > 1 or body > head:
            rules.add(head + body)
    return Draft.of(HEADS[0], {rule: chance.randint(1, 5) for rule in sorted(rules)})


def weigher(rules, weights, start=HEADS[0]):
    @functools.cache
    def weight(form, text):
        if len(form) > 1:
            return sum(weight(form[0], text[:at]) * weight(form[1:], text[at:]) for at in range(1, len(text)))
        if form < start:
            return float(form == text)
        return sum(w * weight(rule[1:], text) for rule, w in zip(rules, weights, strict=True) if rule[0] == form and w)

    return functools.partial(weight, start)


def language(draft):
    return set(filter(weigher(draft.rules, draft.counts), STRINGS))


def examples_of(positive):
    return Examples.of("ab", sorted(positive), [])


@pytest.mark.parametrize("seed", range(12))
def test_weights_of_sentences_and_of_lengths(seed):
    draft = random_draft(seed)
    expected = np.array(list(map(weigher(draft.rules, draft.frequencies), STRINGS)))
    derivations = draft.derive(pack(STRINGS))
    assert np.exp(derivations.log_weights) == pytest.approx(expected)
    _, totals, _, _ = lengths.fit(draft.text, draft.counts, 3, np.ones(LONGEST + 1), 0)
    assert totals == pytest.approx(np.bincount(list(map(len, STRINGS)), expected))
    for sentence, first, last in zip(STRINGS, derivations.offsets, derivations.offsets[1:], strict=False):
        written = Counter("".join(draft.rules[rule][1:] for rule in derivations.steps[first:last, 0]))
        assert first == last or all(written[word] == sentence.count(word) for word in WORDS)


def test_sentences_are_drawn_by_their_weights():
    draft = next(draft for draft in map(random_draft, itertools.count()) if len(language(draft)) > 40)
    weights = {s: weigher(draft.rules, draft.frequencies)(s) for s in STRINGS if len(s) == 5}
    drawn = Counter(unpack(draft.draw(draft.frequencies, np.full(20_000, 5, np.int32), np.random.default_rng(0))))
    for sentence, weight in weights.items():
        assert drawn[sentence] / 20_000 == pytest.approx(weight / sum(weights.values()), abs=0.012 * (weight > 0))


@pytest.mark.parametrize("seed", range(12))
def test_no_move_loses_an_example_and_rewriting_gains_no_sentence(seed):
    sentences = language(random_draft(seed))
    examples = examples_of(sentences)
    draft = random_draft(seed).recounted(random_draft(seed).derive(examples.positive_text)).tidied()
    assert language(draft) == sentences
    general = [move for kind in moves.generalisations(draft, random.Random(0)) for move in itertools.islice(kind, 8)]
    narrow = [move for _, move in moves.narrowings(draft, draft.derive(examples.positive_text))]
    for move in general + narrow[:8]:
        if edited := move(draft):
            gained = language(edited.tidied())
            assert (
                gained == sentences if move.edit in (moves.inline, moves.shift, moves.narrow) else gained >= sentences
            )
    for shake in shakes.split_symbol, shakes.split_below, shakes.dissolve_symbols, shakes.write_out:
        assert language(shake(draft, examples, random.Random(seed))) <= sentences
    some = set(random.Random(seed).sample(sorted(sentences), len(sentences) // 2 + 1))
    draft = draft.recounted(draft.derive(pack(some))).tidied()
    assert some <= language(shakes.split_in_two(draft, examples_of(some), random.Random(seed))) <= sentences


@pytest.mark.parametrize("seed", range(12))
def test_each_replacement_makes_its_rule_needless(seed):
    draft = random_draft(seed)
    proposed, replaced = chart.replacements(draft.text, 3, np.zeros(1))
    assert len(replaced) >= len(draft.rules)
    for rule, index in set(zip(unpack(proposed), replaced.tolist(), strict=True)):
        rest = [*draft.rules[:index], *draft.rules[index + 1 :], rule]
        # The rule's own body is derived as a sentence, in which nonterminals stand for themselves.
        forms, grown = set(), {draft.rules[index][0]}
        while grown - forms:
            forms |= grown
            grown = {
                form[:at] + other[1:] + form[at + 1 :]
                for form in forms
                for at, other in itertools.product(range(len(form)), rest)
                if form[at] == other[0] and len(form) + len(other) - 2 < len(draft.rules[index])
            }
        assert draft.rules[index][1:] in forms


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
def test_making_a_draft_readable_keeps_its_language(seed):
    chance = random.Random(seed)
    joins = [head + head + chance.choice(["", *WORDS]) + head for head in chance.choices(HEADS, k=2)]
    draft = Draft.of(HEADS[0], dict.fromkeys(random_draft(seed).rules + joins, 1))
    sentences, alphabet = language(draft), Alphabet(map(Terminal, WORDS))
    rules = written(polished(draft, examples_of(sentences)), alphabet, accepts_empty=seed % 2, earlier=None)
    verdicts = Grammar(rules.values()).accepts_many(list(map(list, ["", *STRINGS])))
    assert verdicts == [bool(seed % 2), *(string in sentences for string in STRINGS)]
