"""One file of ANTLR 4, read into patterns. `antlr_reader` puts files together."""

import functools
import re
from dataclasses import dataclass
from typing import NamedTuple

from meta.core.errors import excerpt
from meta.core.files import PathLike
from meta.grammar.formats.lowering import grouping
from meta.grammar.formats.reading import C_COMMENT, RuleReader
from meta.grammar.lexing.lexer import DEFAULT_MODE
from meta.grammar.lexing.patterns import (
    ANY,
    AT_END,
    EMPTY,
    Characters,
    Condition,
    Pattern,
    Ranges,
    WholeToken,
    as_characters,
    complement,
    either,
    every_character,
    pieces,
    series,
)
from meta.grammar.model.symbols import Terminal
from meta.grammar.model.tree import RIGHT_ASSOCIATIVE

IGNORE = "To read the grammar as if it were not there, give --ignore-predicates."
_NAME = r"[^\W\d]\w*+"
_STRING = r"'((?:\\.|[^'\\\n])*+)'"
_CHARACTER = r"\\u[0-9A-Fa-f]{4}|\\u\{[0-9A-Fa-f]+\}|\\.|[\s\S]"
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_ELEMENT_OPTIONS = r"""<(?:'[^'\n]*'|\{[^}]*\}|[^<>;])*>"""


@dataclass(frozen=True)
class OtherToken(Condition):
    """In a parser rule, any token but these."""

    excluded: tuple[str, ...]


class TokenRule(NamedTuple):
    """One alternative of a lexer rule, or all of them where their commands are the same."""

    name: str
    pattern: Pattern
    commands: tuple[tuple[str, str], ...]
    mode: str
    is_fragment: bool
    spelling: str | None
    """The string, if that is all there is to the rule: the parser may then name the token by it."""


def reference(name: str) -> WholeToken:
    """A token in a parser rule, by its name or by its string in quotes, until its terminal is known."""
    return WholeToken(_Reference(name))


class _Reference(Terminal):
    __slots__ = ()

    def __post_init__(self) -> None:
        """The lexer reads text as it is, so the string is not brought to NFC."""


class ANTLRFile(RuleReader):
    GAP = rf"\s+|{C_COMMENT}"
    ENDING = r"[;)#]|->"

    def __init__(self, text: str, source: PathLike, lenient: bool, ignores_case: bool = False) -> None:
        super().__init__(text, source)
        self.options = {"caseInsensitive": str(ignores_case).lower()}
        self.imports: list[str] = []
        self.token_rules: list[TokenRule] = []
        self.has_lexer_code = False
        self._lenient, self._mode, self._rule, self._folding = lenient, DEFAULT_MODE, "", False
        self.kind = (self.take(r"(lexer|parser)\b") or [""])[0]
        self.need(r"grammar\b", "the word grammar", "Begin the file like: grammar Name;")
        self.need(_NAME, "the grammar's name")
        self.need(";", "a ;")
        while not self.finished:
            self._statement()

    def _statement(self) -> None:
        if self.take(r"import\b"):
            names = self.need(r"([^;]*);", "a ;")[1]
            self.imports += re.findall(rf"({_NAME})\s*(?:,|$)", re.sub(C_COMMENT, "", names))
        elif mode := self.take(rf"mode\s+({_NAME})\s*;"):
            self._mode = mode[1]
        elif self.take(r"(?:tokens|channels)\s*(?=\{)"):
            self.code()
        elif not self._prequel(self.options):
            self._read_rule()

    def _prequel(self, options: dict[str, str]) -> bool:
        """Options, or a named action."""
        if self.take(r"options\s*(?=\{)"):
            options |= re.findall(r"(\w+)\s*=\s*'?([\w.]+)", re.sub(C_COMMENT, "", self.code() or ""))
            return True
        if self.take(r"@\s*\w+(?:\s*::\s*\w+)?"):
            return self.code() is not None
        return False

    def _read_rule(self) -> None:
        is_fragment, began = False, self.at
        while modifier := self.take(r"(fragment|public|private|protected)\b(?!\s*:)"):
            is_fragment |= modifier[1] == "fragment"
        self._rule = name = self.need(_NAME, "a rule", "End the rule before it with a ;")[0]
        options = dict(self.options)
        while self.code("[", "]") or self.take(r"(?:returns|locals)\b|throws\b[\w\s,.]*") or self._prequel(options):
            pass
        self._folding = options["caseInsensitive"] == "true"
        self.need(":", f"a : after {name}")
        if name in self.rules or any(rule.name == name for rule in self.token_rules[-1:]):
            raise self.fault(f"{name} is defined twice", "Join the two rules.", began)
        if self._in_lexer:
            self._read_token_rule(is_fragment)
        else:
            self._read_parser_rule()
        self.need(";", f"a ; at the end of {name}")
        while self.take(r"(?:catch|finally)\b(?=\s*[\[{])"):
            self.code("[", "]")
            self.code()

    @property
    def _in_lexer(self) -> bool:
        return self._rule[0].isupper()

    def _read_parser_rule(self) -> None:
        self.rules[self._rule], alternatives = EMPTY, list[Pattern]()
        while not alternatives or self.take(self.BAR):
            options, alternative = self.take(_ELEMENT_OPTIONS), self.sequence()
            to_right = options and re.search(r"assoc\s*=\s*right", options[0])
            alternatives.append(
                grouping(self.rules, self._rule, alternative, RIGHT_ASSOCIATIVE) if to_right else alternative
            )
            if self.take("#"):
                self.need(_NAME, "a label")
        self.rules[self._rule] = either(alternatives)

    def _read_token_rule(self, is_fragment: bool) -> None:
        alone = self.sees(rf"{_STRING}(?:{self.GAP})*+(?=;|->|\{{)")
        alternatives: list[tuple[Pattern, tuple[tuple[str, str], ...]]] = []
        while not alternatives or self.take(self.BAR):
            pattern, commands = self.sequence(), list[tuple[str, str]]()
            while self.take("," if commands else "->"):
                known = r"(skip|more|popMode)\b|(type|channel|mode|pushMode)\s*\(\s*(\w+)\s*\)"
                command = self.need(
                    known, "a lexer command", "Use skip, more, type, channel, mode, pushMode or popMode."
                )
                commands.append((command[1] or command[2], command[3] or ""))
            alternatives.append((pattern, tuple(commands)))
        spelling = self._text(alone[1]) if alone and len(alternatives) == 1 else None
        if len({commands for _, commands in alternatives}) == 1:
            alternatives = [(either(pattern for pattern, _ in alternatives), alternatives[0][1])]
        self.token_rules += [TokenRule(self._rule, *some, self._mode, is_fragment, spelling) for some in alternatives]

    def item(self) -> Pattern:
        began = self.at
        if code := self.code():
            if not self.take(r"\?"):
                self.has_lexer_code |= self._in_lexer
            elif not self._lenient:
                problem = (
                    f"the rule {self._rule} has the predicate {excerpt(' '.join(code.split()))}, and code is never run"
                )
                return self.refusal(problem, IGNORE, began)
            return EMPTY
        if self.take(_ELEMENT_OPTIONS) or self.take(rf"{_NAME}\s*\+?="):
            return EMPTY
        element = self._element()
        self.take(_ELEMENT_OPTIONS)
        return self.repeated(element, may_be_lazy=True)

    def _element(self) -> Pattern:
        if self.take(r"\("):
            while self._prequel({}):
                pass
            self.take(":")
            return self.group("(", ")")
        if self.take("~"):
            return self._negated(self._element())
        if self.take(r"\."):
            return ANY if self._in_lexer else OtherToken("any token", ())
        if quoted := self.take(_STRING):
            text = self._text(quoted[1])
            if not self._in_lexer:
                return reference(f"'{text}'")
            if not self.take(r"\.\."):
                return self.spelt(text, self._folding)
            if len(ends := text + self._text(self.need(_STRING, "the end of the range")[1])) != 2:
                raise self.fault("a range goes from one character to one")
            return Characters(_cases(self.span(*map(ord, ends)), self._folding))
        if self._in_lexer and (members := self.take(r"\[((?:\\.|[^]\\\n])*+)\]")):
            return self._set(members[1])
        name = self.need(_NAME, "a name or a string", "End each rule with a ;")[0]
        if self._in_lexer:
            if not name[0].isupper():
                raise self.fault(
                    f"the lexer rule {self._rule} uses {name}, as only a parser rule may", "Use a fragment."
                )
            return AT_END if name == "EOF" else self.call(name)
        self.code("[", "]")
        return reference(name) if name[0].isupper() else self.call(name)

    def _negated(self, inner: Pattern) -> Pattern:
        if not self._in_lexer:
            return OtherToken(
                "other tokens", tuple(p.terminal.name for p in pieces(inner) if isinstance(p, WholeToken))
            )
        if (characters := as_characters(inner)) is None:
            raise self.fault(
                f"a ~ in {self._rule} stands before more than single characters", "Write a set, like ~[ab]."
            )
        return complement(characters)

    @staticmethod
    def spelt(text: str, folding: bool) -> Pattern:
        return series(Characters(_cases((code, code), folding)) for code in map(ord, text))

    def _set(self, members: str) -> Characters:
        ranges: list[tuple[int, int]] = []
        for sign, name, low, high in re.findall(rf"\\([pP])\{{([^}}]*)\}}|({_CHARACTER})(?:-({_CHARACTER}))?", members):
            if not sign:
                ranges += _cases(self.span(ord(self._text(low)), ord(self._text(high or low))), self._folding)
            elif (having := _property(sign, name)) is None:
                raise self.fault(f"{excerpt(name)} is no property of Unicode that is known here")
            else:
                ranges += having
        return Characters(tuple(ranges))

    def _text(self, spelt: str) -> str:
        def read(escape: re.Match[str]) -> str:
            if len(escape[0]) > 2:
                return chr(self.code_point(escape[0][2:].strip("{}")))
            return _ESCAPES.get(escape[0][1:], escape[0][-1])

        return re.sub(_CHARACTER, read, spelt)


def _cases(span: tuple[int, int], folding: bool) -> Ranges:
    """As in ANTLR, a range gains the other case only if its ends are of one case, and as far apart in the other."""
    low, high = map(chr, span)
    if not folding or (low.lower() == low) != (high.lower() == high):
        return (span,)
    pairs = dict.fromkeys([low.upper() + high.upper(), low.lower() + high.lower()])
    spans = tuple((ord(pair[0]), ord(pair[1])) for pair in pairs if len(pair) == 2)
    return spans if len(spans) == 2 and len({end - start for start, end in spans}) == 1 else (span,)


@functools.cache
def _property(sign: str, name: str) -> Ranges | None:
    import regex

    try:
        runs = regex.finditer(rf"\{sign}{{{name}}}+", every_character())
    except regex.error:
        return None
    return tuple((run.start(), run.end() - 1) for run in runs)
