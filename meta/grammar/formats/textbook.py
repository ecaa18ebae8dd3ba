"""Grammars as books print them: `S → aSb | ε`, `NP → Det Noun`, or `<sum> ::= <term> "+" <sum>`."""

import contextlib
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike, nfc
from meta.core.tokenizer import Tokenizer
from meta.grammar.formats.building import by_head, located, require, with_one_start, wrapped
from meta.grammar.formats.layout import ARROW, ARROWS, BRACKETED, EMPTY_MARKS, Lines, plain_rules, without_prose
from meta.grammar.model.format import GrammarFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal
from meta.grammar.model.tree import ANNOTATION
from meta.grammar.transforms.cleanup import Names

_SPELT_EMPTY = re.compile(r"\$?\\?(?:(?:var)?epsilon|eps|lambda)\$?|[𝜀𝜖𝜆]|<(?:empty|eps|epsilon)>", re.IGNORECASE)
_QUOTED = r"""(?<![\w'])'[^']*'(?!\w)|"[^"]*\""""
_CAPITAL = r"[A-Z](?:_?\d+|[₀-₉]+)?['′’]*"
_WORD = re.compile(rf"{_QUOTED}|{BRACKETED}|\||(?:(?!{BRACKETED})[^\s|])+")
_NOT_TEXTBOOK = re.compile(r"""(?<![\w'])['"`]|[‘“]|^[ \t]*\#?%|\[[\d.e+-]+\]|\\[ \t\r]*$""", re.MULTILINE)


class LetterTokenizer(Tokenizer):
    """Every character but white space is a token: `aabb` and `a a b b` are the same."""

    def split(self, text: str) -> list[str]:
        return list("".join(text.split()))

    def join(self, tokens: Sequence[str]) -> str:
        return "".join(tokens)


def is_textbook(lines: Lines) -> bool:
    """Whether the lines have no quotes or other marks of NLTK's notation, yet have what can only be terminals."""
    rules = re.sub(r"(?m)^#(?!%).*|[ \t]#[ \t].*", "", "\n".join(line for _, line in lines))
    if re.match(rf"\s*{BRACKETED}\s*(?:{ARROW.pattern})", rules):
        return True
    if _NOT_TEXTBOOK.search(rules) or not (ARROW.search(rules) or re.search("=|- >", rules)):
        return False
    heads = {line.partition("->")[0].strip() for line in rules.split("\n") if "->" in line}
    return any(not re.fullmatch(r"[A-Z][\w/^<>-]*", word) for word in set(re.split(r"->|[\s|]", rules)) - heads - {""})


class TextbookFormat(GrammarFormat):
    """Textbook notation and BNF, such as S → aSb | ε."""

    def read(self, text: str, source: PathLike = "") -> Grammar[Any]:
        page = without_prose(nfc(text))
        statements = _statements(plain_rules(page.lines), source)
        spelling = _Spelling([head for _, head, _ in statements], [tail for _, _, tail in statements])
        rules, line = [], None
        with located(source, lambda: line):
            for line, head, tail in statements:  # noqa: B007
                rules.append(ProductionRule(spelling.symbols(head), spelling.symbols(tail)))
        return with_fitting_tokens(Grammar(rules, NonTerminal(page.start.strip("<>⟨⟩")) if page.start else None))

    def write(self, grammar: Grammar[Any]) -> str:
        """In the barest of three styles that reads back as the same rules."""
        require(grammar, "textbook notation", literal=True)
        names = Names(grammar)
        shown = {
            n: names.fresh(n.name.replace(ANNOTATION, " ").strip().replace(" ", "_"))
            for n in grammar.nonterminals
            if ANNOTATION in n.name
        }
        renamed = [
            ProductionRule(*([shown.get(s, s) for s in side] for side in (r.head, r.tail))) for r in grammar.rules
        ]
        grammar = Grammar(renamed, [shown.get(start, start) for start in grammar.starts])
        start, rules = with_one_start(grammar, "S")
        wanted = {(rule.head, rule.tail) for rule in rules}
        tight = all(len(t.name) == 1 for t in grammar.terminals) and all(
            re.fullmatch(_CAPITAL, n.name) for n in grammar.nonterminals
        )
        for style in [_Style(""), _Style(" "), _Style(" ", marked=True)][not tight :]:
            text = "".join(style.line(head, [rule.tail for rule in some]) for head, some in by_head(rules).items())
            with contextlib.suppress(MetaError):
                read = self.read(text)
                if {(rule.head, rule.tail) for rule in read.rules} == wanted and start in read.starts:
                    return text
        raise MetaError("textbook notation cannot spell some of this grammar's symbols", "Save it as .xml or .cfg.")


class _Style(NamedTuple):
    space: str
    marked: bool = False
    """Whether terminals are in quotes and nonterminals in angle brackets."""

    def line(self, head: Sequence[Symbol], tails: list[tuple[Symbol, ...]]) -> str:
        alternatives = [self._side(tail) or "ε" for tail in sorted(tails, key=lambda tail: not tail)]
        return wrapped(f"{self._side(head)} {'::=' if self.marked else '→'}", alternatives) + "\n"

    def _side(self, symbols: Sequence[Symbol]) -> str:
        return self.space.join(map(self._spelt, symbols))

    def _spelt(self, symbol: Symbol) -> str:
        if not self.marked:
            return symbol.name
        return (
            f"<{symbol}>"
            if isinstance(symbol, NonTerminal)
            else f"'{symbol.name}'"
            if '"' in symbol.name
            else f'"{symbol.name}"'
        )


def with_fitting_tokens(grammar: Grammar[Any]) -> Grammar[Any]:
    """Where all terminals are single characters, sentences need no spaces."""
    if all(len(terminal.name) == 1 for terminal in grammar.terminals):
        spaces = any(terminal.name.isspace() for terminal in grammar.terminals)
        return grammar.replace(tokenizer="chars" if spaces else LetterTokenizer())
    return grammar


def _statements(lines: Lines, source: PathLike) -> list[tuple[int, list[str], list[str]]]:
    """Each alternative as its line, the words of its head and the words of its tail."""
    statements: list[tuple[int, list[str], list[str]]] = []
    is_open = False
    for number, line in lines:
        if line.startswith("|") and statements:
            head, right = statements[-1][1], line[1:]
            if not statements[-1][2]:  # the line above ended in its arrow or in a bar
                statements.pop()
        elif is_open and not ARROW.search(line):
            head, right = statements.pop()[1], line
        else:
            left, *sides = ARROW.split(line, maxsplit=1)
            if not sides or not (head := _WORD.findall(left)) or "|" in head:
                raise InputError(source, number, f"{excerpt(line)} is no rule", "Write a rule like: S → aSb | ε")
            right = sides[0]
        is_open = line.endswith("|")
        statements.append((number, head, []))
        for word in _WORD.findall(right):
            if word == "|":
                statements.append((number, head, []))
            elif any(arrow in word for arrow in ARROWS) and not re.fullmatch(_QUOTED, word):
                remedy = "Write one rule a line, and an arrow that is a terminal in quotes."
                raise InputError(source, number, "a rule has two arrows", remedy)
            else:
                statements[-1][2].append(word)
    if not statements:
        raise InputError(source, None, "there are no rules", "Write one a line, such as: S → aSb | ε")
    return statements


class _Spelling:
    """Decides whether a grammar's symbols are its words or its letters, and which are nonterminals."""

    def __init__(self, heads: list[list[str]], tails: list[list[str]]) -> None:
        used = {word for tail in tails for word in tail}
        self._names = {head[0] for head in heads if len(head) == 1}
        self._capitals = bool(re.fullmatch(_CAPITAL, heads[0][0])) and not any(
            re.fullmatch(r"[A-Z]?[a-z]{2,}\w*", name) for name in self._names & used
        )
        """Whether a capital letter is a nonterminal even if it has no rule."""
        if self._capitals:
            self._names = {name for name in self._names if name in used or not name.islower()}
        words = {word for side in heads + tails for word in side if not re.fullmatch(f"{_QUOTED}|{BRACKETED}", word)}
        spaced = any(len(tail) > 1 for tail in tails)
        self._letters = self._capitals and (not spaced or any(self._is_glued(word, words) for word in words))
        if not spaced and any(tail[0] in self._names and len(self._cut(tail[0])) > 1 for tail in tails if tail):
            self._letters = self._letters and any(self._is_glued(word, words) for word in words)

    def _cut(self, word: str) -> list[str]:
        """A word's letters. A capital keeps its digits only if it has rules under that name: `0S1` is three symbols."""
        symbols = []
        for piece in re.findall(f"{_CAPITAL}|.", word):
            marked = re.match(r"[A-Z](?:_\d+|[₀-₉]+)?['′’]*|.", piece)
            stems = (piece[:end] for end in range(min(len(piece), 10), 1, -1))
            stem = next((stem for stem in stems if stem in self._names), marked[0] if marked else piece)
            symbols += [stem, *piece[len(stem) :]]
        return symbols

    def _parted(self, word: str) -> list[str]:
        """Signs part from the names that they cling to, as in `(Sum)` and `Sum+Term`, but not in `VP/Gap`."""
        pieces = re.findall(r"\w+['′’]*|[][(){}]|[^][(){}\w]+", word)
        named = [piece in self._names for piece in pieces if re.match(r"\w", piece)]
        is_phrase = any(named) and (all(named) or not re.search(r"\w[-/^]\w", word))
        return pieces if is_phrase and word not in self._names else [word]

    def _is_glued(self, word: str, words: set[str]) -> bool:
        """Whether a word can only be several symbols run together, like `aSb` or `(E)`, but unlike `id` or `Sam`."""
        if word in self._names or len(pieces := self._cut(word)) == 1:
            return False
        if all(piece in words for piece in pieces):
            return not any(len(name) > 1 and name.isalpha() for name in self._names)
        is_word = word.isalpha() and len(word) > 2 and (word.istitle() or word.isupper())
        return not is_word and any(piece in self._names for piece in pieces)

    def _is_empty(self, word: str) -> bool:
        """Among words, `empty` may be one, and `ɛ` a sound."""
        is_spelt = _SPELT_EMPTY.fullmatch(word) or (self._letters and word.lower() in ("empty", "ɛ"))
        return bool(is_spelt) and word not in self._names

    def symbols(self, words: list[str]) -> list[Symbol]:
        symbols: list[Symbol] = []
        for word in words:
            if re.fullmatch(_QUOTED, word):
                text = word[1:-1]
                symbols += map(Terminal, text if self._letters else [text] * bool(text))
            elif len(words) == 1 and self._is_empty(word):
                break
            elif re.fullmatch(BRACKETED, word) and (word in self._names or not self._letters):
                symbols.append(NonTerminal(word[1:-1]))
            else:
                for piece in self._cut(word) if self._letters else self._parted(word):
                    if piece in self._names or (self._capitals and re.fullmatch(_CAPITAL, piece) and piece != "I"):
                        symbols.append(NonTerminal(piece))
                    elif piece not in EMPTY_MARKS:
                        symbols.append(Terminal(piece))
        return symbols
