"""The rules of a yacc or bison file. Its lexer is a program, so each token is a word: its name, or its alias."""

import itertools
import re
from typing import Any, NamedTuple

from meta.core.files import PathLike
from meta.grammar.formats.building import located
from meta.grammar.formats.lowering import grouping, lowered
from meta.grammar.formats.reading import C_COMMENT, RuleReader
from meta.grammar.lexing.patterns import EMPTY, NO_MATCH, Call, Pattern, Series, WholeToken, either, pieces, series
from meta.grammar.model.format import StartedFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Terminal
from meta.grammar.model.tree import LEFT_ASSOCIATIVE, RIGHT_ASSOCIATIVE

_NAME = r"[A-Za-z_.][\w.-]*+"
_QUOTED = r"""'(?:\\.|[^'\\\n])+'|"(?:\\.|[^"\\\n])*\""""
_HEAD = rf"({_NAME})(?:\s|{C_COMMENT}|\[[\w.-]+\])*+:"
_TAG = r"<(?:->|[^<>]|<[^<>]*>)*>"
_IGNORE = "To read the rules as if it were not there, give --ignore-predicates."


class YaccFormat(StartedFormat):
    """The rules of yacc and bison, over the names of their tokens. Read only."""

    ignore_predicates: bool = False
    """Pass over predicates and %nonassoc, so that more is accepted than the generated parser would."""

    def read_from(self, start: str | None, text: str, source: PathLike = "") -> Grammar[Any]:
        reader = _Reader(text, source, self.ignore_predicates)
        reader.declarations()
        reader.read_rules()
        missing = reader.missing_rules("Give it one, or declare it with %token.")
        with located(source):
            return lowered(reader.rules | missing, start or reader.start, "words")


class _Level(NamedTuple):
    rank: int
    side: str
    offset: int


class _Reader(RuleReader):
    GAP = rf"\s+|{C_COMMENT}"
    ENDING = rf";|%%|{_HEAD}"

    def __init__(self, text: str, source: PathLike, lenient: bool) -> None:
        super().__init__(text, source)
        self.start: str | None = None
        self._lenient = lenient
        self._tokens: dict[str, str] = {}
        """Each declared name, with its word."""
        self._levels: dict[str, _Level] = {}
        self._stated: str | None = None
        """The token after %prec in the alternative being read."""

    def declarations(self) -> None:
        has_sections = re.search(r"(?m)^\s*%%", self.text)
        while not self.take("%%") and not self.finished and (has_sections or self.sees("%")):
            if not self._declaration() and not self.take(r"%\{[\s\S]*?%\}") and not self.code():
                self.need(rf"{_QUOTED}|%?{_NAME}|\S", "")

    def _declaration(self) -> bool:
        if start := self.take(rf"%start\s+({_NAME})"):
            self.start = start[1]
        elif kind := self.take(r"%(token|term|left|right|nonassoc|precedence)\b(?!-)"):
            level = _Level(len(self._levels) + 1, kind[1], kind.start())
            while not self.sees(_HEAD) and (piece := self.take(rf"{_TAG}|\d\w*|,|({_NAME}|{_QUOTED})")):
                if name := piece[1]:
                    alias = level.side in ("token", "term") and self.take(
                        r"""(?:\d+\s*)?(?:_\()?("(?:\\.|[^"\\\n])*")\)?"""
                    )
                    self._declare(name, alias[1] if alias else None, level)
        return bool(start or kind)

    def _declare(self, name: str, alias: str | None, level: _Level) -> None:
        word = self._word(name)
        if alias:  # one such as "end of file" only describes the token
            word = self._tokens[alias] = word if re.search(r"\s", alias) else self._word(alias)
        self._tokens[name] = word
        if level.side not in ("token", "term"):
            self._levels[word] = level

    def _word(self, spelt: str) -> str:
        """White space parts the words, so a token such as '\\n' stays as it is written."""
        if spelt[0] in "'\"" and spelt not in self._tokens:
            return re.sub(r"""\\([\\'"])""", r"\1", spelt[1:-1]).replace(" ", r"\x20")
        return self._tokens.get(spelt, spelt)

    def read_rules(self) -> None:
        alternatives: dict[str, list[tuple[_Level | None, Pattern]]] = {}
        while not self.finished and not self.sees("%%"):
            if self.take(";") or self._declaration():
                continue
            if self.take(r"%(?:nterm|type|code|destructor|printer)\b"):
                while not self.take(";") and not self.sees(_HEAD):
                    if not self.code():
                        self.need(rf"{_QUOTED}|{_TAG}|\w+|\S", "a ;")
                continue
            head = self.need(_HEAD, "a rule", "Write it like: sum : sum '+' NUMBER | NUMBER ;")[1]
            while True:
                self._stated, tail = None, self.sequence()
                last = [piece.terminal.name for piece in pieces(tail) if isinstance(piece, WholeToken)][-1:]
                alternatives.setdefault(head, []).append((self._levels.get(self._stated or "".join(last)), tail))
                if not self.take(r";?\s*\|"):
                    break
        self.rules = dict.fromkeys(alternatives, NO_MATCH)
        for head, some in alternatives.items():
            self.rules[head] = self._by_precedence(head, some)

    def _by_precedence(self, head: str, alternatives: list[tuple[_Level | None, Pattern]]) -> Pattern:
        """The tightest operators first, and the binary ones of a level as one rule: the order shapes the trees."""
        ordered: list[Pattern] = [tail for level, tail in alternatives if level is None]
        ranked = sorted(((level, tail) for level, tail in alternatives if level), key=lambda pair: -pair[0].rank)
        for level, group in itertools.groupby(ranked, key=lambda pair: pair[0]):
            operators = []
            for _, tail in group:
                if isinstance(tail, Series) and tail.parts[2:] and tail.parts[0] == tail.parts[-1] == Call(head):
                    operators.append(series(tail.parts[1:-1]))
                else:
                    ordered.append(tail)
            binary = series([Call(head), either(operators), Call(head)])
            if operators and level.side == "nonassoc" and not self._lenient:
                problem = f"%nonassoc forbids chains of an operator in {head}, which its rules allow"
                binary = self.refusal(problem, _IGNORE, level.offset)
            ordered.append(
                grouping(self.rules, head, binary, RIGHT_ASSOCIATIVE if level.side == "right" else LEFT_ASSOCIATIVE)
            )
        return either(ordered)

    def item(self) -> Pattern:
        began = self.at
        if stated := self.take(rf"%prec\s+({_NAME}|{_QUOTED})"):
            self._stated = self._word(stated[1])
        elif self.take(r"%\?") and self.code():
            return EMPTY if self._lenient else self.refusal("a predicate is code, which is never run", _IGNORE, began)
        elif (
            not self.take(rf"%empty|%(?:dprec|expect(?:-rr)?)\s+\d+|(?:%merge\s*)?{_TAG}|\[[\w.-]+\]")
            and not self.code()
        ):
            name = self.need(f"{_NAME}|{_QUOTED}", "a symbol or an action")[0]
            if name == "error":  # such rules are for recovering from text that is not in the language
                return NO_MATCH
            return (
                WholeToken(Terminal(self._word(name))) if name in self._tokens or name[0] in "'\"" else self.call(name)
            )
        return EMPTY
