"""Names for learned symbols that tell what they stand for: by their shape if it is a usual one, else by a word."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from meta.grammar.learning.hypotheses.alphabet import Alphabet
from meta.grammar.model.grammar import Grammar

_OPERATOR = re.compile(r"[-+*/%^<>=!&|~]+|and|or|AND|OR")
_COMPARISON = re.compile(r"[<>]=?|[=!]=+|<>")
_CONNECTIVES = {"and", "or", "not"}
_GROUPS = {"(": "Parens", "[": "Brackets", "{": "Block"}
_SIGNS_OF_STATEMENTS = {";", ":=", "=", "end"}
_LONGEST_STEM = 14


def names(bodies: Mapping[str, list[str]], alphabet: Alphabet, earlier: Grammar[Any] | None) -> dict[str, str]:
    """A distinct name for each head. The first is the start."""
    named = _inherited(bodies, alphabet, earlier) if earlier else {next(iter(bodies)): "S"}
    namer = _Namer(bodies, alphabet, named)
    return {head: namer.name(head) for head in bodies}


def _inherited(bodies: Mapping[str, list[str]], alphabet: Alphabet, earlier: Grammar[Any]) -> dict[str, str]:
    """A head takes the name of the earlier one with which it shares most rules, if nonterminals are ignored."""
    theirs = defaultdict(set)
    for rule in earlier.rules:
        theirs[rule.left.name].add("".join(alphabet.codes.get(symbol, "\0") for symbol in rule.tail))
    blanking = str.maketrans(dict.fromkeys(bodies, "\0"))
    likeness = {}
    for head, own in bodies.items():
        shapes = {body.translate(blanking) for body in own}
        for name, others in theirs.items():
            likeness[head, name] = len(shapes & others) / len(shapes | others)
    named = {next(iter(bodies)): next(iter(earlier.starts)).name}
    for head, name in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if likeness[head, name] > 1 / 3 and head not in named and name not in named.values():
            named[head] = name
    return named


class _Namer:
    def __init__(self, bodies: Mapping[str, list[str]], alphabet: Alphabet, named: dict[str, str]) -> None:
        self._bodies = bodies
        self._alphabet = alphabet
        self._named = named
        self._taken = {*named.values(), *alphabet.names}
        self._heads_using = Counter[str]()
        self._operands = set()
        for head, own in bodies.items():
            self._heads_using.update(set("".join(own)))
            self._operands |= {body[-1] for body in own if self._is_operation(body) and body[0] == head != body[-1]}

    def name(self, symbol: str) -> str:
        """Empty for a word without letters, and for a head whose name is being chosen."""
        if symbol not in self._bodies:
            return _stem(self._alphabet.terminal(symbol).name)
        if symbol not in self._named:
            self._named[symbol] = ""
            ideas = list(filter(None, self._ideas(symbol))) or ["Part"]
            numbered = (f"{ideas[0]}{number}" for number in itertools.count(2))
            free = (name for name in itertools.chain(ideas, numbered) if name not in self._taken)
            self._named[symbol] = next(free)
            self._taken.add(self._named[symbol])
        return self._named[symbol]

    def _words(self, form: str) -> list[str]:
        return [self._alphabet.terminal(symbol).name for symbol in form if symbol not in self._bodies]

    def _solid(self, form: str) -> str:
        """Without its spaces."""
        return "".join(symbol for symbol in form if self._words(symbol) != [" "])

    def _is_operator(self, symbol: str) -> bool:
        bodies = self._bodies.get(symbol, [symbol])
        return all(len(body) == 1 and _OPERATOR.fullmatch("".join(self._words(body))) for body in bodies)

    def _is_operation(self, body: str) -> bool:
        solid = self._solid(body)
        return len(solid) == 3 and self._is_operator(solid[1])

    def _is_word_class(self, head: str) -> bool:
        return all(len(body) == 1 and body not in self._bodies for body in self._bodies[head])

    def _ideas(self, head: str) -> Iterator[str]:
        """The most telling first."""
        bodies = self._bodies[head]
        if self._is_word_class(head):
            if self._is_operator(head):
                yield "Operator"
            yield _word_class(self._words("".join(bodies)))
            return
        bodies = list(map(self._solid, bodies))
        base = [body for body in bodies if head not in body]
        separators = _separators(head, bodies, base)
        if separators is not None and not any(map(self._is_operator, separators)):
            yield from (f"{name}List" for name in map(self.name, base[0]) if len(name) > 1)
            yield "List"
            return
        yield from self._roles(head, bodies, base, is_chain=separators is not None)
        # A word that few other heads have is the mark of this one.
        symbols = dict.fromkeys("".join(base + bodies))
        for symbol in sorted(symbols, key=lambda symbol: (symbol in self._bodies, self._heads_using[symbol])):
            if (symbol not in self._bodies or self._is_word_class(symbol)) and self.name(symbol):
                yield f"{self.name(symbol)}Phrase"
        yield "Item"

    def _roles(self, head: str, bodies: list[str], base: list[str], is_chain: bool) -> Iterator[str]:
        """What a programmer would call it."""
        words = self._words("".join(bodies))
        connectives = _CONNECTIVES.intersection(map(str.lower, words))
        is_markup = "<" in words and ">" in words and any(self._words(body[-1:]) == [">"] for body in bodies)
        if is_markup:
            yield "Element"
        elif any(map(_COMPARISON.fullmatch, words)) or len(connectives) > 1:
            yield from ("Condition", "Test")
        if is_chain or any(head in body and self._is_operation(body) for body in bodies):
            yield "Expression"
        if head in self._operands:
            yield from ("Term", "Factor", "Atom")
        openings = {body[:1] for body in base}
        if len(openings) == 1:
            yield from (_GROUPS.get(word) or _stem(word) for word in self._words(*openings))
        leaders = {body[0] for body in bodies if len(body) > 2}
        keywords = list(filter(_stem, self._words("".join(leaders))))
        if len(keywords) > 1 and _SIGNS_OF_STATEMENTS.intersection(words):
            yield "Statement"
        singles = [body for body in bodies if len(body) == 1]
        if len(singles) > 1 and "(" in words:
            yield from ("Expression", "Atom")


def _separators(head: str, bodies: list[str], base: list[str]) -> list[str] | None:
    """What stands between the items, if the head is a list of one kind of item."""
    if len(base) != 1 or len(bodies) == 1:
        return None
    (item,) = base
    longer = [body for body in bodies if body != item]
    if not all(head in (body[0], body[-1]) and item in body and len(body) <= len(item) + 2 for body in longer):
        return None
    joints = (body.strip(head).replace(item, "", 1) for body in longer)
    return [joint[0] for joint in joints if joint]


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
    if len(stems) > 2:
        return f"{stems[0]}Etc"
    return "Or".join(stems) or "Mark"
