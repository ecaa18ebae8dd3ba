"""The Earley sets of a sentence, and what they tell of a rejected one."""

import math
from collections.abc import Sequence

import numpy as np

from meta.core.errors import MetaError
from meta.core.startup import allowance
from meta.grammar.model.parser import Rejection
from meta.grammar.parsing import earley_kernels as loops
from meta.grammar.parsing.binary import MAX_TOKENS, ROOT, UNKNOWN, BinaryGrammar, Indices, Integers
from meta.grammar.parsing.earley_kernels import CALLS, COMPLETIONS, ENDED, LINKS, ROOT_CALL, SETS, WAITERS, WORK

_WORK_A_CALL = 50_000_000
_MAX_ROWS = 1 << 26


class Sets:
    """Stops unfinished once it has taken `most_work` steps. Only with `recording` does it know the useful items."""

    def __init__(
        self,
        grammar: BinaryGrammar,
        kinds: Indices,
        most_work: float = math.inf,
        recording: bool = False,
        following: int = UNKNOWN,
    ) -> None:
        if len(kinds) > MAX_TOKENS:
            raise MetaError(f"a sentence of {len(kinds):,} tokens is too long", f"The limit is {MAX_TOKENS:,}.")
        lexicon, spare = grammar.lexicon, grammar.symbol_count + len(grammar.downward.rows) + 4
        room = 8 * len(kinds) + 2 * spare
        shapes = (room, 6), (2 * room, 4), (room * recording, 3), (room * recording, 3)
        arrays = [np.empty(shape, np.uint32) for shape in shapes]
        arrays[0][: ROOT_CALL + 1] = ROOT, 0, 0, ROOT_CALL, 0, 0
        counters = np.array([0, ROOT_CALL + 1, 1, 1, 1, 0, 0], np.int64)
        opens = np.zeros((len(lexicon.terminals), grammar.symbol_count), np.bool_)
        call_of = np.zeros(grammar.symbol_count, np.uint32)
        tables = lexicon.first, lexicon.symbols, tuple(grammar.upward), tuple(grammar.downward), opens, call_of
        kinds = np.append(kinds, np.uint32(following))
        self._steps = len(kinds) * (len(kinds) + 4) * spare
        while not counters[ENDED] and counters[WORK] < most_work:
            count = counters.tolist()
            needed = [count[CALLS] + spare, 2 * count[WAITERS] + spare]
            needed += [recording * (count[COMPLETIONS] + count[CALLS]), recording * (count[LINKS] + count[WAITERS])]
            arrays = list(map(_with_room, arrays, needed))
            limit = int(min(most_work, count[WORK] + _WORK_A_CALL))
            run = allowance.quickest(loops.advance, self._steps)
            run(kinds, *tables, tuple(arrays), counters, recording, limit)  # type: ignore[arg-type]
        self._arrays, self._counters = tuple(arrays), counters
        self.finished = bool(counters[ENDED])
        self.fitting = int(counters[SETS]) - 1
        """How many of the tokens begin some sentence."""
        root_end = arrays[0][ROOT_CALL, loops.END]
        self.accepted = bool(root_end == len(kinds) - 1 if len(kinds) > 1 else grammar.nullable[ROOT])

    def useful_items(self) -> Integers:
        """The items of the sentence's trees, sorted."""
        count = int(self._counters[COMPLETIONS] + self._counters[CALLS])
        items = np.empty(0, np.int64)
        while count > len(items):
            items = np.empty(count, np.int64)
            run = allowance.quickest(loops.useful_items, self._steps)
            count = run(self._arrays, self._counters, items)  # type: ignore[arg-type]
        items = np.sort(items[:count])
        return items.compress(np.diff(items, prepend=-1) != 0)

    def predicted(self) -> set[int]:
        """The symbols that may begin after the tokens that fit, with the `following` kind."""
        calls = self._arrays[0][ROOT_CALL : self._counters[CALLS]]
        return set(calls[calls[:, loops.ORIGIN] == self.fitting, loops.SYMBOL].tolist())


def _with_room(array: Indices, rows: int) -> Indices:
    if rows <= len(array):
        return array
    if rows > _MAX_ROWS:
        raise MetaError("the sentence has too many partial parses to fit in memory", "Cut it into shorter sentences.")
    longer = np.empty((2 * rows, array.shape[1]), array.dtype)
    longer[: len(array)] = array
    return longer


def rejection(grammar: BinaryGrammar, tokens: Sequence[str]) -> Rejection:
    """Where a sentence that is known to be rejected leaves the language."""
    lexicon = grammar.lexicon
    kinds = lexicon.kinds(tokens)
    position = Sets(grammar, kinds).fitting
    prefix = Sets(grammar, kinds[:position], following=lexicon.any_kind)
    predicted = prefix.predicted()
    expected = [terminal for terminal, row in lexicon.entries.items() if any(e.symbol in predicted for e in row)]
    found = tokens[position] if position < len(tokens) else None
    return Rejection(position, found, tuple(expected), prefix.accepted, found is not None and not kinds[position])
