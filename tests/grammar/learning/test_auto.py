"""The portfolio, and what the framework does for every learner."""

import sys
import threading
from importlib import metadata

import pytest
from click.testing import CliRunner

from meta import (
    Account,
    Corpus,
    DataSource,
    Grammar,
    LearnStrategy,
    MetaError,
    NonTerminal,
    ProductionRule,
    Sample,
    Symbol,
    TokenClass,
    generate,
)
from meta.cli.evaluate import evaluate
from meta.core import registry
from meta.grammar.learning.report import account_text
from meta.grammar.model.learner import learners
from meta.grammar.model.parser import Parse
from meta.grammar.model.rules import GrammaticalRule

PLUGIN = '''
from meta import Grammar, LearnStrategy, NonTerminal, ProductionRule, Terminal

S = NonTerminal("S")


class Mirror(LearnStrategy):
    """Palindromes of even length."""

    def suitability(self, sample, run):
        return {claim} if all(sentence == sentence[::-1] for sentence in sample.positive) else 0

    def learn(self, sample, run):
        words = [Terminal(word) for word in sorted(set().union(*sample.positive))]
        bodies = [[word, word] for word in words] + [[word, S, word] for word in words]
        yield Grammar(ProductionRule(S, body) for body in bodies)
'''
MIRRORED = ["aa", "bb", "abba", "baab", "cc", "acca", "cbaabc", "bccb"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    def installed(claim, name="mirror"):
        (tmp_path / "meta_mirror.py").write_text(PLUGIN.format(claim=claim))
        (package := tmp_path / "meta_mirror-1.dist-info").mkdir()
        (package / "METADATA").write_text("Name: meta-mirror\nVersion: 1\n")
        (package / "entry_points.txt").write_text(f"[meta.learners]\n{name} = meta_mirror:Mirror\n")
        monkeypatch.syspath_prepend(tmp_path)
        assert metadata.version("meta-mirror") == "1"
        registry._installed.cache_clear()
        registry._warn_of_namesakes.cache_clear()

    yield installed
    monkeypatch.undo()
    sys.modules.pop("meta_mirror", None)
    registry._installed.cache_clear()


def winner(*sides):
    return Grammar.learn(Sample(*sides), jobs=1, patience=0.2).origin.account["learner"]


def test_a_plugin_of_the_samples_kind_runs_alone(install):
    install(1.5)
    grammar = Grammar.learn(Sample(MIRRORED))
    assert grammar.accepts("cabbbbac")
    assert "learned by auto (mirror)" in account_text(grammar)
    assert winner(["ab", "aabb", "aaabbb"]) == "mdl"


def test_the_others_run_if_the_specialist_does_not_fit(install):
    install(1.5)
    assert winner(["aa", "bb", "abba"], ["aaaa"]) == "mdl"


def test_among_competitors_the_shorter_description_wins(install):
    install(0.9)
    assert winner(["a" * n + "bb" + "a" * n for n in range(12)]) == "mdl"


def test_a_competitor_that_runs_later_can_win(install, monkeypatch):
    install(0.1)
    listing = Grammar.from_text("S -> " + " | ".join(" ".join(map(repr, text)) for text in MIRRORED))
    monkeypatch.setattr(learners.load("mdl"), "learn", lambda self, sample, run: iter([listing]))
    assert winner(MIRRORED) == "mirror"


def test_a_plugin_with_a_built_in_name_is_announced_and_reachable(install, caplog):
    install(0, name="rpni")
    assert learners.load("rpni").__name__ == "RPNIStrategy"
    assert "meta-mirror.rpni" in caplog.text
    assert Grammar.learn(Sample(MIRRORED), "meta-mirror.rpni").origin.strategy == "meta-mirror.rpni"


class Fixed(LearnStrategy):
    seed: int = 7

    def learn(self, sample, run):
        run.account["own seed"] = self.seed
        run.account["thread"] = threading.current_thread().name
        run.left_out.add("broken")
        yield Grammar([ProductionRule(NonTerminal("S"), [TokenClass("KEY", "[a-z]{7}[0-9]", ("hunterx2",))])])


KEYS = Sample(["hunterx2", "letmein1", "broken"], tokens="words")


def test_a_setting_follows_the_option_of_its_name():
    runs = (
        Grammar.learn(KEYS, Fixed()),
        Grammar.learn(KEYS, Fixed(), seed=3),
        Grammar.learn(KEYS, Fixed(seed=4), seed=3),
    )
    assert [grammar.origin.account["own seed"] for grammar in runs] == [7, 3, 4]


def test_examples_that_are_left_out_are_no_misfits():
    account = Grammar.learn(KEYS, Fixed()).origin.account
    assert (account["errors"], account["positives"], account["left out"]) == (0, 2, 1)


@pytest.mark.parametrize("probabilistic", [False, True])
def test_a_class_keeps_no_value_of_the_sample(probabilistic):
    grammar = Grammar.learn(KEYS, Fixed(), probabilistic=probabilistic)
    (kind,) = grammar.terminals
    assert len(kind.examples) == 5
    assert all(map(kind.matches, kind.examples))
    shown = [grammar.to_text(format) for format in ("xml", "cfg", "html")] + list(map(str, generate(grammar, 50)))
    assert "hunterx2" not in "".join(shown)


def test_a_learner_on_the_callers_thread_still_yields_after_ctrl_c():
    class Inline(Fixed):
        def needs_callers_thread(self, run):
            return True

        def learn(self, sample, run):
            yield from super().learn(sample, run)
            raise KeyboardInterrupt

    account = Grammar.learn(KEYS, Inline()).origin.account
    assert (account["thread"], account["ending"]) == (threading.current_thread().name, "interrupted")


def test_base_classes_and_half_made_parses_are_refused():
    with pytest.raises(MetaError, match="Terminal or NonTerminal"):
        Symbol("a")
    with pytest.raises(MetaError, match="ProductionRule"):
        GrammaticalRule(NonTerminal("S"), [])
    with pytest.raises(MetaError, match="@property"):
        type("Credulous", (Parse,), {"accepted": lambda self: False})


def test_a_learner_that_is_left_behind_still_leaves_a_grammar_that_fits():
    release = threading.Event()

    class Stuck(LearnStrategy):
        def grace(self, run):
            return 0

        def learn(self, sample, run):
            yield Grammar.from_text("S -> 'a' | 'a' S")
            run.deadline.call_off()
            release.wait()

    grammar = Grammar.learn(["a", "a a", "b c"], Stuck())
    release.set()
    assert Account.of(grammar).ending == "interrupted"
    assert grammar.accepts_many(["a a a", "b c", "a b c"]) == [True, True, False]


def test_the_account_is_typed_and_tells_a_list_of_the_examples():
    listed = Account.of(Grammar.learn(["red fox", "blue jay sings"], jobs=1, strategy="mdl"))
    assert (listed.learner, listed.positives, listed.held_out) == ("mdl", 2, None)
    assert "only lists" in listed.notes[-1]
    assert not Account.of(Grammar.learn(["ab", "aabb", "aaabbb"], jobs=1)).notes
    with pytest.raises(MetaError, match="learned from examples"):
        Account.of(Grammar.from_text("S -> 'a'"))


def test_a_bad_value_in_the_account_is_blamed_on_its_learner():
    class Careless(Fixed):
        def learn(self, sample, run):
            run.account["notes"] = 7
            return super().learn(sample, run)

    with pytest.raises(MetaError, match="Careless left a bad 'notes'"):
        Grammar.learn(KEYS, Careless())


def test_a_list_is_cut_as_the_grammar_that_it_extends_cuts():
    start = Grammar.from_text("S -> 'a' S 'b' | 'a' 'b'")
    assert Grammar.learn(["c"], extend=start, jobs=1).accepts_many(["a b", "c"]) == [True, True]


def test_a_data_source_of_ones_own_is_read():
    class Rows(DataSource):
        def documents(self):
            return ["a b", "a a b"]

    corpus = Corpus.read(Rows(metadata={"label": "db"}))
    assert [(document.text, document.label) for document in corpus] == [("a b", "db"), ("a a b", "db")]


def test_evaluate_takes_a_parser(tmp_path):
    (tmp_path / "g.cfg").write_text("S -> 'a' S 'b' | 'a' 'b'\n")
    (tmp_path / "s.txt").write_text("a b\n")
    files = [str(tmp_path / "g.cfg"), str(tmp_path / "s.txt")]
    assert "1.0000" in CliRunner().invoke(evaluate, [*files, "--strategy", "cyk"]).output
    assert "automaton cannot serve" in str(CliRunner().invoke(evaluate, [*files, "--strategy", "automaton"]).exception)
