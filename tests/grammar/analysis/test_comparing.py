import pytest

import meta_corpora
from meta import Grammar, NoSentenceError, Sample, UndecidedError, check, diff, evaluate, evaluate_against, to_cnf
from meta.grammar.transforms.cleanup import useful_symbols
from tests.grammar.analysis.brute_force import derivations, random_grammar

read = Grammar.from_text
ANBN = read("S -> 'a' S 'b' | 'a' 'b'")


def test_check_agrees_with_brute_force():
    for seed in range(300):
        grammar = random_grammar(seed)
        findings, counts = check(grammar, 5), derivations(grammar, 5)
        ambiguous = [sentence for sentence, count in counts.items() if count > 1]
        if ambiguous:
            assert findings.ambiguous in ambiguous and len(findings.ambiguous) == min(map(len, ambiguous)), seed
        else:
            assert (findings.ambiguous, findings.unambiguous_up_to) == (None, 5), seed
        if counts:
            assert findings.shortest in counts and len(findings.shortest) == min(map(len, counts))
        assert set(findings.useless) == set(grammar.nonterminals) - useful_symbols(grammar)


def test_the_size_of_a_language_agrees_with_brute_force():
    for seed in range(200):
        grammar = random_grammar(seed, words="a", names="SA")
        findings, lengths = check(grammar, 0), [len(sentence) for sentence in derivations(grammar, 32)]
        # Two symbols with tails of up to four yield at most 16 tokens without recursion.
        expected = "empty" if not lengths else "finite" if max(lengths) <= 16 else "infinite"
        assert findings.language == expected, seed
        assert findings.longest_length == (max(lengths) if expected == "finite" else None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("S -> 'a' S | 'b' 'c' |", "regular"),
        ("S -> S 'a' | 'b'", "regular"),
        ("S -> 'a' T |\nT -> S 'b'", "context-free"),
        ("S -> A B |\nA B -> 'b' 'a'", "context-sensitive"),
        ("S -> A B\nA B -> 'a'", "unrestricted"),
    ],
)
def test_chomsky_class(text, expected):
    assert check(read(text)).chomsky_class == expected


def test_kinds_of_useless_symbols():
    findings = check(read("S -> 'New York' | Typo | Loop\nLoop -> Loop 'a'\nIsland -> 'b'"))
    groups = findings.undefined, findings.unproductive, findings.unreachable, findings.unreadable
    assert [[symbol.name for symbol in group] for group in groups] == [["Typo"], ["Loop"], ["Island"], ["New York"]]


def test_ambiguity_through_a_word_of_two_kinds():
    assert check(read("S -> N V | V N\nN -> 'dog' | 'run'\nV -> 'eat' | 'run'")).ambiguous == ("run", "run")
    assert check(read("%class <W> '[a-z]+'\nS -> <W> | K\nK -> 'if'")).ambiguous == ("if",)


def test_ambiguity_is_still_sought_when_the_sentences_are_too_many(monkeypatch):
    monkeypatch.setattr("meta.grammar.analysis.check.QUICK_BUDGET", 10)
    findings = check(read("S -> 'a' S 'b' | 'c' | A 'x' 'y' 'z'\nA -> 'd' | B\nB -> 'd'"))
    assert str(findings.ambiguous) == "d x y z" and findings.unambiguous_up_to < 3


def test_diff_agrees_with_brute_force():
    for seed in range(200):
        first = random_grammar(seed)
        second = first.replace(rules=first.rules[1:]) if seed % 2 else random_grammar(seed + 1)
        ours, theirs = set(derivations(first, 5)), set(derivations(second, 5))
        result = diff(first, second, 5)
        if ours == theirs:
            assert not result and result.agree_up_to == 5
        else:
            assert len(result.sentence) == min(map(len, ours ^ theirs)) == result.agree_up_to + 1
            assert result.sentence in (ours - theirs if result.in_first else theirs - ours)
        assert not diff(first, to_cnf(first), 5)


def test_diff_covers_more_sentences_than_could_be_listed():
    words = " | ".join(f"'w{n}'" for n in range(50))
    result = diff(read(f"S -> W S |\nW -> {words}"), read(f"S -> S S | {words} |"), 40)
    assert (bool(result), result.agree_up_to, result.equivalent) == (False, 40, False)


def test_diff_finds_a_rare_long_difference():
    longer = read("S -> 'a' S 'b' | 'a' 'b' | " + "'c' " * 33)
    assert diff(ANBN, longer).sentence == ("c",) * 33
    assert not diff(ANBN, longer, 32)


def test_finite_languages_are_proved_equal():
    assert diff(read("S -> 'a' T\nT -> 'b' | 'c'"), read("S -> 'a' 'b' | 'a' 'c'")).equivalent


def test_a_length_out_of_reach_is_undecided(monkeypatch):
    monkeypatch.setattr("meta.grammar.analysis.diff.FULL_BUDGET", 5000)
    mirror = Grammar.load(meta_corpora.path("mirror.txt"))
    with pytest.raises(UndecidedError, match="agree on every sentence up to length"):
        diff(mirror, to_cnf(mirror), 60)


def test_diff_across_tokenisers_and_classes():
    assert not diff(ANBN, read("S → aSb | ab"))
    spelt_out = read("#%tokens chars\nS -> 'h' 'i' | 'h' 'i' ' ' S")
    assert not diff(read("S -> 'hi' | 'hi' S"), spelt_out)
    assert str(diff(read("S -> 'hi' | 'hi' 'hi'"), spelt_out).sentence) == "hi hi hi"
    assert diff(read("%class <N> '[0-9]+'\nS -> <N>"), read("%class <N> '[1-9][0-9]*'\nS -> <N>")).sentence[0][0] == "0"
    anbncn = Grammar.load(meta_corpora.path("anbncn.cfg"))
    assert str(diff(anbncn, read("S -> 'a' 'b' 'c'")).sentence) == "a a b b c c"


def test_scores_on_labelled_sentences():
    score = evaluate(ANBN, Sample(["a b", "a a b b", "b a", "a b b", "a"], ["a a a b b b", "b"]))
    assert (score.precision, score.recall, score.f1, score.accuracy) == pytest.approx((2 / 3, 2 / 5, 1 / 2, 3 / 7))
    assert [list(map(str, group)) for group in (score.rejected, score.admitted)] == [
        ["b a", "a b b", "a"],
        ["a a a b b b"],
    ]
    assert evaluate(ANBN, Sample(["b a"])).f1 == 0


def test_a_sample_is_cut_by_the_grammars_tokeniser():
    assert evaluate(read("S -> 'yes' | 'no'"), Sample(["yes", "no"], ["maybe"])).errors == 0


def test_scores_against_a_target():
    assert evaluate_against(to_cnf(ANBN), ANBN).identified
    narrow = evaluate_against(read("S -> 'a' 'b' | 'a' 'a' 'b' 'b'"), ANBN, max_length=20)
    assert (narrow.recall, narrow.rejection, narrow.precision, narrow.identified) == (0.2, 1, 1, False)
    wide = evaluate_against(read("S -> 'a' S | S 'b' | 'a' 'b'"), ANBN, max_length=20)
    assert (wide.recall, wide.precision) == (1, pytest.approx(10 / 190)) and wide.rejection < 1
    assert evaluate_against(read("S -> S 'a'"), ANBN).f1 == 0
    with pytest.raises(NoSentenceError):
        evaluate_against(ANBN, read("S -> S 'a'"))


def test_probes_catch_a_grammar_that_memorised_up_to_the_length_tested():
    memorised = read("S -> " + " | ".join("'a' " * n + "'b' " * n for n in range(1, 11)))
    score = evaluate_against(memorised, ANBN, max_length=20)
    assert (score.recall, score.precision, score.identified) == (1, 1, False)
