import contextlib
from random import Random

import pytest

import meta_corpora
from meta import MarkovAlgorithm, MetaError, UndecidedError


def test_increment_agrees_with_arithmetic():
    algorithm = MarkovAlgorithm.load(meta_corpora.path("increment.markov"))
    assert algorithm.rewrite_many(f"{n:b}" for n in range(200)) == [f"{n + 1:b}" for n in range(200)]


def test_the_first_rule_applies_at_its_leftmost_place():
    steps = MarkovAlgorithm([("b", "c"), ("a", "b", True)]).steps("abab")
    assert [(step.position, step.text) for step in steps] == [(1, "acab"), (3, "acac"), (0, "bcac")]


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("the shop -> .my home", ("the shop", "my home", True)),
        ("ab->ba", ("ab", "ba", False)),
        ("a →· b", ("a", "b", True)),
        ("a ->", ("a", "", False)),
        ("ε -> *", ("", "*", False)),
        ("->.* -> money", ("->.*", "money", False)),
        ('"# -> " -> ". "', ("# -> ", ". ", False)),
    ],
)
def test_notation(line, rule):
    algorithm = MarkovAlgorithm.from_text(f"# comment\r\n\r\n{line}\r\n")
    assert algorithm.rules == (rule,) and MarkovAlgorithm.from_text(str(algorithm)) == algorithm


def test_the_limit_counts_steps():
    algorithm = MarkovAlgorithm([("a", "b")])
    assert algorithm.rewrite("aaa", limit=3) == "bbb"
    with pytest.raises(UndecidedError, match="2 steps"):
        algorithm.rewrite("aaa", limit=2)


def test_endless_growth_is_stopped():
    with pytest.raises(UndecidedError, match="characters"):
        MarkovAlgorithm([("", "x" * 3_000_000)]).rewrite("")


@pytest.mark.parametrize(
    ("text", "message"), [("a -> b\nc d", "line 2"), ("#a -> b", "rule or a comment"), ("", "no rules")]
)
def test_faults_are_named(text, message):
    with pytest.raises(MetaError, match=message):
        MarkovAlgorithm.from_text(text)


def test_any_text_gives_rules_or_a_message():
    random = Random(0)
    for _ in range(1000):
        with contextlib.suppress(MetaError):
            assert MarkovAlgorithm.from_text("".join(random.choices([*"a \"'.#\nε\0", "->"], k=8))).rules


def test_a_text_that_keeps_growing_is_given_up_before_the_last_step(monkeypatch):
    monkeypatch.setattr("meta.core.markov._MEAN_GROWTH", 10)
    with pytest.raises(UndecidedError, match="growing to 1415 characters"):
        MarkovAlgorithm([("a", "ab")]).rewrite("a")
