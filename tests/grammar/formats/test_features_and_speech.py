import itertools

import pytest

from meta import Grammar, MetaError

AGREEING = """
S -> NP[num=?n,case=nom] VP[num=?n]
NP[num=?n] -> Det[num=?n] N[num=?n] | Det[num=?n] N[num=?n] 'that' VP[num=?n]
NP[num=sg,case=nom] -> 'he'
NP[num=sg,case=acc] -> 'him'
VP[num=?n] -> V[num=?n] | V[num=?n] NP[case=acc]
Det -> 'the'
Det[num=sg] -> 'a'
N[num=sg] -> 'dog'
N[num=pl] -> 'dogs'
V[num=sg] -> 'sees'
V[num=pl] -> 'see'
"""


def strings(grammar, longest):
    words = [terminal.name for terminal in grammar.terminals]
    return [list(s) for length in range(1, longest + 1) for s in itertools.product(words, repeat=length)]


def test_features_mean_what_they_mean_to_nltk():
    nltk = pytest.importorskip("nltk")
    grammar = Grammar.from_text(AGREEING, "fcfg")
    parser = nltk.FeatureChartParser(nltk.grammar.FeatureGrammar.fromstring(AGREEING))
    bare = Grammar.from_text(AGREEING.replace("=sg", "=pl").replace("=acc", "=nom"))
    candidates = strings(grammar, 5)
    candidates = list(itertools.compress(candidates, bare.accepts_many(candidates)))
    verdicts = grammar.accepts_many(candidates)
    assert 10 < sum(verdicts) < len(verdicts) / 2
    assert verdicts == [any(True for _ in parser.parse(sentence)) for sentence in candidates]


def test_the_usual_reader_takes_features_and_leaves_words_alone():
    grammar = Grammar.from_text("S -> A[x=1] 'A[x=1]'\nA[x=1] -> 'a'\nA[x=2] -> 'b'")
    assert grammar.accepts_many(["a A[x=1]", "b A[x=1]"]) == [True, False]
    assert Grammar.from_text(AGREEING, start="NP").accepts_many(["a dog", "a dogs"]) == [True, False]


def test_a_feature_grammar_has_no_probabilities():
    with pytest.raises(MetaError, match="no probabilities"):
        Grammar.from_text("S -> A[x=1] [1.0]\nA[x=1] -> 'a' [1.0]", "fcfg")


COMMANDS = """#%tokens sentences
S -> Polite 'turn' State List '.' | 'stop' '!'
Polite -> 'please' |
State -> 'on' | 'off'
List -> 'lamp' | List 'and' 'lamp'
"""


def test_jsgf_has_no_marks_and_no_left_recursion():
    assert Grammar.from_text(COMMANDS).to_text("jsgf").splitlines()[3:] == [
        "public <s> = <polite> turn <state> <list> | stop;",
        "<polite> = please | <NULL>;",
        "<state> = on | off;",
        "<list> = (lamp) (and lamp)*;",
    ]


def test_jsgf_says_what_a_recogniser_cannot_do():
    assert "refuses the recursion of <s>" in Grammar.from_text("S -> 'a' S 'b' | 'c'").to_text("jsgf")
    assert "refuses" not in Grammar.from_text("S -> 'a' S | 'c'").to_text("jsgf")
    assert '"a;\\"b"' in Grammar.from_text("""S -> 'a;"b'""").to_text("jsgf")


def test_pocketsphinx_reads_the_same_language(tmp_path):
    sphinx = pytest.importorskip("pocketsphinx")
    grammar = Grammar.from_text(COMMANDS)
    grammar.save(tmp_path / "commands.jsgf")
    theirs = sphinx.Jsgf(str(tmp_path / "commands.jsgf"))
    automaton = theirs.build_fsg(theirs.get_rule("s.s"), sphinx.LogMath(), 1.0)
    for text in "stop", "turn on lamp", "please turn off lamp and lamp and lamp", "turn lamp", "turn on lamp and":
        assert automaton.accept(text) == any(grammar.accepts_many([text + ".", text + "!"]))
