"""An outsider's learner that only asks: the framework does the rest."""

import itertools
from typing import ClassVar

import pytest

import meta.testing
from meta import Grammar, LearningError, LearnStrategy, MembershipOracle, MetaError, Problem, Run, Sample, compare


class Asking(LearnStrategy):
    """Lists the valid words, the shortest first."""

    uses: ClassVar = frozenset({"oracle"})

    def learn(self, sample, run):
        ask, valid = MembershipOracle(run), []
        for length in range(1, 5):
            valid += [word for word in itertools.product("ab", repeat=length) if ask(" ".join(word))]
            if valid:
                yield Grammar.from_text("\n".join(f"S -> {' '.join(map(repr, word))}" for word in valid))


TARGET = Grammar.from_text("S -> 'a' 'b' | 'a' S")


def test_its_calls_are_counted_and_the_budget_keeps_its_last_grammar():
    whole = Grammar.learn(["a b"], Asking(), oracle=TARGET.accepts)
    assert (len(whole.rules), whole.origin.account["notes"][0]) == (3, "Oracle calls: 31.")
    short = Grammar.learn(["a b"], Asking(), oracle=TARGET.accepts, oracle_budget=8)
    assert (len(short.rules), short.origin.account["oracle calls"]) == (1, 8)
    assert "budget of 8" in short.origin.account["notes"][0]
    with pytest.raises(LearningError, match="no grammar when the questions ended: the budget of 2"):
        Grammar.learn(["a b"], Asking(), oracle=TARGET.accepts, oracle_budget=2)


def test_the_learners_of_one_run_share_its_budget():
    run = Run(oracle=TARGET.accepts, oracle_budget=5)
    list(MembershipOracle(run).each(["a", "b"]))
    assert MembershipOracle(run).remaining == 3


@pytest.mark.parametrize("check", meta.testing.learner_checks(Asking(), oracle=TARGET.accepts), ids=str)
def test_the_public_checks_take_an_oracle(check):
    check()


def test_in_a_comparison_the_target_answers():
    problems, options = [Problem("ab", TARGET)], {"seeds": 1, "size": 3, "max_length": 4, "jobs": 1}
    comparison = compare(problems, [Asking(), "rpni"], oracle=True, **options)
    assert [(run.status, run.queries) for run in comparison.outcomes] == [("fits", 31), ("fits", 0)]
    assert "queries" in str(comparison)
    with pytest.raises(MetaError, match="only a grammar can answer"):
        compare([Problem("few", Sample(["a", "b"], ["c", "d"]))], [Asking()], oracle=True, **options)
