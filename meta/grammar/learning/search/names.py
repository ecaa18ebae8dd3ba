"""Names for learned symbols that tell what they stand for."""

import itertools
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from meta.grammar.learning.search.alphabet import Alphabet
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Terminal

_OPERATOR = re.compile(r"[-+*/%^<>=!&|~]+|and|or|AND|OR")
_GROUPS = {"(": "Parens", "[": "Brackets", "{": "Block"}
_LONGEST_STEM = 14


def names(bodies: Mapping[str, list[str]], alphabet: Alphabet, earlier: Grammar[Any] | None) -> dict[str, str]:
    """A distinct name for each head. The first is the start."""
    named = _inherited(bodies, alphabet, earlier) if earlier else {}
    named.setdefault(next(iter(bodies)), "S" if "S" not in named.values() else "Start")
    taken = {*named.values(), *(terminal.name for terminal in alphabet.terminals)}
    describer = _Describer(bodies, alphabet)
    for head in bodies:
        if head not in named:
            stem = describer.describe(head)
            choices = itertools.chain([stem], (f"{stem}{number}" for number in itertools.count(2)))
            named[head] = next(name for name in choices if name not in taken)
            taken.add(named[head])
    return named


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


class _Describer:
    def __init__(self, bodies: Mapping[str, list[str]], alphabet: Alphabet) -> None:
        self._bodies, self._alphabet = bodies, alphabet
        self._known: dict[str, str] = {}

    def describe(self, symbol: str) -> str:
        if symbol not in self._bodies:
            return _stem(self._alphabet.terminal(symbol).name)
        if symbol not in self._known:
            self._known[symbol] = ""  # for a symbol that is being described already
            self._known[symbol] = self._by_shape(symbol) or "Phrase"
        return self._known[symbol]

    def _words(self, body: str) -> list[str]:
        return [self._alphabet.terminal(symbol).name for symbol in body if symbol not in self._bodies]

    def _is_operator(self, symbol: str) -> bool:
        bodies = self._bodies.get(symbol, [symbol])
        return all(len(body) == 1 and _OPERATOR.fullmatch("".join(self._words(body))) for body in bodies)

    def _by_shape(self, head: str) -> str:
        bodies = self._bodies[head]
        if all(len(body) == 1 and body not in self._bodies for body in bodies):
            return "Operator" if self._is_operator(head) else _word_class(self._words("".join(bodies)))
        base = [body for body in bodies if head not in body]
        steps = [body for body in bodies if head in body[:1] + body[-1:]]
        if len(base) == 1 and steps and len(base) + len(steps) == len(bodies):
            extras = [step.strip(head) for step in steps]
            if all(base[0] in extra and len(extra) <= len(base[0]) + 1 for extra in extras):
                joints = "".join(extra.replace(base[0], "", 1) for extra in extras)
                if joints and all(map(self._is_operator, joints)):
                    return "Expression"
                item = self.describe(base[0][0]) if len(base[0]) == 1 else ""
                return f"{item}List" if item and not item.endswith("List") else "List"
        if any(
            head == body[-1] and len(body) == 3 and body[0] == owner and self._is_operator(body[1])
            for owner, own in self._bodies.items()
            for body in own
            if body and owner != head
        ):
            return "Term"
        return self._by_words(head, base or bodies)

    def _by_words(self, head: str, bodies: list[str]) -> str:
        """After the word that most of its rules hold, the earlier in them the better."""
        votes = Counter[str]()
        for body in bodies:
            for place, symbol in enumerate(body):
                votes[self.describe(symbol)] += 4 if place == 0 else 3 - (symbol in self._bodies)
        del votes[""]
        openings = {"".join(self._words(body[:1])) for body in bodies}
        if len(openings) == 1 and (group := _GROUPS.get(openings.pop())):
            return group
        stem = votes.most_common(1)[0][0] if votes else ""
        if all(len(body) > 1 and self.describe(body[0]) == stem and body[0] not in self._bodies for body in bodies):
            return stem
        if len(bodies) > 2 and sum(len(body) == 1 for body in bodies) > 1 and not stem.endswith("Phrase"):
            return "Item"
        return re.sub("(Phrase|List)$", "", stem) + "Phrase"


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
