"""Parsing with a grammar whose tokeniser is made of patterns, from the text and with no string for each token."""

import contextlib
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from meta.core.errors import UndecidedError
from meta.grammar.lexing.errors import TooComplexError
from meta.grammar.lexing.lexer import Cut, Lexer, token_name
from meta.grammar.lexing.machine import Machine, is_regular
from meta.grammar.lexing.patterns import NO_MATCH, exact_structure
from meta.grammar.lexing.scanner import Numbers, Scanner
from meta.grammar.lexing.text_tokenizer import PatternTokenizer, check_length
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Parse, Rejection
from meta.grammar.model.places import Span
from meta.grammar.model.sentence import Sentence, SentenceLike
from meta.grammar.model.symbols import Terminal
from meta.grammar.model.tree import Tree
from meta.grammar.parsing import lattice
from meta.grammar.parsing.chart_parse import ChartParse, Once
from meta.grammar.parsing.lookahead import NumberedGrammar
from meta.grammar.parsing.lr.driver import LRParser, ParserOutcome, Source
from meta.grammar.parsing.lr.trees import TreeMaker, with_first
from meta.grammar.parsing.tokens import TypedSentence


def text_parse(grammar: Grammar[Any], given: SentenceLike) -> "TextParse":
    """A list of tokens stands for the text that they are joined into."""
    text = given if isinstance(given, str) else grammar.sentence(given).text
    check_length(text)
    return (_LexedParse if isinstance(grammar.tokenizer, Lexer) else _ScannedParse)(grammar, text)


def _lr_parser(grammar: Grammar[Any]) -> LRParser | None:
    with contextlib.suppress(UndecidedError):
        return LRParser(grammar)
    return None


class TextParse(Parse):
    """The LR parser gives the verdict and the tree. Counts, other trees and probabilities come from a chart."""

    def __init__(self, grammar: Grammar[Any], text: str) -> None:
        self.grammar, self.text = grammar, text
        self._numbered = grammar.derived(NumberedGrammar)

    @abstractmethod
    def _run(self, recording: bool = False, probe: int = -1) -> ParserOutcome | None:
        """None if only a chart can tell."""

    @abstractmethod
    def _token_spans(self) -> Numbers: ...

    @Once
    def _recorded(self) -> ParserOutcome | None:
        return self._run(recording=True)

    @Once
    def _verdict(self) -> ParserOutcome | None:
        return self._recorded if "_recorded" in vars(self) else self._run()

    @Once
    def accepted(self) -> bool:
        return (self._verdict or self._charted).accepted

    @Once
    def tree(self) -> Tree | None:
        if self.grammar.is_probabilistic or self._recorded is None:
            return self._charted.tree
        if not self._recorded.accepted:
            return None
        text, spans = self.text, self._token_spans().ravel().data
        return self.grammar.derived(TreeMaker).tree(self._recorded.log, lambda n: text[spans[2 * n] : spans[2 * n + 1]])

    def terminals_in(self, tree: Tree) -> list[Terminal] | None:
        """What each token was read as, if this is the tree that the LR parser found."""
        if tree is not self.tree or self._recorded is None or self.grammar.is_probabilistic:
            return None
        log = self._recorded.log
        return list(map(self._numbered.terminals.__getitem__, (~log[log < 0]).tolist()))

    def trees(self) -> Iterator[Tree]:
        return with_first(self.tree, lambda: self._charted.trees())

    @Once
    def spans(self) -> Sequence[Span]:
        return list(map(tuple, self._token_spans().tolist()))

    @Once
    def rejection(self) -> Rejection | None:
        if self.accepted:
            return None
        verdict = self._verdict
        if verdict is None or (probed := self._run(probe=verdict.furthest)) is None:
            return self._charted.rejection
        terminals, end = self._numbered.terminals, self._numbered.end
        expected = tuple(terminals[number] for number in sorted(probed.expected) if number != end)
        offset, found, unknown = self._found(verdict.furthest)
        return Rejection(verdict.tokens, found, expected, end in probed.expected, unknown).placed(self.text, offset)

    @abstractmethod
    def _found(self, furthest: int) -> tuple[int, str | None, bool]:
        """The offset of the token that does not fit, the token, and whether no terminal matches it."""

    @cached_property
    def _charted(self) -> Parse:
        return ChartParse(self.grammar, self.sentence)

    def __repr__(self) -> str:
        return f"<Parse of {self.text[:60]!r}>"


class _Kinds:
    """The terminal of each of a lexer's kinds of token, as the LR kernel takes sets of terminals."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        assert isinstance(grammar.tokenizer, Lexer)
        terminals = grammar.derived(NumberedGrammar).terminals
        numbers = {token_name(terminal): number for number, terminal in enumerate(terminals)}
        found = [None, *map(numbers.get, grammar.tokenizer.kinds)]
        self.terminals = [() if number is None else (terminals[number],) for number in found]
        first = np.cumsum([0, *(number is not None for number in found)], dtype=np.int32)
        self.sets = first, np.array([number for number in found if number is not None], np.int32)


class _LexedParse(TextParse):
    @Once
    def _cut(self) -> Cut:
        assert isinstance(self.grammar.tokenizer, Lexer)
        return self.grammar.tokenizer.cut(self.text)

    def _run(self, recording: bool = False, probe: int = -1) -> ParserOutcome | None:
        source = Source(np.append(self._cut.kinds, np.uint16(0)), self.grammar.derived(_Kinds).sets)
        parser = self.grammar.derived(_lr_parser)
        return parser.run(source, recording, probe) if parser else None

    def _token_spans(self) -> Numbers:
        return self._cut.spans

    @Once
    def sentence(self) -> Sentence:
        terminals = map(self.grammar.derived(_Kinds).terminals.__getitem__, self._cut.kinds.tolist())
        return TypedSentence.at(self.text, self.spans, terminals)

    def _found(self, furthest: int) -> tuple[int, str | None, bool]:
        kinds, spans, _ = self._cut
        if furthest == len(kinds):
            return spans.item(-1, 1) if furthest else 0, None, False
        start, end = spans[furthest].tolist()
        return start, self.text[start:end], not kinds[furthest]


class _Patterns:
    """Those of the terminals and of what is skipped, with a scanner if an automaton can match them all."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        tokenizer, numbered = grammar.tokenizer, grammar.derived(NumberedGrammar)
        assert isinstance(tokenizer, PatternTokenizer)
        self.texts = [*map(tokenizer.pattern_of, numbered.terminals), "(?!)", *tokenizer.skip]
        self.skips = range(numbered.end + 1, len(self.texts))
        structures = [NO_MATCH if n == numbered.end else exact_structure(text) for n, text in enumerate(self.texts)]
        self.scanner: Scanner | None = None
        self.parser = grammar.derived(_lr_parser) if all(map(is_regular, structures)) else None
        if self.parser:
            rows, contexts = np.unique(self.parser.table[0][:, : numbered.end] != 0, axis=0, return_inverse=True)
            self.contexts = contexts.ravel().astype(np.int32)
            with contextlib.suppress(TooComplexError):
                machine = Machine(structures, "first")
                self.scanner = Scanner(machine, [[*row.nonzero()[0].tolist(), *self.skips] for row in rows])

    @cached_property
    def compiled(self) -> list[re.Pattern[str]]:
        return list(map(re.compile, self.texts))


class _ScannedParse(TextParse):
    def _run(self, recording: bool = False, probe: int = -1) -> ParserOutcome:
        patterns = self.grammar.derived(_Patterns)
        if patterns.parser and patterns.scanner and "_by_lattice" not in vars(self):
            source = Source(patterns.scanner.letters.of(self.text), patterns.scanner, patterns.contexts)
            with contextlib.suppress(TooComplexError):
                if outcome := patterns.parser.run(source, recording, probe, len(patterns.skips)):
                    return outcome
        return self._by_lattice

    @Once
    def _by_lattice(self) -> ParserOutcome:
        return lattice.parse_text(self._numbered, self.grammar.derived(_Patterns).compiled, self.text)

    def _token_spans(self) -> Numbers:
        if self._recorded and self._recorded.accepted:
            return self._recorded.spans
        assert isinstance(self.grammar.tokenizer, PatternTokenizer)
        return np.array(self.grammar.tokenizer.spans(self.text), np.int32).reshape(-1, 2)

    @Once
    def sentence(self) -> Sentence:
        """Cut as in the tree. A token may be any terminal that matches just as far there."""
        patterns = list(zip(self._numbered.terminals, self.grammar.derived(_Patterns).compiled, strict=False))
        ends = ([(t, match.end()) for t, p in patterns if (match := p.match(self.text, at))] for at, _ in self.spans)
        matching = (tuple(t for t, end in some if end == span[1]) for some, span in zip(ends, self.spans, strict=True))
        return TypedSentence.at(self.text, self.spans, matching)

    def _found(self, furthest: int) -> tuple[int, str | None, bool]:
        if furthest == len(self.text):
            return len(self.text.rstrip()), None, False
        ends = [m.end() for p in self.grammar.derived(_Patterns).compiled if (m := p.match(self.text, furthest))]
        return furthest, self.text[furthest : max([furthest + 1, *ends])], not ends
