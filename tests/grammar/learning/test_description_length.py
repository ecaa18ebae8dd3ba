import math

from meta import Grammar, Sample
from meta.grammar.learning.scoring.grammars import description_length


def test_a_grammar_is_measured_by_its_size_and_its_fit():
    sentences = Sample([f"{key} = {value}" for key, value in ("a1", "b2") for _ in range(50)], tokens="words").positive
    tied, loose, wrong = map(
        Grammar.from_text, ["S -> a = 1 | b = 2", "S -> K = V\nK -> a | b\nV -> 1 | 2", "S -> a = 1"]
    )
    bits = [description_length(grammar, sentences) for grammar in (tied, loose, wrong)]
    assert bits == [4 * 8 + 100, 4 * 12 + 200, math.inf]
