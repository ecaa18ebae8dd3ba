"""ANTLR 4. It is written as one combined grammar, whose first rule, `start`, ends in EOF."""

import re
from typing import Any

from meta.core.files import PathLike
from meta.grammar.formats.antlr_lexer import lexer_rules
from meta.grammar.formats.antlr_notation import ANTLRNotation
from meta.grammar.formats.antlr_reader import read_antlr
from meta.grammar.formats.building import wrapped
from meta.grammar.formats.export import folded, identifiers, readable_rules
from meta.grammar.lexing.patterns import EMPTY, Call, Pattern, Repeat, either, series
from meta.grammar.model.format import StartedFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Symbol, Terminal
from meta.grammar.transforms.left_recursion import Expansion, Rest, Rightwards, Tails

_RESERVED = """
start rule parserRule grammar lexer parser fragment import mode options tokens channels returns locals throws catch
finally public private protected abstract assert boolean break byte case char class const continue default do double
else enum extends false final float for goto if implements instanceof int interface long native new null package return
short static strictfp super switch synchronized this throw transient true try void volatile while and as async await def
del elif except from global in is lambda nonlocal not or pass raise with yield type list str bool dict set map range
file id input len max min object state reset match exception text
"""


class ANTLRFormat(StartedFormat):
    """ANTLR 4, combined or as a parser with its lexer beside it."""

    ignore_predicates: bool = False
    """In reading, take predicates as true, and tokens that only code makes as never coming."""
    name: str = "Main"
    """In writing, the grammar's name, which ANTLR wants to be that of the file."""

    def read_from(self, start: str | None, text: str, source: PathLike = "") -> Grammar[Any]:
        return read_antlr(text, source, start, self.ignore_predicates)

    def for_file(self, path: PathLike) -> "ANTLRFormat":
        stem = re.sub(r"\W", "_", re.split(r"[/\\]", str(path))[-1].partition(".")[0])
        return (
            self.model_copy(update={"name": stem})
            if "name" not in self.model_fields_set and stem[:1].isalpha()
            else self
        )

    def write(self, grammar: Grammar[Any]) -> str:
        start, tails = readable_rules(grammar, "ANTLR")
        tokens, lexer_lines = lexer_rules(grammar, tails)
        notation, lines = ANTLRNotation(), [f"grammar {self.name};", ""]
        for name, pattern in _ParserRules(tails, tokens).rules(start).items():
            lines.append(wrapped(f"{name} :", notation.alternatives(pattern)) + " ;")
        return "\n".join([*lines, "", *lexer_lines]).rstrip() + "\n"


class _ParserRules:
    def __init__(self, tails: Tails, tokens: dict[Terminal, Pattern]) -> None:
        self._tails, self._tokens, self._rightwards = tails, tokens, Rightwards(tails)
        self._names = identifiers(tails, "_", "rule", _RESERVED.split())
        self._wanted: dict[str, Symbol | Rest] = {}

    def rules(self, start: Symbol) -> dict[str, Pattern]:
        rightwards = self._rightwards
        if self._suits_antlr():
            kept = {self._names[head]: rule for head, rule in folded(self._tails, start, self._leaf).items()}
            return {"start": series([self._leaf(start), Call("EOF")]), **kept}
        whole = self._leaf(start) if start in rightwards.tails else EMPTY
        whole = Repeat(whole, 0, 1) if start in rightwards.nullable and whole != EMPTY else whole
        rules = {"start": series([whole, Call("EOF")])}
        while pending := [(name, subject) for name, subject in self._wanted.items() if name not in rules]:
            rules |= {name: either(map(self._series, rightwards.ways(subject))) for name, subject in pending}
        return rules

    def _suits_antlr(self) -> bool:
        """It takes left recursion only where a rule that is never empty begins with itself and then reads on."""
        rightwards = self._rightwards
        for head in filter(rightwards.is_recursive, rightwards.tails):
            direct = [tail for tail in self._tails[head] if tail[:1] == (head,)]
            if head in rightwards.nullable or rightwards.cycles[head] != {head} or head.name.startswith("//"):
                return False
            if any(rightwards.nullable.issuperset(tail[1:]) for tail in direct):
                return False
            if any(tail[0] in rightwards.nullable and head in tail for tail in self._tails[head]):
                return False
        return len(rightwards.tails) == len(self._tails)

    def _series(self, way: Expansion) -> Pattern:
        nullable = self._rightwards.nullable
        parts = [Repeat(self._leaf(s), 0, 1) if n and s in nullable else self._leaf(s) for n, s in enumerate(way.tail)]
        return series([*parts, *([self._leaf(way.rest)] if way.rest else [])])

    def _leaf(self, subject: Symbol | Rest) -> Pattern:
        if isinstance(subject, Terminal):
            return self._tokens[subject]
        name = (
            "{}__after_{}".format(*map(self._names.get, subject)) if isinstance(subject, Rest) else self._names[subject]
        )
        self._wanted.setdefault(name, subject)
        return Call(name)
