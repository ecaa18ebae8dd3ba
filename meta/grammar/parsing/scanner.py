"""Cuts many texts into words and looks them up in one compiled pass, without making a string of each word."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meta.core.files import nfc
from meta.core.kernels import kernel
from meta.core.startup import allowance
from meta.core.tokenizer import WordTokenizer
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import TokenClass
from meta.grammar.parsing.binary import UNKNOWN, BinaryGrammar, Indices, Integers

_BETWEEN, _LOST = 0, 1
"""The states between words, and within a word that is no terminal."""
_END = 0
"""The byte after each text."""
_BREAKS = [_END, *(byte for byte in range(128) if chr(byte).isspace())]
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")
_MAX_LETTERS = 20_000


@kernel
def _scan(text: NDArray[np.uint8], moves: NDArray[np.uint16], kind_of: Indices, kinds: Indices, ends: Integers) -> int:
    """Walks a trie without a branch: every byte writes, and only the end of a word or text moves on."""
    state = np.uint16(_BETWEEN)
    tokens = texts = np.uint64(0)
    for byte in text:
        following = moves[state, byte]
        kinds[tokens] = kind_of[state]
        tokens += np.uint64((following == _BETWEEN) & (state != _BETWEEN))
        ends[texts] = tokens
        texts += np.uint64(byte == _END)
        state = following
    return int(tokens)


class WordTrie:
    """A trie of a grammar's words, by their bytes in UTF-8."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        lexicon = grammar.derived(BinaryGrammar).lexicon
        words = [terminal.name for terminal in grammar.terminals if terminal.name.split() == [terminal.name]]
        spellings = [word.encode(errors="surrogatepass") for word in words]
        self._moves = np.full((sum(map(len, spellings)) + 2, 256), _LOST, np.uint16)
        self._kind_of = np.full(len(self._moves), UNKNOWN, np.uint32)
        states = _LOST + 1
        for word, spelling in zip(words, spellings, strict=True):
            state = _BETWEEN
            for byte in spelling:
                if self._moves[state, byte] == _LOST:
                    self._moves[state, byte] = states
                    states += 1
                state = self._moves[state, byte]
            self._kind_of[state] = lexicon[word]
        self._moves[:, _BREAKS] = _BETWEEN

    @classmethod
    def of(cls, grammar: Grammar[Any]) -> "WordTrie | None":
        """None unless the grammar's tokens are words, and its terminals are literal and not too many."""
        literal = not any(isinstance(terminal, TokenClass) for terminal in grammar.terminals)
        letters = sum(len(terminal.name.encode(errors="surrogatepass")) for terminal in grammar.terminals)
        return (
            cls(grammar) if type(grammar.tokenizer) is WordTokenizer and literal and letters <= _MAX_LETTERS else None
        )

    def kinds_and_lengths(self, texts: Sequence[Any]) -> tuple[Indices, Integers] | None:
        """None if some are not texts, or hold characters that the trie would misread."""
        try:
            joined = chr(_END).join([*texts, ""])
        except TypeError:
            return None
        if not joined.isascii():
            joined = _WIDE_SPACE.sub(" ", nfc(joined))
        text = np.frombuffer(joined.encode(errors="surrogatepass"), np.uint8)
        if len(text) - np.count_nonzero(text) != len(texts):
            return None
        kinds, ends = np.empty(len(text) // 2 + 1, np.uint32), np.zeros(len(texts) + 1, np.int64)
        tokens = allowance.quickest(_scan, 3 * len(text))(text, self._moves, self._kind_of, kinds, ends[1:])
        return kinds[:tokens], ends[1:] - ends[:-1]
