"""The search's own parser and moves, against the product's parser."""

import itertools
import random

import numpy as np

from meta import Grammar
from meta.grammar.learning.sentences.skeleton import CodedSample, is_optional, letter, optional, plain
from meta.grammar.learning.sentences.spelling import affixes, paradigms
from meta.grammar.learning.sentences.word_classes import word_classes

WORDS = 2


def as_grammar(rules):
    def spelt(symbol):
        number = ord(symbol) // 2
        return f"'{number}'" if number <= WORDS else f"N{number}"

    lines = [f"%start N{WORDS + 1}"]
    for rule in rules:
        for tail in itertools.product(*(["", spelt(s)] if is_optional(s) else [spelt(s)] for s in rule[1:])):
            lines.append(f"{spelt(rule[0])} -> {' '.join(tail)}")
    return Grammar.from_text("\n".join(lines))


def test_the_chart_accepts_what_the_parser_accepts():
    rng = random.Random(0)
    sentences = [s for length in range(1, 7) for s in itertools.product((1, 2), repeat=length)]
    examples, accepted = CodedSample(WORDS, sentences), 0
    for _ in range(60):
        rules = [letter(head) + letter(rng.randint(1, WORDS)) for head in (3, 4, 5)]
        for _ in range(4):
            body = [letter(rng.randint(1, 5)) for _ in range(2)]
            body.insert(rng.randint(0, 2), rng.choice([plain, optional])(letter(rng.randint(1, 5))))
            rules.append(letter(rng.randint(3, 5)) + "".join(body))
        expected = as_grammar(rules).accepts_many([list(map(str, sentence)) for sentence in sentences], jobs=1)
        assert (np.diff(examples.trees(rules).roots) > 0).tolist() == expected
        accepted += sum(expected)
    assert accepted > 500


def test_forms_of_a_stem_need_a_second_stem():
    words = ["gato", "gatas", "niño", "niñas", "the", "then", "mtoto", "watoto", "mgeni", "wageni"]
    assert [group for group in paradigms(words) if len(group) > 1] == [[0, 1], [2, 3], [6, 7], [8, 9]]
    assert [marks[0] for marks in affixes(words)][:2] == ["o", "as"]


def test_words_with_the_same_neighbours_make_a_class():
    sentences = list(itertools.product((1, 2), (3, 4, 5), (6, 7)))
    classes = word_classes(sentences, [[word] for word in range(1, 8)], 2.0, random.Random(0))
    assert sorted(classes) == [[1, 2], [3, 4, 5], [6, 7]]
