"""Names for learned symbols that tell what they stand for: by their shape if it is a usual one, else by a word."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from meta.grammar.learning.hypotheses.alphabet import Alphabet
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Terminal

_OPERATOR = re.compile(r"[-+*/%^<>=!&|~]+|and|or|AND|OR")
_COMPARISON = re.compile(r"[<>]=?|[=!]=+|<>")
_CONNECTIVES = {"and", "or", "not"}
_GROUPS = {"(": "Parens", "[": "Brackets", "{": "Block"}
_LONGEST_STEM = 14


def names(bodies: Mapping[str, list[str]], alphabet: Alphabet, earlier: Grammar[Any] | None) -> dict[str, str]:
    """A distinct name for each head. The first is the start."""
    named = _inherited(bodies, alphabet, earlier) if earlier else {next(iter(bodies)): "S"}
    namer = _Namer(bodies, alphabet, named)
    return {head: namer.name(head) for head in bodies}


def _inherited(bodies: Mapping[str, list[str]], alphabet: Alphabet, earlier: Grammar[Any]) -> dict[str, str]:
    """A head takes the name of the earlier one with which it shares most rules, if nonterminals are ignored."""
    shapes: dict[str, set[str]] = {}
    for rule in earlier.rules:
        shape = "".join(alphabet.codes[s] if isinstance(s, Terminal) else "\0" for s in rule.tail)
        shapes.setdefault(rule.left.name, set()).add(shape)
    own = {head: {"".join("\0" if s in bodies else s for s in body) for body in bodies[head]} for head in bodies}
    likeness = {(head, name): len(own[head] & s) / len(own[head] | s) for head in own for name, s in shapes.items()}
    named = {next(iter(bodies)): next(iter(earlier.starts)).name}
    for head, name in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if likeness[head, name] > 1 / 3 and head not in named and name not in named.values():
            named[head] = name
    return named


class _Namer:
    def __init__(self, bodies: Mapping[str, list[str]], alphabet: Alphabet, named: dict[str, str]) -> None:
        self._bodies, self._alphabet, self._named = bodies, alphabet, named
        self._taken = {*named.values(), *(terminal.name for terminal in alphabet.terminals)}
        self._heads_using = Counter(symbol for own in bodies.values() for symbol in set("".join(own)))
        self._operands = {
            body[2]
            for head, own in bodies.items()
            for body in own
            if len(body) == 3 and self._is_operator(body[1]) and body[0] == head != body[2]
        }

    def name(self, symbol: str) -> str:
        """Empty for a word without letters, and for a head whose name is being chosen."""
        if symbol not in self._bodies:
            return _stem(self._alphabet.terminal(symbol).name)
        if symbol not in self._named:
            self._named[symbol] = ""
            ideas = [*filter(None, self._ideas(symbol)), "Part"]
            numbered = (f"{ideas[0]}{number}" for number in itertools.count(2))
            self._named[symbol] = next(
                n for n in itertools.chain(ideas[:-1] or ideas, numbered) if n not in self._taken
            )
            self._taken.add(self._named[symbol])
        return self._named[symbol]

    def _words(self, form: str) -> list[str]:
        return [self._alphabet.terminal(symbol).name for symbol in form if symbol not in self._bodies]

    def _is_operator(self, symbol: str) -> bool:
        bodies = self._bodies.get(symbol, [symbol])
        return all(len(body) == 1 and _OPERATOR.fullmatch("".join(self._words(body))) for body in bodies)

    def _ideas(self, head: str) -> Iterator[str]:
        """The most telling first."""
        bodies = self._bodies[head]
        words = self._words("".join(bodies))
        if len(words) == len(bodies) == len("".join(bodies)):
            yield "Operator" if self._is_operator(head) else ""
            yield _word_class(words)
            return
        base = [body for body in bodies if head not in body]
        joints = {body.strip(head).replace(base[0], "", 1) for body in bodies if len(base) == 1 and base[0] in body}
        is_list = len(bodies) > 1 and all(
            body == base[0] or (head in (body[0], body[-1]) and base[0] in body and len(body) <= len(base[0]) + 2)
            for body in bodies
        )
        if is_list and not any(joint and self._is_operator(joint[0]) for joint in joints):
            yield from (f"{name}List" for name in map(self.name, base[0]) if len(name) > 1)
            yield "List"
            return
        if any(map(_COMPARISON.fullmatch, words)) or len(_CONNECTIVES.intersection(map(str.lower, words))) > 1:
            yield from ("Condition", "Test")
        if is_list or any(len(body) == 3 and head in body and self._is_operator(body[1]) for body in bodies):
            yield "Expression"
        if head in self._operands:
            yield from ("Term", "Factor", "Atom")
        openings = {body[:1] for body in base}
        if len(openings) == 1 and (opening := self._words(min(openings))):
            yield _GROUPS.get(opening[0]) or _stem(opening[0])
        keywords = {body[0] for body in bodies if len(body) > 2 and body[0] not in self._bodies and self.name(body[0])}
        singles = sum(len(body) == 1 for body in bodies)
        if len(keywords) > 1 and {";", ":=", "=", "end"} & set(words):
            yield "Statement"
        if singles > 1 and "(" in words:
            yield from ("Expression", "Atom")
        # A word that few other heads have is the mark of this one.
        own = sorted(dict.fromkeys("".join(base + bodies)), key=lambda s: (s in self._bodies, self._heads_using[s]))
        marks = (self.name(symbol) for symbol in own if symbol not in self._bodies or self._is_word_class(symbol))
        yield from (f"{mark}Phrase" for mark in marks if mark)
        yield "Item"

    def _is_word_class(self, head: str) -> bool:
        return all(len(body) == 1 and body not in self._bodies for body in self._bodies[head])


def _stem(word: str) -> str:
    """A word as a part of a name that every notation accepts."""
    letters = "".join(part[:1].upper() + part[1:].lower() for part in re.findall(r"[^\W_]+", word))[:_LONGEST_STEM]
    return letters if letters[:1].isalpha() else ""


def _word_class(words: list[str]) -> str:
    if all(word.isdecimal() for word in words):
        return "Digit" if max(map(len, words)) == 1 else "Number"
    if all(len(word) == 1 and word.isalpha() for word in words):
        return "Letter"
    stems = list(dict.fromkeys(stem.rstrip("0123456789") for stem in map(_stem, words) if stem))
    return "Or".join(stems) if 0 < len(stems) <= 2 else f"{stems[0]}Etc" if stems else "Mark"
