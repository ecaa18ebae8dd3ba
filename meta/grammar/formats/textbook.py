"""Grammars as books print them: `S → aSb | ε`, `NP → Det Noun`, or `<sum> ::= <term> "+" <sum>`."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

from meta.core.errors import InputError, excerpt
from meta.core.files import PathLike, nfc
from meta.core.tokenizer import Tokenizer
from meta.grammar.formats.building import located, text_lines
from meta.grammar.model.format import GrammarFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal

ARROWS = ("->", "→", "::=", "⟶")
EMPTY_MARKS = ("ε", "ϵ", "λ", "Λ")
_ARROW = re.compile("|".join(["[-–—=]{1,2}>", "[⇒➔➝➞🡪\uf0e0]", *ARROWS]))
"""Also what word processors make of a typed arrow."""
_SPELT_EMPTY = re.compile(r"\$?\\?(?:(?:var)?epsilon|eps|lambda)\$?|[𝜀𝜖𝜆]", re.IGNORECASE)
_BRACKETED = r"[<⟨]\w[\w -]*[>⟩]"
_QUOTED = r"""(?<![\w'])'[^']*'(?!\w)|"[^"]*\""""
_CAPITAL = r"[A-Z](?:_?\d+|[₀-₉]+)?['′’]*"
_WORD = re.compile(rf"{_QUOTED}|{_BRACKETED}|\||(?:(?!{_BRACKETED})[^\s|])+")
_NOT_TEXTBOOK = re.compile(r"""(?<![\w'])['"`]|[‘“]|^[ \t]*\#?%|\[[\d.e+-]+\]|\\[ \t\r]*$""", re.MULTILINE)


class LetterTokenizer(Tokenizer):
    """Every character but white space is a token: `aabb` and `a a b b` are the same."""

    def split(self, text: str) -> list[str]:
        return list("".join(text.split()))

    def join(self, tokens: Sequence[str]) -> str:
        return "".join(tokens)


def is_textbook(text: str) -> bool:
    """Whether a text has no quotes or other marks of NLTK's notation, yet has what can only be terminals."""
    rules = re.sub(r"(?m)^[ \t]*#(?!%).*|[ \t]#[ \t].*", "", text.removeprefix("\ufeff"))
    if re.match(rf"\s*{_BRACKETED}\s*(?:{_ARROW.pattern})", rules):
        return True
    if _NOT_TEXTBOOK.search(rules) or not _ARROW.search(rules):
        return False
    heads = {line.partition("->")[0].strip() for line in rules.split("\n")}
    return any(not re.fullmatch(r"[A-Z][\w/^<>-]*", word) for word in set(re.split(r"->|[\s|]", rules)) - heads - {""})


class TextbookFormat(GrammarFormat):
    """Textbook notation and BNF, such as S → aSb | ε. Read only."""

    def read(self, text: str, source: PathLike = "") -> Grammar[Any]:
        statements = _statements(nfc(text), source)
        spelling = _Spelling([head for _, head, _ in statements], [tail for _, _, tail in statements])
        rules, line = [], None
        with located(source, lambda: line):
            for line, head, tail in statements:  # noqa: B007
                rules.append(ProductionRule(spelling.symbols(head), spelling.symbols(tail)))
        grammar = Grammar(rules)
        if all(len(terminal.name) == 1 for terminal in grammar.terminals):
            spaces = any(terminal.name.isspace() for terminal in grammar.terminals)
            return grammar.replace(tokenizer="chars" if spaces else LetterTokenizer())
        return grammar


def _statements(text: str, source: PathLike) -> list[tuple[int, list[str], list[str]]]:
    """Each alternative as its line, the words of its head and the words of its tail."""
    statements: list[tuple[int, list[str], list[str]]] = []
    for number, line in _rule_lines(text):
        if line.startswith("|") and statements:
            head, right = statements[-1][1], line[1:]
            if not statements[-1][2]:  # the line above ended in its arrow or in a bar
                statements.pop()
        else:
            left, *sides = _ARROW.split(line, maxsplit=1)
            if not sides or not (head := _WORD.findall(left)) or "|" in head:
                raise InputError(source, number, f"{excerpt(line)} is no rule", "Write a rule like: S → aSb | ε")
            right = sides[0]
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


def _rule_lines(text: str) -> list[tuple[int, str]]:
    """Numbered lines, without comments, a title, the numbers of rules, or the punctuation of a list of rules."""
    lines = [
        (number, re.sub(r"^\(?\d+[.)]\s+", "", line))
        for number, raw in text_lines(text)
        if (line := _without_comment(raw.strip()))
        and (not line.startswith(("#", "//")) or re.match(rf"#\S*\s*(?:{_ARROW.pattern})", line))
    ]
    heads = {_ARROW.split(line)[0].strip() for _, line in lines if _ARROW.search(line)}

    def is_title(line: str) -> bool:
        """Anything that could be a rule with a mistyped arrow is not."""
        words = re.findall(r"\w+", line)
        is_prose = bool(re.match(r"\W*[^\W\d]{3}", line)) and not re.search("[|=<>]", line)
        return is_prose and not _ARROW.search(line) and heads.isdisjoint(words)

    lines = list(itertools.dropwhile(lambda numbered: is_title(numbered[1]), lines)) or lines
    # Any of these signs may be a terminal, but nobody writes a terminal straight after ε.
    endings = [re.search(rf"([{''.join(EMPTY_MARKS)}]\s*)?[,;.]$", line) for _, line in lines]
    if all(endings) and any(ending and ending[1] for ending in endings):
        return [(number, line[:-1]) for number, line in lines]
    return lines


def _without_comment(line: str) -> str:
    """`#` is a common terminal, so it opens a comment only if words follow."""
    mark = re.compile(r"\s(?:#|//).*").search(line, max(line.rfind("|"), 0))
    return line[: mark.start()] if mark and re.search(r"(?<!\S)[#/]*[^\W\dA-Z]{3}", mark[0]) else line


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
        words = {word for side in heads + tails for word in side if not re.fullmatch(f"{_QUOTED}|{_BRACKETED}", word)}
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

    def _is_glued(self, word: str, words: set[str]) -> bool:
        """Whether a word can only be several symbols run together, like `aSb` or `(E)`, but unlike `id` or `Sam`."""
        if word in self._names or len(pieces := self._cut(word)) == 1:
            return False
        if all(piece in words for piece in pieces):
            return not any(len(name) > 1 and name.isalpha() for name in self._names)
        is_word = word.isalpha() and len(word) > 2 and (word.istitle() or word.isupper())
        return not is_word and any(piece in self._names for piece in pieces)

    def symbols(self, words: list[str]) -> list[Symbol]:
        symbols: list[Symbol] = []
        for word in words:
            if re.fullmatch(_QUOTED, word):
                text = word[1:-1]
                symbols += map(Terminal, text if self._letters else [text] * bool(text))
            elif re.fullmatch(_BRACKETED, word) and (word in self._names or not self._letters):
                symbols.append(NonTerminal(word[1:-1]))
            elif len(words) > 1 or not _SPELT_EMPTY.fullmatch(word) or word in self._names:
                for piece in self._cut(word) if self._letters else [word]:
                    if piece in self._names or (self._capitals and re.fullmatch(_CAPITAL, piece) and piece != "I"):
                        symbols.append(NonTerminal(piece))
                    elif piece not in EMPTY_MARKS:
                        symbols.append(Terminal(piece))
        return symbols
