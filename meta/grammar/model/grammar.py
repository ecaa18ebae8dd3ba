"""A grammar of any class of the Chomsky hierarchy (thesis, sections 2.3.1 and 5.3.3)."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar, cast

from meta.core.arguments import public
from meta.core.errors import MetaError
from meta.core.files import PathLike
from meta.core.jobs import job_count
from meta.core.registry import Registry
from meta.core.saving import save
from meta.core.strategy import Strategy
from meta.core.tokenizer import Tokenizer, WordTokenizer, tokenizers
from meta.grammar.model.format import GrammarFormat, format_for, formats
from meta.grammar.model.parser import Parse, ParseStrategy, parsers
from meta.grammar.model.rules import GrammaticalRule, ProbabilisticRule
from meta.grammar.model.sentence import Sentence, SentenceLike
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal

if TYPE_CHECKING:
    from meta.grammar.extraction.record import Record
    from meta.grammar.model.sample import Sample

Rule = TypeVar("Rule", bound=GrammaticalRule, covariant=True)
Derived = TypeVar("Derived")
Starts: TypeAlias = NonTerminal | Iterable[NonTerminal] | Mapping[NonTerminal, float]

PROBABILITY_TOLERANCE = 0.01
"""How far from 1 a head's probabilities may add up: people write a third as 0.333."""
_REMEDIES = {
    "parser": "Name the parser in each call: grammar.parse(sentence, strategy).",
    "learner": "Name the learner in each call: Grammar.learn(sample, strategy).",
}


class FrozenError(MetaError, AttributeError):
    """An attempt to change a grammar."""


@dataclass(frozen=True)
class Origin:
    """How a grammar was learned. The mappings hold JSON values."""

    strategy: str
    settings: Mapping[str, Any]
    account: Mapping[str, Any]
    """The seed, the size of the sample, the fit, and what else the run reported."""


class _Learning:
    """`Grammar.learn(sample)` learns anew, and `grammar.learn(sample)` starts from that grammar."""

    def __get__(self, grammar: "Grammar[Any] | None", owner: type) -> Callable[..., "Grammar[Any]"]:
        return _learn if grammar is None else partial(_learn, extend=grammar)


def _learn(
    sample: "Sample | Iterable[SentenceLike]", strategy: str | Strategy = "auto", **options: Any
) -> "Grammar[Any]":
    """The grammar that a learner finds for a sample. `learning.framework.learn` lists the options."""
    learn = Registry[Any]("frameworks").load("learning")
    return cast("Grammar[Any]", learn(sample, strategy, **options))


@public
class Grammar(Generic[Rule]):
    """Rules, start symbols and a tokeniser. Immutable. Without `starts`, the first rule's head is the start."""

    def __init__(
        self,
        rules: Iterable[Rule],
        starts: Starts | None = None,
        *,
        tokenizer: str | Tokenizer | None = None,
        origin: Origin | None = None,
    ) -> None:
        self._rules = _distinct(rules)
        self._starts = _start_probabilities(starts, self._rules)
        self._tokenizer = WordTokenizer() if tokenizer is None else tokenizers.get(tokenizer)
        self._origin = origin
        self._derived: dict[Callable[..., Any], Any] = {}
        _check_probabilities(self._rules)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self._rules

    @property
    def starts(self) -> Mapping[NonTerminal, float]:
        """The start symbols, each with its probability: equal shares unless they were given."""
        return MappingProxyType(self._starts)

    @property
    def tokenizer(self) -> Tokenizer:
        return self._tokenizer

    @property
    def origin(self) -> Origin | None:
        return self._origin

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        """Start symbols first, then the others as the rules name them."""
        return tuple(dict.fromkeys([*self._starts, *(s for rule in self._rules for s in rule.head + rule.tail)]))

    @cached_property
    def nonterminals(self) -> tuple[NonTerminal, ...]:
        return tuple(symbol for symbol in self.symbols if isinstance(symbol, NonTerminal))

    @cached_property
    def terminals(self) -> tuple[Terminal, ...]:
        return tuple(symbol for symbol in self.symbols if isinstance(symbol, Terminal))

    @cached_property
    def is_context_free(self) -> bool:
        return all(len(rule.head) == 1 for rule in self._rules)

    @property
    def is_probabilistic(self) -> bool:
        return bool(self._rules) and isinstance(self._rules[0], ProbabilisticRule)

    @property
    def size(self) -> int:
        """The number of symbols on right-hand sides."""
        return sum(len(rule.tail) for rule in self._rules)

    def replace(self, **changes: Any) -> "Grammar[Any]":
        """A copy with other `rules`, `starts`, `tokenizer` or `origin`."""
        kept = {name: getattr(self, name) for name in ("rules", "starts", "tokenizer", "origin")}
        return Grammar(**kept | changes)

    def derived(self, build: Callable[["Grammar[Any]"], Derived]) -> Derived:
        """`build(self)`, computed once. This is where a strategy keeps its tables."""
        if build not in self._derived:
            self._derived.setdefault(build, build(self))  # if threads race, all use the first one's
        return cast(Derived, self._derived[build])

    # Parsing

    def sentence(self, given: SentenceLike) -> Sentence:
        """Text is cut by this grammar's tokeniser; a list is taken as tokens."""
        return Sentence.of(given, self._tokenizer)

    def parse(self, sentence: SentenceLike, strategy: str | ParseStrategy = "auto") -> Parse:
        return self._parser(strategy).parse_given(self, sentence)

    def parse_many(self, sentences: Iterable[SentenceLike], strategy: str | ParseStrategy = "auto") -> list[Parse]:
        if isinstance(sentences, str):
            raise MetaError("parse_many takes a list of sentences", "For one sentence, call parse.")
        parser = self._parser(strategy)
        return [parser.parse_given(self, sentence) for sentence in sentences]

    def accepts(self, sentence: SentenceLike, strategy: str | ParseStrategy = "auto") -> bool:
        return self.parse(sentence, strategy).accepted

    def accepts_many(
        self, sentences: Iterable[SentenceLike], strategy: str | ParseStrategy = "auto", jobs: int | None = None
    ) -> list[bool]:
        if isinstance(sentences, str):
            raise MetaError("accepts_many takes a list of sentences", "For one sentence, call accepts.")
        return self._parser(strategy).accepts_many(self, list(sentences), job_count(jobs))

    def _parser(self, strategy: str | ParseStrategy) -> ParseStrategy:
        parser = parsers.get(strategy)
        if objection := parser.objection(self):
            able = [name for name, other in parsers.working() if other.model_construct().objection(self) is None]
            raise MetaError(f"{parsers.name_of(parser)} cannot serve here: {objection}", f"Use: {', '.join(able)}.")
        return parser

    # Extraction

    def extract(self, line: str) -> "Record":
        """The line's template, and the values of its fields."""
        return self.extract_many([line])[0]

    def extract_many(self, lines: Iterable[str]) -> "list[Record]":
        """A record for each line. For a long file, `extract_table` streams."""
        return list(self.derived(_extraction)(self, lines))

    # Learning

    learn = _Learning()

    # Text and files

    @staticmethod
    def from_text(text: str, format: str | GrammarFormat = "cfg", *, start: str | None = None) -> "Grammar[Any]":
        return formats.get(format).read_from(start, text)

    def to_text(self, format: str | GrammarFormat = "cfg") -> str:
        return formats.get(format).write(self)

    @staticmethod
    def load(
        path: PathLike,
        format: str | GrammarFormat | None = None,
        encoding: str | None = None,
        *,
        start: str | None = None,
    ) -> "Grammar[Any]":
        return format_for(path, format).load(path, encoding, start)

    def save(self, path: PathLike, format: str | GrammarFormat | None = None) -> None:
        save(path, format_for(path, format).write(self))

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and type(self) is Grammar:
            remedy = _REMEDIES.get(name, "grammar.replace(rules=..., starts=..., tokenizer=...) makes a changed copy.")
            raise FrozenError(f"a grammar cannot be changed, so its {name} cannot be set", remedy)
        super().__setattr__(name, value)

    def __str__(self) -> str:
        return self.to_text().rstrip("\n")

    def __repr__(self) -> str:
        return f"<Grammar of {len(self._rules)} rules, from {', '.join(map(str, self._starts))}>"

    def _repr_html_(self) -> str:
        return str(Registry[Any]("drawings").load("grammar")(self))

    def __eq__(self, other: object) -> bool:
        """Grammars are equal if their rules, in any order, their start symbols and their tokenisers are."""
        if not isinstance(other, Grammar):
            return NotImplemented
        return (set(self._rules), self._starts, self._tokenizer) == (set(other._rules), other._starts, other._tokenizer)

    def __hash__(self) -> int:
        return hash(frozenset(self._rules))

    def __getstate__(self) -> dict[str, Any]:
        # A worker builds its own tables sooner than it receives them.
        return self.__dict__ | {"_derived": {}}


def _extraction(grammar: Grammar[Any]) -> Any:
    return Registry[Any]("frameworks").load("extraction")


def _distinct(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    """A rule given twice is one rule, with the sum of its probabilities."""
    found: dict[tuple[tuple[Symbol, ...], ...], Any] = {}
    for rule in rules:
        earlier = found.setdefault((rule.head, rule.tail), None)
        if isinstance(earlier, ProbabilisticRule) and isinstance(rule, ProbabilisticRule):
            total = earlier.probability + rule.probability
            found[rule.head, rule.tail] = ProbabilisticRule(rule.head, rule.tail, total)
        else:
            found[rule.head, rule.tail] = rule
    return tuple(found.values())


def _start_probabilities(starts: Starts | None, rules: tuple[GrammaticalRule, ...]) -> dict[NonTerminal, float]:
    if starts is None:
        starts = [symbol for rule in rules[:1] for symbol in rule.head if isinstance(symbol, NonTerminal)][:1]
    symbols = [starts] if isinstance(starts, Symbol | str) else list(dict.fromkeys(starts))
    if not symbols or not all(isinstance(symbol, NonTerminal) for symbol in symbols):
        raise MetaError("a grammar needs a start symbol, and it must be a NonTerminal")
    if not isinstance(starts, Mapping):
        return dict.fromkeys(symbols, 1 / len(symbols))
    if min(starts.values()) < 0 or not abs(math.fsum(starts.values()) - 1) <= PROBABILITY_TOLERANCE:
        raise MetaError(f"the probabilities of the start symbols {', '.join(map(str, symbols))} do not add up to 1")
    return dict(starts)


def _check_probabilities(rules: tuple[GrammaticalRule, ...]) -> None:
    weighted = [rule for rule in rules if isinstance(rule, ProbabilisticRule)]
    if weighted and len(weighted) < len(rules):
        bare = next(rule for rule in rules if not isinstance(rule, ProbabilisticRule))
        raise MetaError(f"the rule {bare} has no probability", "Give one to every rule, or to none.")
    totals: dict[tuple[Symbol, ...], float] = defaultdict(float)
    for rule in weighted:
        totals[rule.head] += rule.probability
    for head, total in totals.items():
        if abs(total - 1) > PROBABILITY_TOLERANCE + 1e-12:
            name = " ".join(map(str, head))
            raise MetaError(f"the probabilities of {name} add up to {total:.6g}", "Make them add up to 1.")
