"""What a parser must do (thesis, section 5.3.3.3)."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from meta.core.errors import MetaError, excerpt
from meta.core.registry import Registry
from meta.core.strategy import Strategy
from meta.grammar.model.places import Span, line_and_column, token_spans
from meta.grammar.model.sentence import Sentence, SentenceLike
from meta.grammar.model.symbols import Terminal
from meta.grammar.model.tree import Tree

if TYPE_CHECKING:
    from meta.grammar.model.grammar import Grammar

_MAX_EXPECTED = 8


@dataclass(frozen=True)
class Rejection:
    """Where a sentence leaves the language."""

    position: int | None = None
    """How many tokens fit: they begin some sentence of the language. None if the parser cannot tell."""
    found: str | None = None
    """The token after those, or None at the end of the sentence."""
    expected: tuple[Terminal, ...] = ()
    may_end: bool = False
    """Whether the tokens that fit are a sentence themselves."""
    unknown: bool = False
    """Whether the token found matches no terminal of the grammar."""
    offset: int | None = field(default=None, compare=False)
    """Where in the text the token found begins or, if there is none, the last one ends."""
    line: int | None = field(default=None, compare=False)
    column: int | None = field(default=None, compare=False)

    def placed(self, text: str, offset: int) -> "Rejection":
        line, column = line_and_column(text, offset)
        return replace(self, offset=offset, line=line, column=column)

    def __str__(self) -> str:
        if self.position is None:
            return "no derivation leads to this sentence"
        options = list(map(str, self.expected))
        if len(options) > _MAX_EXPECTED:
            options[_MAX_EXPECTED - 1 :] = [f"{len(options) - _MAX_EXPECTED + 1} others"]
        options += ["the end"] * self.may_end
        if self.found is None:
            place = f"it ends after token {self.position}" if self.position else "it is empty"
        else:
            place = (
                f"token {self.position + 1}, {excerpt(self.found)}, {'is unknown' if self.unknown else 'does not fit'}"
            )
        if not options:
            return place if self.position or self.unknown else "the grammar derives no sentence at all"
        return f"{place}; expected {' or '.join(filter(None, [', '.join(options[:-1]), options[-1]]))}"


class TraceStep(NamedTuple):
    action: str
    state: str
    """The parser's stack or sentential form after the action."""
    position: int | None = None
    """How many tokens have been read, for a parser that reads from left to right."""


class Parse(ABC):
    """What a grammar makes of one sentence. Each answer is computed when it is first asked for.

    A parser need only give `accepted`: whatever else it leaves out, the built-in chart supplies.
    """

    def __init__(self, grammar: "Grammar[Any]", sentence: Sentence) -> None:
        self.grammar = grammar
        self.sentence = sentence

    def __init_subclass__(cls) -> None:
        # A method in place of a property would be a true value, and so accept everything.
        for name, member in vars(cls).items():
            if inspect.isfunction(member) and isinstance(getattr(Parse, name, None), property):
                raise MetaError(f"{cls.__name__}.{name} must be a property", "Put @property above it.")

    @property
    @abstractmethod
    def accepted(self) -> bool: ...

    @property
    def tree(self) -> Tree | None:
        """The most probable tree or, without probabilities, a smallest one. None if the sentence is rejected.

        Where training split symbols, so that a tree has many derivations, it is the tree of the likeliest brackets.
        """
        return self._charted.tree if self.accepted else None

    def trees(self) -> Iterator[Tree]:
        """Every tree, one at a time, the most probable or the smallest first. There may be no end to them."""
        return self._charted.trees() if self.accepted else iter(())

    def best(self, k: int) -> list[tuple[Tree, float]]:
        """The k most probable trees, each with the natural logarithm of its probability."""
        return self._charted.best(k)

    @property
    def count(self) -> int | float:
        """The exact number of trees, or `math.inf`."""
        return self._charted.count if self.accepted else 0

    @property
    def log_probability(self) -> float:
        """The natural logarithm of the sentence's probability: the sum over all its trees."""
        return self._charted.log_probability

    @property
    def best_log_probability(self) -> float:
        """The natural logarithm of the probability of `tree`."""
        return self._charted.best_log_probability

    @property
    def rejection(self) -> Rejection | None:
        """Where the sentence went wrong and what was expected, or None if it is accepted."""
        if self.accepted:
            return None
        return (self._charted.rejection if self.grammar.is_context_free else None) or Rejection()

    @property
    def spans(self) -> Sequence[Span]:
        """Where each token begins and ends in the sentence's text."""
        return token_spans(self.sentence.text, self.sentence, self.grammar.tokenizer)

    def trace(self) -> Iterator[TraceStep]:
        """What the parser does, step by step."""
        raise MetaError("this parser keeps no trace", "Choose the strategy top-down, bottom-up or search.")

    @cached_property
    def _charted(self) -> "Parse":
        if not self.grammar.is_context_free:
            raise MetaError(
                "only a context-free grammar has trees, counts and probabilities",
                "Ask for the trace: it is a derivation.",
            )
        return self.grammar.parse(self.sentence)

    def __bool__(self) -> bool:
        return self.accepted

    def __repr__(self) -> str:
        return f"<Parse of {excerpt(str(self.sentence))}>"


class ParseStrategy(Strategy):
    """A parser."""

    def objection(self, grammar: "Grammar[Any]") -> str | None:
        """Why this parser cannot serve the grammar, or None if it can."""
        return None

    @abstractmethod
    def parse(self, grammar: "Grammar[Any]", sentence: Sentence) -> Parse: ...

    def parse_given(self, grammar: "Grammar[Any]", given: SentenceLike) -> Parse:
        """What `Grammar.parse` calls. A parser that reads text itself overrides it, and is spared the cutting."""
        return self.parse(grammar, grammar.sentence(given))

    def accepts_many(self, grammar: "Grammar[Any]", sentences: Sequence[SentenceLike], jobs: int) -> list[bool]:
        """Texts come uncut, since making a `Sentence` of each takes longer than a fast parser does."""
        return [self.parse_given(grammar, sentence).accepted for sentence in sentences]


parsers: Registry[ParseStrategy] = Registry("parsers", ParseStrategy)
