"""The LR parser on a sentence that is cut already. Unless operators have a precedence, it answers as a chart would."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from meta.core.errors import UndecidedError
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Rejection
from meta.grammar.model.tree import Tree
from meta.grammar.parsing.chart_parse import ChartParse, Once
from meta.grammar.parsing.lookahead import NumberedGrammar
from meta.grammar.parsing.lr.automaton import MAX_MOVES
from meta.grammar.parsing.lr.driver import LRParser, ParserOutcome, Source
from meta.grammar.parsing.lr.trees import TreeMaker, with_first
from meta.grammar.parsing.traits import has_precedence

_MOST_MOVES = 200_000


def _parser(grammar: Grammar[Any]) -> LRParser | None:
    with contextlib.suppress(UndecidedError):
        return LRParser(grammar, MAX_MOVES if has_precedence(grammar) else _MOST_MOVES)
    return None


class LRParse(ChartParse):
    @Once
    def accepted(self) -> bool:
        return self._outcome.accepted if self._outcome else self._by_chart.accepted

    @Once
    def tree(self) -> Tree | None:
        may_prefer = self.grammar.derived(has_precedence)
        if not self._outcome or (self._outcome.accepted and not self._outcome.unique and not may_prefer):
            return self._by_chart.tree
        maker = self.grammar.derived(TreeMaker)
        return maker.tree(self._outcome.log, self.sentence.__getitem__) if self._outcome.accepted else None

    def trees(self) -> Iterator[Tree]:
        return with_first(self.tree, super().trees) if self.grammar.derived(has_precedence) else super().trees()

    @Once
    def rejection(self) -> Rejection | None:
        if self.accepted:
            return None
        if not self._outcome or not (probed := self._run(False, position := self._outcome.furthest)):
            return self._by_chart.rejection
        numbered, found = (
            self.grammar.derived(NumberedGrammar),
            next(iter(self.sentence[position : position + 1]), None),
        )
        possible = {numbered.terminals[number] for number in probed.expected if number != numbered.end}
        expected = tuple(terminal for terminal in self._binary.lexicon.entries if terminal in possible)
        unknown = found is not None and not self._binary.lexicon[found]
        return self._placed(Rejection(position, found, expected, numbered.end in probed.expected, unknown))

    @Once
    def _by_chart(self) -> ChartParse:
        return ChartParse(self.grammar, self.sentence)

    @Once
    def _outcome(self) -> ParserOutcome | None:
        return self._run(recording=True)

    def _run(self, recording: bool, probe: int = -1) -> ParserOutcome | None:
        lexicon, parser = self._binary.lexicon, self.grammar.derived(_parser)
        kinds = lexicon.kinds(self.sentence)
        if parser is None or len(lexicon.terminals) >> 16:
            return None
        numbers = {terminal: n for n, terminal in enumerate(self.grammar.derived(NumberedGrammar).terminals)}
        sets = list(lexicon.terminals)
        first = np.cumsum([0, *map(len, sets)], dtype=np.int32)
        members = np.array([numbers[terminal] for some in sets for terminal in some], np.int32)
        return parser.run(Source(np.append(kinds, 0).astype(np.uint16), (first, members)), recording, probe)
