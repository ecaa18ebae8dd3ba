"""Terminals as characters, and questions about sequences of them."""

import itertools
from collections.abc import Iterable, Iterator

from meta.grammar.learning.active.table import Tokens
from meta.grammar.learning.lexical.lexicon import Lexicon
from meta.grammar.learning.oracle.membership import MembershipOracle
from meta.grammar.model.symbols import Terminal, TokenClass

_NONSENSE = " ) ( ] ["


class CodedAlphabet:
    """Terminals are numbered from 0 as they come."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.terminals: dict[str, Terminal] = {}
        self.classes: list[str] = []
        self._codes: dict[Terminal, str] = {}
        self._class_of: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self.terminals)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self.terminals))

    def code(self, terminal: Terminal) -> str:
        if (code := self._codes.get(terminal)) is None:
            code = self._codes[terminal] = chr(len(self))
            self.terminals[code] = terminal
            if isinstance(terminal, TokenClass):
                self.classes.append(code)
            elif kind := self.lexicon.class_of(terminal):
                self._class_of[code] = self.code(kind)
        return code

    def encode(self, terminals: Iterable[Terminal]) -> Tokens:
        return "".join(map(self.code, terminals))

    def decode(self, tokens: Tokens) -> list[Terminal]:
        return list(map(self.terminals.__getitem__, tokens))

    def class_of(self, code: str) -> str:
        """The class that a soft keyword also matches. Any other terminal matches itself alone."""
        return self._class_of.get(code, code)

    def spell(self, tokens: Tokens) -> str | None:
        return self.lexicon.spell(self.decode(tokens))

    def is_word(self, code: str) -> bool:
        return type(terminal := self.terminals[code]) is Terminal and terminal.name.isidentifier()

    def is_blank(self, code: str) -> bool:
        return self.terminals[code].name.isspace()

    def separators(self) -> set[str]:
        return {code for code, terminal in self.terminals.items() if terminal.name in (",", ";", " ")}

    def is_balanced(self, tokens: Tokens) -> bool:
        brackets = self.brackets()
        closers, awaited = set(brackets.values()), [""]
        for token in tokens:
            if token in brackets:
                awaited.append(brackets[token])
            elif token in closers and awaited.pop() != token:
                return False
        return len(awaited) == 1

    def brackets(self) -> dict[str, str]:
        return {self.code(opening): self.code(closing) for opening, closing in self.lexicon.brackets.items()}


class Teacher:
    """The membership oracle, for terminals. Those that no text spells are invalid."""

    def __init__(self, oracle: MembershipOracle, alphabet: CodedAlphabet) -> None:
        self.oracle, self.alphabet = oracle, alphabet
        self._hiding: set[str] = set()

    def find_hiding_signs(self, examples: Iterable[Tokens]) -> None:
        """Many tools skip a first line that begins with some sign, so their yes to such a text means nothing."""
        openers = {tokens[:1] for tokens in examples}
        for code, terminal in list(self.alphabet.terminals.items()):
            if type(terminal) is Terminal and not terminal.name.isidentifier() and code not in openers:
                line = terminal.name + _NONSENSE
                if self.oracle(line) and not self.oracle("\n" + line):
                    self._hiding.add(code)

    def __call__(self, tokens: Tokens) -> bool:
        text = self._text(tokens)
        return text is not None and self.oracle(text)

    def is_known_valid(self, tokens: Tokens) -> bool:
        text = self._text(tokens)
        return text is not None and bool(self.oracle.known(text))

    def each(self, sequences: Iterable[Tokens]) -> Iterator[bool]:
        """The answers, which need not all be read."""
        texts, asked = itertools.tee(map(self._text, sequences))
        answers = self.oracle.each(text for text in asked if text is not None)
        return (text is not None and next(answers) for text in texts)

    def valid_among(self, sequences: Iterable[Tokens]) -> Iterator[Tokens]:
        sequences, asked = itertools.tee(sequences)
        return itertools.compress(sequences, self.each(asked))

    def _text(self, tokens: Tokens) -> str | None:
        return None if tokens[:1] in self._hiding else self.alphabet.spell(tokens)
