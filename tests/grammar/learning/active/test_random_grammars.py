"""The learner and its two parsers, on random small languages whose every short text is known."""

import itertools
import random

import pytest

from meta import Grammar, MembershipOracle, Run, Sample, Terminal
from meta.core.tokenizer import WordTokenizer
from meta.grammar.learning.active.alphabet import CodedAlphabet, Teacher
from meta.grammar.learning.active.chart import PhraseChart
from meta.grammar.learning.active.curriculum import Curriculum
from meta.grammar.learning.active.examples import CheckedExamples
from meta.grammar.learning.active.learner import Learner
from meta.grammar.learning.lexical.lexicon import Lexicon

SIGNS = "+", "!", "(", ")"
LONGEST = 6
TEXTS = [" ".join(signs) for length in range(1, LONGEST + 1) for signs in itertools.product(SIGNS, repeat=length)]


def language(seed):
    """A grammar, and its short texts, which are found by rewriting alone."""
    chance = random.Random(seed)
    while True:
        rules = {
            head: [
                [chance.choice(SIGNS[:2])],
                *(chance.choices([*SIGNS, *"SAB"], k=chance.randint(2, 3)) for _ in "12"),
            ]
            for head in "SAB"
        }
        forms, texts = [("S",)], set()
        seen = set(forms)
        for form in forms:
            at = next((at for at, symbol in enumerate(form) if symbol in rules), None)
            if at is None:
                texts.add(" ".join(form))
                continue
            longer = [(*form[:at], *tail, *form[at + 1 :]) for tail in rules[form[at]]]
            forms += [new for new in longer if len(new) <= LONGEST and new not in seen and not seen.add(new)]
        if 15 <= len(texts) <= 150:
            quoted = {sign: repr(sign) for sign in SIGNS}
            lines = (f"{head} -> {' '.join(quoted.get(s, s) for s in tail)}" for head in rules for tail in rules[head])
            return Grammar.from_text("\n".join(lines)), texts


@pytest.mark.parametrize("seed", range(2, 10))
def test_all_valid_texts_and_hardly_any_others_are_accepted(seed):
    target, texts = language(seed)
    sample = Sample(sorted(texts), tokens="words")
    grammar = Grammar.learn(sample, oracle=target.accepts, jobs=1, oracle_budget=6000)
    accepted = set(itertools.compress(TEXTS, grammar.accepts_many(TEXTS)))
    assert accepted >= texts
    assert len(accepted - texts) < len(TEXTS) / 200


@pytest.mark.parametrize("seed", range(2, 5))
def test_earley_agrees_with_the_chart(seed):
    target, texts = language(seed)
    oracle = MembershipOracle(Run(oracle=target.accepts, jobs=1))
    examples = CheckedExamples(Sample(sorted(texts, key=lambda text: (len(text), text))[:12], tokens="words"), oracle)
    alphabet = CodedAlphabet(Lexicon(examples.texts, oracle, WordTokenizer()))
    learner = Learner(Teacher(oracle, alphabet), random.Random(0))
    Curriculum(learner, examples, lambda _: None).learn()
    verdicts = []
    for text in [*sorted(texts), *random.Random(seed).sample(TEXTS, 300)]:
        tokens = alphabet.encode(map(Terminal, text.split()))
        chart = PhraseChart(learner.table.phrases, tokens, alphabet.class_of)
        verdicts.append(bool(chart.phrases(0, len(tokens)) & learner.table.root.members))
        assert learner.recogniser.accepts(tokens) == verdicts[-1], text
    assert 12 <= sum(verdicts) < len(verdicts)
