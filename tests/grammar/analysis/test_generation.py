import itertools
import math
import re
import statistics
from collections import Counter

import pytest

import meta_corpora
from meta import Grammar, MetaError, NoSentenceError, Origin, UndecidedError, all_sentences, generate, near_misses
from tests.grammar.analysis.brute_force import derivations, random_grammar

DYCK = Grammar.from_text("S -> '(' S ')' S |")


def example(name):
    return Grammar.load(meta_corpora.path(name))


def test_listing_and_drawing_agree_with_brute_force():
    for seed in range(200):
        grammar = random_grammar(seed)
        expected = sorted(derivations(grammar, 5), key=lambda sentence: (len(sentence), sentence))
        assert list(all_sentences(grammar, 5)) == expected, seed
        for by in "variety", "uniform":
            if expected:
                assert set(generate(grammar, 20, seed, length=(0, 5), by=by)) <= set(expected)
            else:
                with pytest.raises(NoSentenceError):
                    generate(grammar, 1, length=(0, 5), by=by)


def test_distinct_sentences_exhaust_a_range():
    assert len(generate(DYCK, 1000, length=(0, 10), distinct=True)) == 1 + 1 + 2 + 5 + 14 + 42


def test_distinct_sentences_grow_when_short_ones_run_out():
    assert len(set(generate(Grammar.from_text("S -> 'a' S 'b' |"), 60, distinct=True))) == 60


def test_a_seed_fixes_the_sentences_whatever_came_before():
    first = generate(DYCK, 30, seed=4)
    generate(DYCK, 5, length=200)
    assert generate(DYCK, 40, seed=4)[:30] == first != generate(DYCK, 30, seed=5)


def assert_frequencies(sentences, expected):
    counts = Counter(map(str, sentences))
    for text, probability in expected.items():
        deviation = math.sqrt(probability * (1 - probability) / len(sentences))
        assert counts[text] / len(sentences) == pytest.approx(probability, abs=4 * deviation), text


def test_uniform_sentences_of_an_unambiguous_grammar():
    texts = [str(sentence) for sentence in all_sentences(DYCK, 8, 8)]
    assert_frequencies(generate(DYCK, 5000, length=8, by="uniform"), dict.fromkeys(texts, 1 / 14))


def test_sentences_come_by_probability():
    grammar = Grammar.from_text("S -> M M 'cat' [1.0]\nM -> 'big' [0.25] | [0.75]")
    assert_frequencies(generate(grammar, 5000), {"cat": 0.5625, "big cat": 0.375, "big big cat": 0.0625})
    assert_frequencies(generate(grammar, 5000, length=(2, 3)), {"big cat": 6 / 7, "big big cat": 1 / 7})


def test_a_large_grammar_keeps_its_probabilities_within_a_length():
    words = " | ".join(f"'w{n}' [0.0001]" for n in range(5000))
    grammar = Grammar.from_text(f"S -> {words} | 'a' 'b' [0.4] | 'b' 'a' [0.1]")
    assert_frequencies(generate(grammar, 600, length=2), {"a b": 0.8, "b a": 0.2})


def test_start_symbols_come_by_probability():
    grammar = Grammar.from_text("%start A [0.2] B [0.8]\nA -> 'a' [1] | 'never' [0]\nB -> 'b' [1]")
    for length in None, 1:
        assert_frequencies(generate(grammar, 2000, length=length), {"a": 0.2, "b": 0.8, "never": 0})


def test_derivations_that_seldom_end_are_conditioned_on_ending():
    # A derivation ends with probability 1/9, and "a" has 0.1.
    assert_frequencies(generate(Grammar.from_text("S -> S S [0.9] | 'a' [0.1]"), 2000), {"a": 0.9, "a a": 0.081})
    stuck = Grammar.from_text("S -> S [0.999999999] | Undefined [0.0000000009] | 'a' [0.0000000001]")
    assert generate(stuck, 3) == [("a",)] * 3


@pytest.mark.parametrize("text", ["S -> 'go' T\nT -> S 'stop' | T T", "S -> S 'a' [1.0] | 'a' [0.0]", "%start S"])
def test_an_empty_language_is_reported(text):
    with pytest.raises(NoSentenceError):
        generate(Grammar.from_text(text))


def test_impossible_requests_are_refused():
    doubling = "\n".join(f"A{n} -> A{n + 1} A{n + 1}" for n in range(60)) + "\nA60 -> 'a'"
    with pytest.raises(MetaError, match="limit"):
        generate(Grammar.from_text(doubling))
    with pytest.raises(NoSentenceError, match="length 7"):
        generate(DYCK, length=7)
    for options in {"length": 10**8}, {"length": (5, 2)}, {"by": "probability"}, {"by": "chance"}, {"count": -1}:
        with pytest.raises(MetaError):
            generate(DYCK, **options)


def test_a_long_sentence_has_its_exact_length():
    (sentence,) = generate(DYCK, 1, length=1500)
    depths = list(itertools.accumulate(1 if token == "(" else -1 for token in sentence))
    assert (len(sentence), min(depths), depths[-1]) == (1500, 0, 0)


@pytest.mark.parametrize("name", ["large-sql.cfg", "syntax-json.cfg"])
def test_the_default_uses_every_rule_early(name):
    plain = example(name)
    # A token for each rule tells which rules a sentence used.
    marked = Grammar.from_text("\n".join(f"{rule} '#{number}'" for number, rule in enumerate(plain.rules)))
    used = {token for sentence in generate(marked, len(plain.rules)) for token in sentence if token[0] == "#"}
    assert len(used) == len(plain.rules)


def test_the_default_follows_the_lengths_of_the_examples():
    grammar = example("syntax-json.cfg").replace(origin=Origin("by hand", {}, {"lengths": [30, 40, 50]}))
    sentences = generate(grammar, 300)
    assert statistics.mean(map(len, sentences)) == pytest.approx(40, abs=3)
    assert len(set(sentences)) == 300


@pytest.mark.parametrize(
    "pattern", [r"\d{4}-\d\d", r'"(?:[^"\\ ]|\\.)*"', "(?i)0x[a-f]+", r"(?!0)\w+", "[α-ω]{2,3}", "^(a|bc)?d$"]
)
def test_tokens_are_drawn_from_a_class(pattern):
    sentences = generate(Grammar.from_text(f"%class <C> '{pattern}'\nS -> <C> '!'"), 50)
    assert all(re.fullmatch(pattern, s[0]) and str(s).split() == list(s) for s in sentences)
    assert len(set(sentences)) > 2


def test_tokens_that_would_run_together_are_avoided():
    grammar = Grammar.from_text("""#%tokens code {"skip": ""}\nS -> 'x' S | '+' S | ' ' S | '.'""")
    assert all(grammar.accepts_many(map(str, generate(grammar, 50, length=(1, 6)))))


def test_examples_serve_where_a_pattern_is_too_hard():
    assert generate(Grammar.from_text(r"%class <C> '(\w{9})\1' 'abcdefghiabcdefghi'" + "\nS -> <C>"), 1)[0][0][8] == "i"
    with pytest.raises(MetaError, match="examples"):
        generate(Grammar.from_text(r"%class <C> '(\w{9})\1'" + "\nS -> <C>"))


def test_grammars_beyond_context_free():
    grammar = example("anbncn.cfg")
    expected = [tuple("a" * n + "b" * n + "c" * n) for n in range(1, 8)]
    assert list(all_sentences(grammar, 12)) == expected[:4]
    assert set(generate(grammar, 30)) <= set(expected)
    assert generate(grammar, 2, length=9) == [expected[2]] * 2


def test_a_search_that_cannot_end_is_undecided():
    with pytest.raises(UndecidedError):
        list(all_sentences(Grammar.from_text("S -> S A | S B\nA B -> 'a'"), 3))


def test_near_misses_are_rejected_distinct_and_close():
    language = set(derivations(DYCK, 8))
    misses = near_misses(DYCK, 30, sentences=["( ( ) )", "( ) ( )"])
    assert len(set(misses)) == len(misses) > 15
    assert language.isdisjoint(misses) and max(map(len, misses)) <= 8
    assert len(near_misses(example("calculator.cfg"), 100)) == 100


def test_a_grammar_that_accepts_everything_has_no_near_misses():
    assert near_misses(Grammar.from_text("S -> 'a' S | 'b' S |"), 5) == []


def like_examples(grammar, *lengths):
    return grammar.replace(origin=Origin("by hand", {}, {"lengths": list(lengths)}))


def test_grown_sentences_are_in_the_language_whatever_its_cycles():
    for seed in range(150):
        grammar = like_examples(random_grammar(seed), 3, 120)
        if derivations(grammar, 5):
            assert all(grammar.accepts_many(generate(grammar, 5, seed))), seed


def test_grown_sentences_use_every_rule_and_are_as_long_as_the_examples(either_way):
    plain = example("large-c.cfg")
    marked = Grammar.from_text("\n".join(f"{rule} '#{number}'" for number, rule in enumerate(plain.rules)))
    sentences = generate(like_examples(marked, 400), 30)
    assert len({token for sentence in sentences for token in sentence if token[0] == "#"}) == len(plain.rules)
    assert statistics.median(map(len, sentences)) == pytest.approx(400, rel=0.05)


def test_length_goes_into_branches_not_chains():
    grammar = Grammar.from_text("L -> E ';' L |\nE -> E '+' U | U\nU -> '-' U | 'x'")
    (sentence,) = generate(like_examples(grammar, 50_000), 1)
    assert 49_000 < len(sentence) <= 50_000 and "- " * 30 not in str(sentence)
