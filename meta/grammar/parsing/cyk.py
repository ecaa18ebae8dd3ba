"""The CYK table of a sentence, and verdicts on many (thesis, section 5.4.1.1)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meta.core.errors import MetaError
from meta.core.startup import allowance
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import SentenceLike
from meta.grammar.model.symbols import NonTerminal
from meta.grammar.parsing.binary import ROOT, BinaryGrammar, Indices, Integers
from meta.grammar.parsing.cyk_kernels import Bits, recognise, recognise_abreast, useful_items

MAX_TOKENS = 10_000
MAX_BYTES = 1 << 30
_LONGEST_ABREAST, _FEWEST_ABREAST, _LARGEST_ABREAST = 40, 48, 300
"""When it pays to make each bit a sentence: their length, their number, and the grammar's symbols and rules."""
_RULES_OF_A_DENSE_SYMBOL = 8


def fits(grammar: BinaryGrammar, length: int) -> bool:
    """Whether a sentence of this length is within the limits of CYK."""
    return length <= MAX_TOKENS and 8 * table_size(grammar.symbol_count, length) <= MAX_BYTES


def table_size(symbols: int, length: int) -> int:
    return symbols * (length + 2) * (length // 64 + 1)


def _steps(grammar: BinaryGrammar, tokens: int, longest: int) -> int:
    return tokens * (longest + 2) * (len(grammar.rules) + grammar.symbol_count) // 2


def _sparse_steps(grammar: BinaryGrammar, tokens: int, longest: int) -> int:
    """For the kernels that follow only what they find, which is little where a symbol has few rules."""
    density = min(1, len(grammar.rules) / (_RULES_OF_A_DENSE_SYMBOL * grammar.symbol_count))
    return int(density * _steps(grammar, tokens, longest))


def _fill(grammar: BinaryGrammar, kinds: Indices, lengths: Integers) -> tuple[NDArray[np.bool_], Bits]:
    """The verdicts on sentences that stand one after another in `kinds`, and the flat table of the last."""
    longest = int(lengths.max(initial=0))
    if not fits(grammar, longest):
        problem = f"a sentence of {longest:,} tokens is too long for CYK with this grammar"
        raise MetaError(problem, f"It takes {MAX_TOKENS:,} tokens and a table of 1 GB at most. Use earley or auto.")
    ends = np.empty(table_size(grammar.symbol_count, longest), np.uint64)
    verdicts = np.empty(len(lengths), np.bool_)
    run = allowance.quickest(recognise, _sparse_steps(grammar, len(kinds), longest))
    run(kinds, lengths, grammar.lexicon.first, grammar.lexicon.symbols, *grammar.upward, ends, verdicts)
    if grammar.nullable[ROOT]:
        verdicts[lengths == 0] = True
    return verdicts, ends


def decide(grammar: BinaryGrammar, kinds: Indices, lengths: Integers) -> NDArray[np.bool_]:
    """The verdicts on sentences that stand one after another in `kinds`."""
    abreast = lengths <= _LONGEST_ABREAST
    count = np.count_nonzero(abreast)
    if count < _FEWEST_ABREAST or grammar.symbol_count + len(grammar.rules) > _LARGEST_ABREAST:
        return _fill(grammar, kinds, lengths)[0]
    order = np.minimum(lengths, _LONGEST_ABREAST + 1).astype(np.uint8).argsort(kind="stable")[:count]
    offsets, sorted_lengths = (lengths.cumsum() - lengths)[order], lengths[order]
    tables = grammar.lexicon.first, grammar.lexicon.symbols, *grammar.units_and_pairs, grammar.symbol_count
    verdicts, found = np.empty(len(lengths), np.bool_), np.empty(count, np.bool_)
    run = allowance.quickest(recognise_abreast, _steps(grammar, len(kinds), int(sorted_lengths[-1])) // 16)
    run(kinds, offsets, sorted_lengths, *tables, found)
    verdicts[order] = found if sorted_lengths[0] else found | (sorted_lengths == 0) & grammar.nullable[ROOT]
    if count < len(lengths):
        verdicts[~abreast] = _fill(grammar, kinds[np.repeat(~abreast, lengths)], lengths[~abreast])[0]
    return verdicts


class BitTable:
    """Which symbols derive which spans of one sentence."""

    def __init__(self, grammar: BinaryGrammar, kinds: Indices) -> None:
        verdicts, flat = _fill(grammar, kinds, np.array([len(kinds)], np.int64))
        words = len(kinds) // 64 + 1
        self.accepted = bool(verdicts[0])
        self.ends = flat[: -words * grammar.symbol_count].reshape(grammar.symbol_count, len(kinds) + 1, words)
        self._begun = flat[-words * grammar.symbol_count :].reshape(words, grammar.symbol_count)
        self._grammar = grammar

    def useful_items(self) -> Integers:
        """The items of the sentence's trees, sorted."""
        length = self.ends.shape[1] - 1
        run = allowance.quickest(useful_items, _sparse_steps(self._grammar, length, length))
        return run(self.ends, self._begun, *self._grammar.downward)


def cyk_cells(grammar: Grammar[Any], sentence: SentenceLike) -> dict[tuple[int, int], list[NonTerminal]]:
    """For each span (start, end) of tokens, the nonterminals that derive it. Spans that none derives are left out."""
    binary = grammar.derived(BinaryGrammar)
    ends = BitTable(binary, binary.lexicon.kinds(grammar.sentence(sentence))).ends
    cells: dict[tuple[int, int], list[NonTerminal]] = {}
    for number, symbol in enumerate(grammar.nonterminals, ROOT + 1):
        bits = np.unpackbits(ends[number].astype("<u8").view(np.uint8), axis=1, bitorder="little")
        for start, end in np.argwhere(bits).tolist():
            cells.setdefault((start, end), []).append(symbol)
    return cells
