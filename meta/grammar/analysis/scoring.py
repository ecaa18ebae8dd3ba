"""How good a grammar is: on labelled sentences, or against the grammar that it should equal."""

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from meta.core.arguments import public
from meta.grammar.analysis.generation import NoSentenceError, generate
from meta.grammar.analysis.misses import near_misses
from meta.grammar.analysis.outline import MAX_LENGTH, Outline
from meta.grammar.analysis.tokens import TokenSource
from meta.grammar.formats.regular import is_of_characters
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import ParseStrategy
from meta.grammar.model.sample import Sample
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import Terminal, TokenClass

IDENTIFIED = 0.995
_LONGEST_PROBE = 500


@dataclass(frozen=True)
class Score:
    """A grammar's verdicts on labelled sentences. A share of nothing counts as 1, unless positives were missed."""

    positives: int
    negatives: int
    rejected: tuple[Sentence, ...]
    """The positive sentences that the grammar rejects."""
    admitted: tuple[Sentence, ...]
    """The negative sentences that it accepts."""

    @property
    def errors(self) -> int:
        return len(self.rejected) + len(self.admitted)

    @property
    def precision(self) -> float:
        accepted = self.positives - len(self.rejected) + len(self.admitted)
        return _share_right(len(self.admitted), accepted) if accepted else float(not self.rejected)

    @property
    def recall(self) -> float:
        return _share_right(len(self.rejected), self.positives)

    @property
    def f1(self) -> float:
        return _share_right(self.errors, 2 * (self.positives - len(self.rejected)) + self.errors)

    @property
    def accuracy(self) -> float:
        return _share_right(self.errors, self.positives + self.negatives)


@dataclass(frozen=True)
class TargetScore:
    """How close a grammar's language is to a target's."""

    recall: float
    """Of the target's sentences, the share that the grammar accepts."""
    rejection: float
    """Of near misses of the target, the share that the grammar rejects."""
    precision: float
    """Of the grammar's sentences, the share that the target accepts."""
    probes: float
    """Of a short sentence through each rule and a long one through each recursion, the share on which both agree."""
    rejected: tuple[Sentence, ...]
    """Sentences of the target that the grammar rejects, shortest first."""
    admitted: tuple[Sentence, ...]
    """Strings outside the target that the grammar accepts, shortest first."""

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)

    @property
    def identified(self) -> bool:
        return min(self.recall, self.rejection, self.precision) >= IDENTIFIED and self.probes == 1


def _share_right(wrong: int, total: int) -> float:
    return (total - wrong) / total if total else 1.0


@public
def evaluate(
    grammar: Grammar[Any], sample: Sample, jobs: int | None = None, strategy: str | ParseStrategy = "auto"
) -> Score:
    """Score a grammar on a sample. Text that the sample cut in another way is cut again by the grammar's tokeniser."""
    as_text = sample.tokenizer != grammar.tokenizer
    if as_text and _spelt_in_letters(grammar):
        # "a b" and "ab" then mean the same, however the grammar was written.
        as_text = any(len(token) != 1 or token.isspace() for s in sample.positive for token in s)
    rejected = judged(grammar, sample.positive, False, as_text, jobs, strategy)
    admitted = judged(grammar, sample.negative, True, as_text, jobs, strategy)
    return Score(len(sample.positive), len(sample.negative), tuple(rejected), tuple(admitted))


@public
def evaluate_against(
    grammar: Grammar[Any],
    target: Grammar[Any],
    size: int = 600,
    max_length: int = 40,
    seed: int = 0,
    jobs: int | None = None,
    strategy: str | ParseStrategy = "auto",
) -> TargetScore:
    """Score a grammar on up to `size` distinct strings of each kind, of up to `max_length` tokens."""
    as_text = not same_tokens(grammar, target)
    positive = spread(target, size, max_length, seed)
    if not positive:
        raise NoSentenceError("the target's language is empty")
    negative = near_misses(target, size, seed, sentences=positive, jobs=jobs)
    drawn = spread(grammar, size, max_length, seed + 1)
    theirs, ours = probes(target, size, max_length, seed), probes(grammar, size, max_length, seed)
    missed, failed = (judged(grammar, group, False, as_text, jobs, strategy) for group in (positive, theirs))
    invented, overreached = (judged(target, group, False, as_text, jobs) for group in (drawn, ours))
    let_in = judged(grammar, negative, True, as_text, jobs, strategy)
    return TargetScore(
        recall=_share_right(len(missed), len(positive)),
        rejection=_share_right(len(let_in), len(negative)),
        precision=_share_right(len(invented), len(drawn)) if drawn else 0.0,
        probes=_share_right(len(failed) + len(overreached), len(theirs) + len(ours)),
        rejected=tuple(sorted(dict.fromkeys(failed + missed), key=len)),
        admitted=tuple(sorted(dict.fromkeys(overreached + let_in + invented), key=len)),
    )


def judged(
    grammar: Grammar[Any],
    sentences: Sequence[Sentence],
    verdict: bool,
    as_text: bool,
    jobs: int | None,
    strategy: str | ParseStrategy = "auto",
) -> list[Sentence]:
    """The sentences on which the grammar gives that verdict."""
    verdicts = grammar.accepts_many(map(str, sentences) if as_text else sentences, strategy, jobs=jobs)
    return [sentence for sentence, given in zip(sentences, verdicts, strict=True) if given == verdict]


def same_tokens(first: Grammar[Any], second: Grammar[Any]) -> bool:
    """Whether two grammars are compared token by token. Otherwise each reads the other's text."""
    return first.tokenizer == second.tokenizer or (_spelt_in_letters(first) and _spelt_in_letters(second))


def _spelt_in_letters(grammar: Grammar[Any]) -> bool:
    def is_letter(terminal: Terminal) -> bool:
        if isinstance(terminal, TokenClass):
            return is_of_characters(grammar) and not any(map(terminal.matches, " \t\n"))
        return len(terminal.name) == 1 and not terminal.name.isspace()

    return all(map(is_letter, grammar.terminals))


def spread(grammar: Grammar[Any], count: int, longest: int, seed: int) -> list[Sentence]:
    """Distinct sentences of every length up to `longest` or, if there are none so short, of the usual lengths."""
    for length in (0, min(longest, MAX_LENGTH)), None:
        with contextlib.suppress(NoSentenceError):
            return generate(grammar, count, seed, length=length, by="variety", distinct=True)
    return []


def probes(grammar: Grammar[Any], most: int, longest: int, seed: int) -> list[Sentence]:
    """A short sentence through each rule, and up to `most` that repeat a recursion for twice `longest` tokens."""
    if not grammar.is_context_free:
        return []
    outline, random = grammar.derived(Outline), Random(seed)
    drawn = itertools.chain(
        outline.probes(max(_LONGEST_PROBE, 2 * longest)), itertools.islice(outline.pumped(2 * longest, random), most)
    )
    return list(dict.fromkeys(map(TokenSource(grammar, random).sentence, drawn)))
