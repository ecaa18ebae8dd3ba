"""The account that comes with a learned grammar: as typed values, and in words."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict

from meta.core.errors import MetaError
from meta.core.tokenizer import tokenizers
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import EMPTY

_MAX_SHOWN = 10
_ENDINGS = {"time limit": " The time limit cut the search short.", "interrupted": " The search was interrupted."}


class _Record(BaseModel):
    """Its keys in `origin.account` have spaces for underscores. A learner may add keys of its own."""

    model_config = ConfigDict(
        frozen=True,
        extra="allow",
        alias_generator=lambda name: name.replace("_", " "),
        populate_by_name=True,
        defer_build=True,
    )


class HeldOut(_Record):
    """A test on examples that a search had not seen."""

    positives: int
    accepted: int
    negatives: int = 0
    rejected: int = 0
    folds: int | None = None
    """If these are the sums of a cross-validation."""


class Question(_Record):
    """A sentence on which the grammar and a close rival disagree."""

    sentence: str
    accepted: bool


class Account(_Record):
    """How a grammar was learned, how well it fits, and what is in doubt."""

    learner: str
    """The one that found the grammar: under `auto`, the winner."""
    seed: int
    ending: str
    """`finished`, `time limit` or `interrupted`."""
    positives: int
    negatives: int
    left_out: int = 0
    """How many further examples the learner disregarded."""
    noise: float
    errors: int
    missed: int
    """How many of the errors are rejected positives."""
    rejected_positives: list[str]
    accepted_negatives: list[str]
    lengths: list[int] = []
    """Of the examples, in tokens. Generation imitates them."""
    held_out: HeldOut | None = None
    thin_rules: dict[str, int] = {}
    """The rules that very few examples use, each with how many do."""
    dropped_rules: list[str] = []
    """Rules of the grammar that was extended, which let negatives in."""
    questions: list[Question] = []
    notes: list[str] = []

    @classmethod
    def of(cls, grammar: Grammar[Any]) -> "Account":
        if grammar.origin is None or "missed" not in grammar.origin.account:
            raise MetaError("only a grammar that was learned from examples has an account")
        return cls.model_validate({"learner": grammar.origin.strategy, **grammar.origin.account})

    def lines(self) -> Iterator[str]:
        admitted = self.errors - self.missed
        fit = _score(self.positives - self.missed, self.positives, self.negatives - admitted, self.negatives)
        yield f"Fit: {fit}" + (
            f" That is without {_counted(self.left_out, 'example')} left out." if self.left_out else ""
        )
        if held := self.held_out:
            how = f"By {held.folds}-fold cross-validation" if held.folds else "On examples held out from a first search"
            yield f"{how}: {_score(held.accepted, held.positives, held.rejected, held.negatives)}"
        yield from self.notes
        yield from self._mistakes("Rejected positives", self.rejected_positives)
        yield from self._mistakes("Accepted negatives", self.accepted_negatives)
        yield from _listed("Given rules that let negatives in, and were dropped:", self.dropped_rules)
        thin = [f"{rule}   ({_counted(count, 'example')})" for rule, count in self.thin_rules.items()]
        yield from _listed("Rules that rest on very few examples:", thin)
        yield from _listed(
            "Close rivals disagree on these. Label them, add them to the sample, and run again with --extend:",
            [f"{_shown(q.sentence)}   ({'accepted' if q.accepted else 'rejected'} now)" for q in self.questions],
        )

    def _mistakes(self, title: str, sentences: list[str]) -> Iterator[str]:
        shown = list(map(_shown, sentences))
        if self.errors <= self.noise * (self.positives + self.negatives):
            return _listed(f"{title}, taken to be labelled wrongly:", shown, most=len(shown))
        return _listed(f"{title}:", shown)


def account_text(grammar: Grammar[Any], seconds: float | None = None) -> str:
    if grammar.origin is None:
        return ""
    account, strategy = Account.of(grammar), grammar.origin.strategy
    learner = strategy if account.learner == strategy else f"{strategy} ({account.learner})"
    took = "" if seconds is None else f" in {seconds:.1f} s"
    heading = (
        f"{_counted(len(grammar.rules), 'rule')} learned by {learner}{took}, "
        f"with {tokenizers.name_of(grammar.tokenizer)} as tokens.{_ENDINGS.get(account.ending, '')}"
    )
    return "\n".join([heading, *account.lines()])


def _score(accepted: int, positives: int, rejected: int, negatives: int) -> str:
    rejects = f", rejects {rejected} of {_counted(negatives, 'negative')}" if negatives else ""
    return f"accepts {accepted} of {_counted(positives, 'positive')}{rejects}."


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _shown(sentence: str) -> str:
    return (sentence or EMPTY) if sentence.isprintable() else repr(sentence)


def _listed(title: str, items: Sequence[str], most: int = _MAX_SHOWN) -> Iterator[str]:
    if items:
        yield title
        yield from (f"  {item}" for item in items[:most])
    if len(items) > most:
        yield "  and more"
