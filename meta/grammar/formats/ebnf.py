"""Extended BNF in its common dialects: ISO 14977's `sum = term, { "+", term } ;`, Wirth's, and that of the W3C."""

import re
from dataclasses import dataclass
from typing import Any

from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike, nfc
from meta.core.tokenizer import Tokenizer
from meta.grammar.formats.building import located
from meta.grammar.formats.escapes import ESCAPED_LETTERS
from meta.grammar.formats.inlining import inlined, substituted
from meta.grammar.formats.layout import BRACKETED, EMPTY_MARKS
from meta.grammar.formats.lowering import Refusal, called_from, calls_in, lowered, raise_refusal
from meta.grammar.formats.reading import C_COMMENT, RuleReader
from meta.grammar.formats.textbook import LetterTokenizer
from meta.grammar.lexing.patterns import (
    EMPTY,
    Call,
    Characters,
    Condition,
    Either,
    Pattern,
    Repeat,
    WholeToken,
    either,
    literal,
    pieces,
    regex,
    with_leaves,
)
from meta.grammar.lexing.text_tokenizer import PatternTokenizer
from meta.grammar.model.format import StartedFormat, known_rule
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Terminal, TokenClass

_QUOTED = r"""'[^'\n]*'|"[^"\n]*"|`[^`\n]*`"""
_ESCAPED = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`[^`\n]*`"""
_NAME = rf"{BRACKETED}|\w++(?:[-.]\w++)*+"
_WORDS = rf"{BRACKETED}|\w++(?:(?:-|[ \t]++)\w++)*+"
"""A name where commas part the items."""
_CODE = r"#x[0-9A-Fa-f]+"
_COMMENT = rf"\(\*[\s\S]*?\*\)|{C_COMMENT}|(?!{_CODE})#.*"
_NUMBER = r"\[\d+[a-z]*\]"
_SIGN = r"::=|:=|:(?!\))|=|->|→"
_TOKENS_FOLLOW = r"<\?TOKENS\?>|@terminals\b|Productions for terminals:?"
_CLOSERS = {"(/": "/)", "(:": ":)", "(": ")", "[": "]", "{": "}"}
_EXAMPLE = """Write it like: sum = "1" { "+" "1" } ;"""


def is_ebnf(text: str) -> bool:
    """Whether terminals are in quotes, and the rule sign or the operators are not those of plain BNF."""
    first = re.match(rf"(?:\s|{_COMMENT})*+(?:{_NUMBER}\s*)?({_NAME})\s*(::=|:=|:|=(?!>))", text)
    if first and first[2] == "::=" and re.search(rf"{_CODE}|\[\^?(?:\w-\w)+[^]\s]*\]", re.sub(_QUOTED, "", text)):
        return True
    if not first or not re.search(r"""(?<!\w)(?:'[^'\n]*'|"[^"\n]*")""", text):
        return False
    if first[2] != "::=":
        return True
    # Who leaves some signs unquoted may mean them as terminals.
    bare = re.sub(_QUOTED, lambda quoted: "'" if quoted[0][1:-1].isalnum() else '"', text)
    operator = r"[(){}*+?]|\[(?![\d.e+-]+\])|;\s*$"
    return bool(
        re.search(r"""[>'"][*+?](?!\S)|[{[][^][{}]*['"]""", bare) or ('"' in bare and re.search(operator, bare))
    )


class EBNFFormat(StartedFormat):
    """Extended BNF: ISO's, Wirth's or the W3C's. Read only."""

    tokens: tuple[str, ...] = ()
    """The rules that are of tokens. White space is then skipped between tokens, and not within them."""

    def read_from(self, start: str | None, text: str, source: PathLike = "") -> Grammar[Any]:
        reader = _Reader(nfc(text), source)
        reader.read()
        if not reader.rules:
            raise InputError(source, None, "there are no rules", _EXAMPLE)
        rules = reader.rules | reader.missing_rules("Give it one or, if it is a terminal, put it in quotes.")
        with located(source):
            if names := [*reader.token_names, *(known_rule(name, reader.rules) for name in self.tokens)]:
                return _with_tokens(rules, names, start)
            if _is_of_characters(rules):
                return lowered(_spelt_out(rules), start)
            return lowered(rules, start, _fitting_tokenizer(rules))


@dataclass(frozen=True)
class _Exception(Condition):
    """`whole - excluded`."""

    whole: Pattern
    excluded: Pattern
    refusal: Refusal


def _words(rules: dict[str, Pattern]) -> list[str]:
    return list({p.terminal.name: None for rule in rules.values() for p in pieces(rule) if isinstance(p, WholeToken)})


def _is_of_characters(rules: dict[str, Pattern]) -> bool:
    """A grammar that says where white space goes, or has sets of characters, describes text exactly."""
    sets = any(isinstance(piece, Characters | _Exception) for rule in rules.values() for piece in pieces(rule))
    return sets or any(word != word.strip() for word in _words(rules))


def _fitting_tokenizer(rules: dict[str, Pattern]) -> Tokenizer:
    """White space may stand between terminals, and need not."""
    if all(len(word) == 1 for word in _words(rules)):
        return LetterTokenizer()
    choices = (piece.parts for rule in rules.values() for piece in pieces(rule) if isinstance(piece, Either))
    letters = (
        [p for p in parts if isinstance(p, WholeToken) and re.fullmatch(r"\w", p.terminal.name)] for parts in choices
    )
    spells = any(len(some) > 1 for some in letters)
    return PatternTokenizer(patterns=tuple(map(re.escape, _words(rules))), skip=(r"\s+",), tight=spells)


def _spelt_out(rules: dict[str, Pattern]) -> dict[str, Pattern]:
    """Over characters, and with each exception worked out on automata."""
    done: dict[str, Pattern] = {}

    def regular(pattern: Pattern) -> Pattern:
        names = calls_in(pattern := with_leaves(pattern, spelt))
        for name in names:
            if name not in done:
                done[name] = Call(name)  # until it is worked out, so that a cycle stays a call
                done[name] = with_leaves(rules[name], spelt)
            names += [other for other in calls_in(done[name]) if other not in names]
        return substituted(pattern, inlined({name: done[name] for name in names}))

    def spelt(leaf: Pattern) -> Pattern:
        if not isinstance(leaf, _Exception):
            return literal(leaf.terminal.name) if isinstance(leaf, WholeToken) else leaf

        from meta.grammar.lexing.dfa import difference

        sides = regular(leaf.whole), regular(leaf.excluded)
        fault = next((piece for side in sides for piece in pieces(side) if isinstance(piece, Call | Refusal)), None)
        return difference(*sides) if fault is None else fault if isinstance(fault, Refusal) else leaf.refusal

    return {name: with_leaves(pattern, spelt) for name, pattern in rules.items()}


def _with_tokens(rules: dict[str, Pattern], names: list[str], start: str | None) -> Grammar[Any]:
    """The named rules are of tokens, between which white space is skipped."""
    from meta.grammar.lexing.dfa import difference

    spelt = _spelt_out(rules)
    whole = inlined({name: spelt[name] for name in called_from(names, spelt)})
    if start in names or set(rules) == set(names):
        return lowered(spelt, start)
    phrases = {name: rule for name, rule in rules.items() if name not in names}
    used = called_from([known_rule(start, phrases) if start else next(iter(phrases))], phrases)
    phrases = {name: phrases[name] for name in used if name in phrases}
    classes: dict[str, Pattern] = {}
    for name in {name for rule in phrases.values() for name in calls_in(rule) if name in names}:
        raise_refusal(whole[name])
        if calls_in(whole[name]) or regex(whole[name]) is None:
            raise MetaError(f"the token {name} is not regular", "Move its rule above the tokens.")
        classes[name] = WholeToken(TokenClass(name, regex(difference(whole[name], EMPTY)) or ""))
    phrases = {name: substituted(rule, classes) for name, rule in phrases.items()}
    grammar = lowered(phrases, start)
    patterns = tuple(t.pattern if isinstance(t, TokenClass) else re.escape(t.name) for t in grammar.terminals)
    return grammar.replace(tokenizer=PatternTokenizer(patterns=patterns, skip=(r"\s+",)))


class _Reader(RuleReader):
    GAP = rf"\s+|```\w*|{_COMMENT}|\[\s*(?i:wfc|vc|nsc)\s*:[^]]*\]"
    BAR = r"[|!]|/(?![)*])"
    ENDING = rf"[];}})]|[/:]\)|\.(?!\.)|{_TOKENS_FOLLOW}|(?:{_NUMBER}\s*)?(?:{_NAME})\s*+(?:{_SIGN})"

    def __init__(self, text: str, source: PathLike) -> None:
        super().__init__(text, source)
        self.token_names: list[str] = []
        # Neither standard has escapes. A quote after a backslash, or a \t beside a space, shows that this file has.
        self._has_escapes = bool(re.search(r""""\\""(?!")|'\\''(?!')|["'] ["']\s*\|\s*["']\\[nrt]["']""", self.text))
        self._quoted = _ESCAPED if self._has_escapes else _QUOTED
        bare = re.sub(rf"{_COMMENT}|{self._quoted}", " ", self.text)
        self._is_w3c = "::=" in bare
        in_words = not self._is_w3c and re.search(r"(?m)^\s*\w+[ \t]+\w[\w \t]*=", bare) and ";" in bare
        self._name = _WORDS if in_words else _NAME
        self._names = set(map(_bare, re.findall(rf"({self._name})\s*+(?:{_SIGN})", bare)))

    def read(self) -> None:
        among_tokens = False
        while not self.finished:
            among_tokens |= bool(self.take(_TOKENS_FOLLOW))
            self.take(_NUMBER)
            name = _bare(self.need(self._name, "a rule", _EXAMPLE)[0])
            self.need(_SIGN, f"= or ::= after {name}", _EXAMPLE)
            pattern = self.choice()
            self.rules[name] = either([self.rules[name], pattern]) if name in self.rules else pattern
            self.token_names += [name] * among_tokens
            self.take("[;.]")

    def item(self) -> Pattern:
        if self.take(","):
            return EMPTY
        whole, began = self._factor(), self.at
        if not self.take("-"):
            return whole
        if isinstance(whole, Repeat) and self.sees(rf"\Z|,|{self.BAR}|{self.ENDING}"):
            return Repeat(whole.part, 1, whole.most)  # ISO's { x }- leaves out the empty string
        problem = "an exception has a recursive rule in it, so that no context-free rule can say it"
        return _Exception("an exception", whole, self._factor(), self.refusal(problem, "Write it without -.", began))

    def _factor(self) -> Pattern:
        times = None if self._is_w3c else self.take(r"(\d{1,9})\s*\*")
        element = self._element()
        element = (
            element if self.sees(r"\?[^?\n;|\"']*\w[^?\n;|\"']*\s\?") and not self._is_w3c else self.repeated(element)
        )
        return Repeat(element, int(times[1]), int(times[1])) if times else element

    def _element(self) -> Pattern:
        began = self.at
        if (members := self.sees(r"\[(\^?+)([^]\n]+)\]")) and self._is_set(members[0]):
            self.move_to(members.end())
            return self._set(members[2], negated=bool(members[1]))
        if opener := self.take(r"\([/:](?!\*)|\((?!\*)|[\[{]"):
            inner = self.group(opener[0], _CLOSERS[opener[0]])
            return inner if opener[0] == "(" else Repeat(inner, 0, 1 if opener[0] in ("[", "(/") else None)
        if text := self._string():
            if len(text) == 1 and (last := self.take(r"""\|\s*(?:\.\.\.?|…)\s*\|\s*["'](.)["']""")):
                low, high = self.span(ord(text), ord(last[1]))
                return either(WholeToken(Terminal(chr(code))) for code in range(low, high + 1))
            if self.take(r"\.\.\.?|…") and len(ends := text + (self._string() or "")) == 2:
                return Characters((self.span(*map(ord, ends)),))
            return literal(text) if self.text[began] == "#" else WholeToken(Terminal(text))
        if text is not None:
            return EMPTY
        if special := self.take(r"\?[^?]*\?"):
            return self.refusal(
                f"{excerpt(special[0])} is prose, which only a person can read", "Write rules for it.", began
            )
        name = _bare(self.need(self._name, "a name or a terminal", "Put terminals in quotes.")[0])
        return EMPTY if name in EMPTY_MARKS and name not in self._names else self.call(name)

    def _string(self) -> str | None:
        if code := self.take(_CODE):
            return chr(self.code_point(code[0][2:]))
        if not (quoted := self.take(self._quoted)):
            return None
        return re.sub(r"\\(.)", _unescaped, quoted[0][1:-1]) if self._has_escapes else quoted[0][1:-1]

    def _is_set(self, brackets: str) -> bool:
        """Square brackets hold an option if a terminal or a rule's name begins it."""
        opening = re.match(rf"\[[\s(\[{{]*(?:({self._name})|{_QUOTED}|{_CODE}\s)", self.text[self.at : self.at + 200])
        if opening and (_bare(opening[1]) in self._names if opening[1] else not re.match(r"""\[["']{2}\]""", brackets)):
            quoted = not opening[1] and self._is_w3c and "]" in opening[0][:-2]
            return quoted or (not opening[1] and self._is_w3c and brackets[1] == "#" and " " not in brackets)
        return bool(re.search(r"^\[\^|\w-\w|#x", brackets) and " " not in brackets) or (
            self._is_w3c and not re.match(r"\[\s*\w\w+\s|\[\s+[\w<\"']", brackets)
        )

    def _set(self, members: str, negated: bool) -> Characters:
        # The W3C has no escapes, but who never writes its #x9 means a tab by \t.
        escapes = "" if "#x" in self.text else r"\\[nrt\\]|"
        return self.character_set(members, rf"{_CODE}|{escapes}.", negated)


def _unescaped(escape: re.Match[str]) -> str:
    return ESCAPED_LETTERS.get(escape[1], escape[0] if escape[1].isalnum() else escape[1])


def _bare(name: str) -> str:
    return " ".join(name.strip("<>⟨⟩").split())
