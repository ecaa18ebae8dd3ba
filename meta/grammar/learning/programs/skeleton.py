"""Examples as sequences of terminals: without their spaces, and with classes in place of names and values."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from meta.grammar.learning.lexical.spelling import class_of
from meta.grammar.learning.lexical.vocabulary import family, keywords
from meta.grammar.learning.programs.nesting import Group, Nesting
from meta.grammar.model.raw_text import SETTING_MARKS
from meta.grammar.model.symbols import Terminal, TokenClass

_TRUTH_VALUES = {
    word: TokenClass("BOOLEAN", "|".join(pair), pair)
    for pair in (("true", "false"), ("True", "False"), ("TRUE", "FALSE"))
    for word in pair
}
"""A language that has the one has the other."""


class CodedExample(NamedTuple):
    tokens: tuple[str, ...]
    """Without spaces."""
    gaps: tuple[str, ...]
    """The spaces before each token, and after the last."""
    terminals: tuple[Terminal, ...]
    tree: Group


class TokenCoder:
    """`literal` names the families of tokens that must stand for themselves. Each of `marks` begins free text."""

    def __init__(
        self, sentences: Sequence[Sequence[str]], literal: frozenset[str] = frozenset(), marks: Sequence[str] = ()
    ) -> None:
        self._free = {mark: _free_text(marks, mark) for mark in marks}
        solid = [[self._mark(token) or token for token in _split(sentence)[0]] for sentence in sentences]
        self.nesting = Nesting(solid)
        # Each tag's name is literal, though the same word may be text elsewhere.
        masked = []
        for tokens in solid:
            names = self.nesting.tag_names(tokens)
            masked.append(["<>" if at in names else token for at, token in enumerate(tokens)])
        self._keywords = keywords(masked)
        members = defaultdict(list)
        for token in (token for tokens in masked for token in tokens):
            if family(token) and family(token) not in literal and token not in self._keywords:
                members[family(token)].append(token)
        self._classes: dict[str, TokenClass] = {}
        for number, kind in enumerate(members):
            found = class_of(members[kind])
            self._classes[kind] = TokenClass(f"{found.name}{number}", found.pattern, found.examples)

    def skeleton(self, sentence: Sequence[str]) -> CodedExample:
        tokens, gaps = _split(sentence)
        names = self.nesting.tag_names(tokens)
        terminals = (Terminal(token) if at in names else self._terminal(token) for at, token in enumerate(tokens))
        return CodedExample(tokens, gaps, tuple(terminals), self.nesting.tree(tokens))

    def _mark(self, token: str) -> str | None:
        return next(filter(token.startswith, self._free), None)

    def _terminal(self, token: str) -> Terminal:
        if mark := self._mark(token):
            return self._free[mark]
        if token in _TRUTH_VALUES and token in self._keywords:
            return _TRUTH_VALUES[token]
        kind = self._classes.get(family(token))
        return kind if kind and token not in self._keywords and kind.matches(token) else Terminal(token)


def _free_text(marks: Sequence[str], mark: str) -> TokenClass:
    """One class for all values, and one for all comments."""
    is_value = mark in SETTING_MARKS
    alike = [re.escape(other) for other in marks if (other in SETTING_MARKS) == is_value]
    start = alike[0] if len(alike) == 1 else f"(?:{'|'.join(alike)})"
    return TokenClass("VALUE" if is_value else "COMMENT", start + r"[^\n]*")


def _split(sentence: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    tokens, gaps = [], [""]
    for token in sentence:
        if token.startswith(" "):
            gaps[-1] = token
        else:
            tokens.append(token)
            gaps.append("")
    return tuple(tokens), tuple(gaps)
