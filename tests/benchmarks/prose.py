"""Brackets from plain sentences: python -m tests.benchmarks.prose --data DATA

The figure is the mean over sentences of unlabelled F1, without spans of one word or of the whole sentence, as in Kim,
Dyer and Rush (2019). Words are in lower case, and marks are dropped.
"""

import statistics
import time

from meta import Grammar, Sample
from meta.grammar.model.tree import Tree
from meta.grammar.parsing.treebank import read_treebank
from tests.benchmarks.harness import main

DROPPED = {"-NONE-", ",", ".", ":", "``", "''", "-LRB-", "-RRB-", "#", "$", "HYPH", "NFP"}


def words_and_spans(tree, dropped=()):
    words, spans = [], set()

    def visit(node):
        start = len(words)
        if not isinstance(node, Tree):
            words.append(node.lower())
        elif node.label not in dropped:
            for child in node.children:
                visit(child)
            spans.add((start, len(words)))

    visit(tree)
    return words, spans


def read_spans(path):
    trees = (words_and_spans(tree, DROPPED) for tree in read_treebank(path))
    return [(words, spans) for words, spans in trees if 3 <= len(words) <= 40]


def mirrored(trees):
    return [(words[::-1], {(len(words) - end, len(words) - start) for start, end in spans}) for words, spans in trees]


def f1(guesses, trees):
    scores = []
    for spans, (words, right) in zip(guesses, trees, strict=True):
        guess, gold = ({(a, b) for a, b in some if 1 < b - a < len(words)} for some in (spans, right))
        if gold:
            scores.append(2 * len(guess & gold) / (len(guess) + len(gold)))
    return 100 * statistics.mean(scores)


def report(name, train, test, **settings):
    began = time.process_time()
    grammar = Grammar.learn(Sample([words for words, _ in train]), time_limit=300, **settings)
    learned = time.process_time()
    trees = [parse.tree for parse in grammar.parse_many([words for words, _ in test])]
    score = f1([words_and_spans(tree)[1] if tree else () for tree in trees], test)
    right = f1([{(start, len(words)) for start in range(len(words))} for words, _ in test], test)
    left = f1([{(0, end) for end in range(len(words))} for words, _ in test], test)
    print(
        f"{name:22} F1 {score:.1f}, right-branching {right:.1f}, left {left:.1f}; "
        f"{sum(map(bool, trees))} of {len(test)} parsed; {len(grammar.rules)} rules; "
        f"CPU {learned - began:.0f} s to learn, "
        f"{time.process_time() - learned:.0f} s to parse",
        flush=True,
    )


def gum(data):
    report("GUM", read_spans(data / "parsing/train.mrg"), read_spans(data / "parsing/dev.mrg"))


def gum_mirrored(data):
    report("GUM, mirrored", *(mirrored(read_spans(data / f"parsing/{part}.mrg")) for part in ("train", "dev")))


def masc(data):
    letters = read_spans(data / "parsing/masc_letters.mrg")
    report("GUM, tested on MASC", read_spans(data / "parsing/train.mrg"), letters)
    report("MASC alone", letters, letters)


if __name__ == "__main__":
    main(__doc__, gum, gum_mirrored, masc)
