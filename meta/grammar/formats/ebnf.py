"""Extended BNF in its common dialects: `sum = term { "+" term } ;` and `<sum> ::= <term> ("+" <term>)*`."""

import re
from typing import Any

from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike, nfc
from meta.grammar.formats.building import located
from meta.grammar.formats.layout import BRACKETED, EMPTY_MARKS
from meta.grammar.formats.textbook import with_fitting_tokens
from meta.grammar.model.format import GrammarFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal

_QUOTED = r"""'[^'\n]*'|"[^"\n]*\""""
_NAME = rf"{BRACKETED}|\w+(?:-\w+)*"
_COMMENT = r"\(\*[\s\S]*?(?:\*\)|\Z)|/\*[\s\S]*?(?:\*/|\Z)|//.*|#.*"
_PIECE = re.compile(rf"{_COMMENT}|({_QUOTED}|{_NAME}|::=|:=|->|\S)")
_SIGNS = ("=", "::=", ":=", ":", "->", "→")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_DEEPEST = 100


def is_ebnf(text: str) -> bool:
    """Whether terminals are in quotes, and the rule sign or the operators are not those of plain BNF."""
    first = re.match(rf"(?:\s|{_COMMENT})*+({_NAME})\s*(::=|:=|:|=(?!>))", text)
    if not first or not re.search(rf"(?<!\w)(?:{_QUOTED})", text):
        return False
    if first[2] != "::=":
        return True
    # Who leaves some signs unquoted may mean them as terminals.
    bare = re.sub(_QUOTED, lambda quoted: "'" if quoted[0][1:-1].isalnum() else '"', text)
    operator = r"[(){}*+?]|\[(?![\d.e+-]+\])|;\s*$"
    return bool(
        re.search(r"""[>'"][*+?](?!\S)|[{[][^][{}]*['"]""", bare) or ('"' in bare and re.search(operator, bare))
    )


class EBNFFormat(GrammarFormat):
    """Extended BNF, with terminals in quotes. Read only."""

    def read(self, text: str, source: PathLike = "") -> Grammar[Any]:
        reader = _Reader(nfc(text))
        with located(source, lambda: reader.line):
            while reader.pieces:
                reader.rule()
        if not reader.rules:
            raise InputError(source, None, "there are no rules", """Write them like: sum = "1" { "+" "1" } ;""")
        return with_fitting_tokens(Grammar(reader.rules))


class _Reader:
    def __init__(self, text: str) -> None:
        self.pieces: list[tuple[str, int]] = []
        """With their lines, the next one last."""
        self.line, at = 1, 0
        for match in _PIECE.finditer(text.removeprefix("\ufeff")):
            self.line, at = self.line + match.string.count("\n", at, match.start()), match.start()
            if match[1] or (match[0].startswith(("(*", "/*")) and not match[0].endswith(("*)", "*/"))):
                self.pieces.append((match[0][:2] if match[1] is None else match[1], self.line))
        self._names = {_bare(a) for (a, _), (b, _) in zip(self.pieces, self.pieces[1:], strict=False) if b in _SIGNS}
        self.pieces.reverse()
        self.rules: list[ProductionRule] = []
        self._parts: list[ProductionRule] = []
        self._head, self._count = "", 0

    def rule(self) -> None:
        name = self._take()
        if not re.fullmatch(_NAME, name) or self._peek() not in _SIGNS:
            raise MetaError(f"expected a rule, found {excerpt(name)}", """Write it like: sum = "1" { "+" "1" } ;""")
        self._take()
        self._head, self._parts = _bare(name), []
        self.rules += [ProductionRule(NonTerminal(self._head), tail) for tail in self._alternatives(0)] + self._parts
        if self._peek() in (";", "."):
            self._take()

    def _peek(self, ahead: int = 1) -> str:
        return self.pieces[-ahead][0] if len(self.pieces) >= ahead else ""

    def _take(self) -> str:
        piece, self.line = self.pieces.pop()
        return piece

    def _alternatives(self, depth: int) -> list[list[Symbol]]:
        if depth > _DEEPEST:
            raise MetaError(f"brackets are nested past the limit of {_DEEPEST}", "Give the inner parts names.")
        tails: list[list[Symbol]] = [[]]
        while self._peek() not in ("", ";", ".", *_CLOSERS.values()) and self._peek(2) not in _SIGNS:
            if (piece := self._take()) == "|":
                tails.append([])
            elif piece != ",":
                tails[-1] += self._item(piece, depth)
        return tails

    def _item(self, piece: str, depth: int) -> list[Symbol]:
        tails: list[list[Symbol]]
        if piece in _CLOSERS:
            tails = self._alternatives(depth + 1)
            if self._peek() != _CLOSERS[piece]:
                raise MetaError(f"a {piece} is not closed", "Close it or, if it is a terminal, put it in quotes.")
            self._take()
        elif re.fullmatch(_QUOTED, piece):
            tails = [[Terminal(piece[1:-1])] if piece[1:-1] else []]
        elif _bare(piece) in self._names:
            tails = [[NonTerminal(_bare(piece))]]
        elif piece in ("(*", "/*"):
            raise MetaError("a comment is not closed")
        elif piece in EMPTY_MARKS:
            tails = [[]]
        else:
            raise MetaError(f"{excerpt(piece)} has no rule", "Give it one or, if it is a terminal, put it in quotes.")
        marks = {"[": "?", "{": "*"}.get(piece, "")
        while self._peek() in ("?", "*", "+"):
            marks += self._take()
        return tails[0] if len(tails) == 1 and not marks else [self._part(tails, marks)]

    def _part(self, tails: list[list[Symbol]], marks: str) -> NonTerminal:
        """A new nonterminal for a choice, an option or a repetition."""
        while (name := f"{self._head}_{self._count + 1}") in self._names:
            self._count += 1
        self._count += 1
        part = NonTerminal(name)
        optional, repeats = bool(marks.strip("+")), bool(marks.strip("?"))
        longer = [[*tail, part] for tail in tails] * repeats
        bodies = longer + tails * (not (optional and repeats)) + [[]] * optional
        self._parts += [ProductionRule(part, body) for body in bodies]
        return part


def _bare(name: str) -> str:
    return name.strip("<>⟨⟩")
