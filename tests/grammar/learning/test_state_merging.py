import itertools
import random

import numpy as np
import pytest

from meta import Grammar, MetaError, Sample
from meta.grammar.learning.automata.automaton import Examples, edsm_grammar
from meta.grammar.model.run import Deadline
from tests.grammar.learning.abbadingo import problem, split
from tests.grammar.learning.small_languages import complete_sample, language, words

REGULAR = {
    "no bbb": lambda word: "bbb" not in word,
    "even a, even b": lambda word: word.count("a") % 2 == word.count("b") % 2 == 0,
    "a less b, modulo 3": lambda word: (word.count("a") - word.count("b")) % 3 == 0,
}


def accuracy(grammar, labelled):
    verdicts = grammar.accepts_many([sentence for sentence, _ in labelled])
    return sum(verdict == label for verdict, (_, label) in zip(verdicts, labelled, strict=True)) / len(labelled)


def random_labels(seed, count):
    chance = random.Random(seed)
    return [(word, index % 2 == 0) for index, word in enumerate(chance.sample(words(5, shortest=0), count))]


def quotient(labelled, merges):
    """Each prefix's class once these are merged, and the number of labelled classes; None if labels clash."""
    classes = {word[:n]: word[:n] for word, _ in labelled for n in range(len(word) + 1)}
    pending = list(merges)
    while pending:
        kept, lost = map(classes.get, pending.pop())
        classes = {prefix: kept if name == lost else name for prefix, name in classes.items()}
        children = {}
        for prefix in filter(None, classes):
            other = children.setdefault((classes[prefix[:-1]], prefix[-1]), prefix)
            if classes[other] != classes[prefix] and not pending:
                pending.append((other, prefix))
    labels = {(classes[word], label) for word, label in labelled}
    return (classes, len(labels)) if len(labels) == len(dict(labels)) else None


def textbook_states(labelled, first_fit):
    """Red-blue merging on partitions of the prefixes, each built from nothing."""
    reds, merges = [""], []
    while True:
        classes, _ = quotient(labelled, merges)
        children = {(classes[prefix[:-1]], prefix[-1]): prefix for prefix in classes if prefix}
        blues = [children[key] for key in itertools.product(map(classes.get, reds), "ab") if key in children]
        blues = [blue for blue in blues if classes[blue] not in map(classes.get, reds)][: 1 if first_fit else None]
        if not blues:
            return len(reds)
        options = []
        for blue in blues:
            tried = [(quotient(labelled, [*merges, (red, blue)]), red) for red in reds]
            if not (fits := [(0 if first_fit else result[1], red, blue) for result, red in tried if result]):
                reds.append(blue)
                break
            options += fits
        else:
            merges.append(min(options, key=lambda option: option[0])[1:])


@pytest.mark.parametrize("first_fit", [True, False])
def test_greedy_merging_agrees_with_the_textbook(first_fit):
    for seed in range(12):
        labelled = random_labels(seed, 14)
        automaton = Examples(*split(labelled)).tree()
        automaton.merge_greedily(Deadline(), first_fit)
        assert automaton.states == textbook_states(labelled, first_fit)


def test_hypotheses_side_by_side_see_what_each_sees_alone():
    tree = Examples(*split(problem(16, 200, seed=0, tests=0)[0])).tree()
    choices = np.zeros((1, 0, 2), np.int32)
    for _ in range(7):
        cells, evidence, _ = tree.look_ahead(choices)
        children = []
        for row, earlier in enumerate(choices):
            cell, alone, automaton = tree.look_ahead(earlier[None])
            assert (cell[0], *alone[0]) == (cells[row], *evidence[row, : alone.shape[1]])
            targets = [*np.flatnonzero(alone[0] >= 0), automaton.states]
            children += [[*earlier, (cell[0], target)] for target in targets]
        choices = np.array(children[:60], np.int32)
    assert len(choices) > 10


@pytest.mark.parametrize("strategy", ["rpni", "edsm"])
@pytest.mark.parametrize("name", REGULAR)
def test_identifies_regular_languages(strategy, name):
    grammar = Grammar.learn(complete_sample(REGULAR[name], 7, shortest=0), strategy)
    assert language(grammar, 9) == set(filter(REGULAR[name], words(9, shortest=0)))
    assert all(rule.tail == () or rule.tail[0] in grammar.terminals for rule in grammar.rules)


def fewest_states(labelled):
    for states in range(1, len(labelled)):
        for table in itertools.product(range(states), repeat=2 * states):
            ends = {}
            for word, label in labelled:
                state = 0
                for token in word:
                    state = table[2 * state + (token == "b")]
                if ends.setdefault(state, label) != label:
                    break
            else:
                return states
    return None


def test_the_search_finds_the_fewest_states_for_small_samples():
    gains = 0
    for seed in range(12):
        labelled = random_labels(seed, 9)
        plain, searched = (Grammar.learn(Sample(*split(labelled)), "edsm", search=on) for on in (False, True))
        assert searched.origin.account["states"] == fewest_states(labelled)
        gains += searched.origin.account["states"] < plain.origin.account["states"]
    assert gains


def test_the_search_solves_a_sparse_problem_on_any_number_of_cores():
    train, test = problem(64, 1521, seed=1)
    sample = Sample(*split(train))
    assert accuracy(Grammar.learn(sample, "edsm", search=False), test) < 0.7
    one, two = (Grammar.learn(sample, "edsm", jobs=jobs) for jobs in (1, 2))
    assert one == two
    assert accuracy(one, test) >= 0.99


def test_the_time_limit_leaves_a_grammar_that_fits():
    labelled = [(word, random.Random(word).random() < 0.5) for word in random.Random(0).sample(words(13), 600)]
    grammar = Grammar.learn(Sample(*split(labelled)), "edsm", time_limit=0.2)
    assert grammar.origin.account["ending"] == "time limit"
    assert accuracy(grammar, labelled) == 1


def test_effort_is_bounded():
    positive, negative = split(problem(16, 200, seed=0, tests=0)[0])
    assert edsm_grammar(positive, negative, effort=0) is None
    assert all(edsm_grammar(positive, negative).accepts_many(positive))


def test_tokens_that_only_negatives_have_are_rejected():
    grammar = Grammar.learn(Sample(["a", "a a"], ["", "c", "a c"]), "edsm")
    assert language(grammar, 3) == {"a", "aa", "aaa"}


@pytest.mark.parametrize("strategy", ["rpni", "edsm", "hitbl", "inductive-cyk"])
def test_positives_alone_are_refused(strategy):
    with pytest.raises(MetaError, match="without negative examples"):
        Grammar.learn(Sample(["a b"]), strategy)
