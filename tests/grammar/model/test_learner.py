import _thread
import threading
from concurrent.futures import CancelledError

import pytest

from meta import Grammar, LearningError, LearnStrategy, MetaError, Sample

SAMPLE = Sample(["a", "a a"], ["b"], tokens="words")
RIGHT, WRONG = Grammar.from_text("S -> 'a' | 'a' S"), Grammar.from_text("S -> 'a'")


def learner(script):
    class Scripted(LearnStrategy):
        def learn(self, sample, run):
            return script(run)

    return Scripted()


def test_a_later_grammar_with_more_errors_does_not_win():
    grammar = Grammar.learn(SAMPLE, learner(lambda run: iter([WRONG, RIGHT, WRONG])), seed=3)
    assert grammar == RIGHT
    assert (grammar.origin.strategy, grammar.origin.account["seed"]) == ("Scripted", 3)


def test_failure_is_never_passed_off_as_success():
    with pytest.raises(LearningError, match="1 of 3 examples wrong, such as 'a a'") as failure:
        Grammar.learn(SAMPLE, learner(lambda run: iter([WRONG])))
    assert failure.value.grammar == WRONG
    with pytest.raises(LearningError, match="found no grammar"):
        Grammar.learn(SAMPLE, learner(lambda run: iter([])))


def test_a_learner_may_return_its_one_grammar():
    assert Grammar.learn(SAMPLE, learner(lambda run: RIGHT)) == RIGHT


def test_losing_the_cluster_keeps_the_best_so_far():
    def cut_off(*found):
        yield from found
        raise CancelledError

    grammar = Grammar.learn(SAMPLE, learner(lambda run: cut_off(RIGHT)))
    assert (grammar, grammar.origin.account["ending"]) == (RIGHT, "interrupted")
    with pytest.raises(CancelledError):
        Grammar.learn(SAMPLE, learner(lambda run: cut_off()))


def test_a_learner_that_hangs_is_left_with_its_best():
    release = threading.Event()

    def hanging(run):
        yield RIGHT
        release.wait()

    grammar = Grammar.learn(SAMPLE, learner(hanging), time_limit=0.1)
    release.set()
    assert (grammar, grammar.origin.account["ending"]) == (RIGHT, "time limit")


def test_ctrl_c_keeps_the_best_so_far():
    def interrupted(run):
        yield WRONG
        _thread.interrupt_main()
        while not run.expired:
            pass
        yield RIGHT

    grammar = Grammar.learn(SAMPLE, learner(interrupted))
    assert (grammar, grammar.origin.account["ending"]) == (RIGHT, "interrupted")


def test_a_learner_that_cannot_heed_an_option_names_those_that_can():
    with pytest.raises(MetaError, match=r"cannot allow for wrong labels.*auto"):
        Grammar.learn(SAMPLE, learner(lambda run: iter([RIGHT])), noise=0.1)


def test_a_learners_own_error_comes_through():
    with pytest.raises(ZeroDivisionError):
        Grammar.learn(SAMPLE, learner(lambda run: 1 / 0))
