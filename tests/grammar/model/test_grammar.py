import pickle

import pytest

from meta import Grammar, MetaError, NonTerminal, ProbabilisticRule, ProductionRule, Terminal

S, T, A = NonTerminal("S"), NonTerminal("T"), Terminal("a")


def test_symbols_differ_by_class_and_not_by_unicode_form():
    assert Terminal("S") != S
    assert Terminal("e\u0301") == Terminal("é")
    assert Grammar([ProductionRule(S, [Terminal("é")])]).accepts("e\u0301")


def test_any_string_is_a_terminal():
    tokens = ["", "a b", "\n", "'\"", "ε"]
    grammar = Grammar([ProductionRule(S, map(Terminal, tokens))])
    assert grammar.accepts_many([tokens, tokens[1:]]) == [True, False]


def test_every_start_symbol_counts():
    grammar = Grammar([ProductionRule(S, [A]), ProductionRule(T, [A, A])], [S, T])
    assert grammar.accepts_many(["a", "a a", "a a a"]) == [True, True, False]
    assert dict(grammar.starts) == {S: 0.5, T: 0.5}


def test_a_grammar_is_a_value():
    rules = [ProductionRule(S, [A]), ProductionRule(S, [A, S])]
    grammar = Grammar(rules)
    assert len({grammar, Grammar(rules[::-1] * 2), pickle.loads(pickle.dumps(grammar))}) == 1
    assert grammar != grammar.replace(tokenizer="chars")
    with pytest.raises(AttributeError):
        grammar.rules = ()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Grammar([]), "start symbol"),
        (lambda: ProductionRule(A, [S]), "no nonterminal"),
        (lambda: ProductionRule("S", ["a"]), "Use Terminal or NonTerminal"),
        (lambda: ProbabilisticRule(S, [A], 1.5), "between 0 and 1"),
        (lambda: Grammar([ProbabilisticRule(S, [A], 0.5)]), "of S add up to 0.5"),
        (lambda: Grammar([ProbabilisticRule(S, [A], 1), ProductionRule(T, [A])]), "has no probability"),
        (lambda: Grammar([ProductionRule(S, [A])], {S: 0.3}), "start symbols"),
        (lambda: Grammar([ProductionRule(S, [A])]).accepts_many("a"), "list of sentences"),
        (lambda: Grammar([ProductionRule([S, A], [A])]).accepts("a", "cyk"), "Use: .*search"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(MetaError, match=message):
        make()


def test_setting_a_parser_says_what_to_do_instead():
    grammar = Grammar.from_text("S -> 'a'")
    with pytest.raises(MetaError, match=r"grammar.parse\(sentence, strategy\)"):
        grammar.parser = "cyk"
    with pytest.raises(AttributeError, match=r"grammar.replace"):
        grammar.rules = ()


def test_learning_on_an_instance_extends_it():
    grammar = Grammar.from_text("S -> 'a' S 'b' | 'a' 'b'")
    assert grammar.learn(["a b", "c"]).accepts("a a b b")
    assert not Grammar.learn(["a b", "c"]).accepts("a a b b")
