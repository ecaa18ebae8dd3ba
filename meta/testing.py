"""Checks that anyone can run on a strategy. The built-in ones pass them too.

@pytest.mark.parametrize("check", meta.testing.learner_checks(MyLearner()), ids=str)
def test_keeps_the_contract(check):
    check()
"""

import contextlib
import itertools
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from meta.core.strategy import Strategy
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import GRACE_SECONDS, LearningError, LearnStrategy, proposals
from meta.grammar.model.parser import ParseStrategy
from meta.grammar.model.run import Deadline, Run
from meta.grammar.model.sample import Sample

Oracle: TypeAlias = Callable[[str], bool] | None

_TIME_LIMIT = 60


@dataclass(frozen=True)
class Check:
    """Call it: it raises `AssertionError` if the strategy breaks its contract."""

    function: Callable[..., None]
    arguments: tuple[Any, ...]

    def __call__(self) -> None:
        self.function(*self.arguments)

    def __str__(self) -> str:
        return self.function.__name__.lstrip("_")


def learner_checks(learner: LearnStrategy, sample: Sample | None = None, oracle: Oracle = None) -> list[Check]:
    """Checks of a learner. The sample should take it a moment at most; by default it is of the language a+ b.

    A learner that needs an oracle gets the one given, which must be of the sample's language.
    """
    if sample is None:
        sample = Sample(["a b", "a a b", "a a a b"], ["a", "b", "b a", "a b b", "a a", "a b a b"])
    checks = _fits_its_sample, _same_seed_same_grammar, _result_survives_saving, _keeps_the_deadline
    return [Check(_settings_rebuild_it, (learner,)), *(Check(check, (learner, sample, oracle)) for check in checks)]


def parser_checks(parser: ParseStrategy) -> list[Check]:
    """Checks of a parser, on those of some small grammars that it does not object to."""
    checks = _settings_rebuild_it, _accepts_the_right_sentences, _trees_follow_the_rules
    return [Check(check, (parser,)) for check in checks]


def _expect(condition: bool, otherwise: str) -> None:
    if not condition:
        raise AssertionError(otherwise)


def _settings_rebuild_it(strategy: Strategy) -> None:
    _expect(type(strategy)(**strategy.settings()) == strategy, "its settings do not make an equal strategy")


def _learned(learner: LearnStrategy, sample: Sample, oracle: Oracle, jobs: int = 1) -> Grammar[Any]:
    try:
        return Grammar.learn(sample, learner, seed=1, time_limit=_TIME_LIMIT, jobs=jobs, oracle=oracle)
    except LearningError as error:
        raise AssertionError(str(error)) from None


def _fits_its_sample(learner: LearnStrategy, sample: Sample, oracle: Oracle) -> None:
    before = dict(vars(sample))
    _learned(learner, sample, oracle)
    _expect(vars(sample) == before, "it changed the sample")


def _same_seed_same_grammar(learner: LearnStrategy, sample: Sample, oracle: Oracle) -> None:
    first, second = (_learned(learner, sample, oracle, jobs) for jobs in (1, 2))
    _expect(first.rules == second.rules, "one seed gave two grammars: draw all that is random from run.seed")


def _result_survives_saving(learner: LearnStrategy, sample: Sample, oracle: Oracle) -> None:
    grammar = _learned(learner, sample, oracle)
    with tempfile.TemporaryDirectory() as folder:
        grammar.save(Path(folder) / "learned.xml")
        loaded = Grammar.load(Path(folder) / "learned.xml")
    _expect((loaded, loaded.origin) == (grammar, grammar.origin), "saving changed it: run.account takes JSON values")


def _keeps_the_deadline(learner: LearnStrategy, sample: Sample, oracle: Oracle) -> None:
    # Generous, because a busy machine is no breach of contract.
    grace = Deadline(10 * GRACE_SECONDS)
    with contextlib.suppress(LearningError):
        for _ in proposals(learner, sample, Run(deadline=Deadline(0), oracle=oracle)):
            if grace.expired:
                break
    _expect(not grace.expired, "it went on long after run.expired became true")


def _is_balanced(text: str) -> bool:
    depths = list(itertools.accumulate((1 if letter == "a" else -1 for letter in text), initial=0))
    return min(depths) == depths[-1] == 0


_LANGUAGES: dict[str, Callable[[str], bool]] = {
    "S -> 'a' S | 'b'": lambda text: text == "a" * (len(text) - 1) + "b",
    "S -> S 'b' | 'a'": lambda text: text == "a" + "b" * (len(text) - 1),
    "S -> A B | A X\nX -> S B\nA -> 'a'\nB -> 'b'": lambda text: text == "a" * (n := len(text) // 2) + "b" * n != "",
    "S -> 'a' S 'b' S |": _is_balanced,
    "S -> T\nT -> S | 'a' 'b' | T T": lambda text: text == "ab" * (len(text) // 2) != "",
}
_TEXTS = ["".join(letters) for length in range(5) for letters in itertools.product("ab", repeat=length)]


def _served(parser: ParseStrategy) -> list[tuple[Grammar[Any], Callable[[str], bool]]]:
    grammars = ((Grammar.from_text(text), truth) for text, truth in _LANGUAGES.items())
    served = [(grammar, truth) for grammar, truth in grammars if parser.objection(grammar) is None]
    _expect(bool(served), "it objects to every grammar of these checks")
    return served


def _accepts_the_right_sentences(parser: ParseStrategy) -> None:
    for grammar, truth in _served(parser):
        sentences = [*map(list, _TEXTS), ["a", "unknown"]]
        batch = grammar.accepts_many(sentences, parser)
        for tokens, in_batch, right in zip(sentences, batch, [*map(truth, _TEXTS), False], strict=True):
            _expect(grammar.accepts(tokens, parser) == in_batch == right, f"wrong verdict on {tokens} by\n{grammar}")


def _trees_follow_the_rules(parser: ParseStrategy) -> None:
    for grammar, truth in _served(parser):
        rules = {(rule.left.name, *(symbol.name for symbol in rule.tail)) for rule in grammar.rules}
        for text in filter(truth, _TEXTS):
            tree = grammar.parse(list(text), parser).tree
            nodes = [node for node in tree.walk() if not isinstance(node, str)] if tree else []
            used = {(node.label, *(getattr(child, "label", child) for child in node.children)) for node in nodes}
            right = tree is not None and tree.label == "S" and tree.leaves() == list(text) and used <= rules
            _expect(right, f"{tree} is no tree of {text!r} by\n{grammar}")
