"""The terminals of a sample of sentences: its words, and classes for its numbers."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from meta.core.sequences import thinned
from meta.grammar.model.symbols import Terminal, TokenClass
from meta.grammar.parsing.tokens import TerminalMatcher

_NUMBER = r"\d+(?:[.,]\d+)*"
_NOT_ONE = r"[02-9]|\d\d+|\d+(?:[.,]\d+)+"
_CLASSES = {"number": _NUMBER, "time": r"\d\d?:\d\d", "ordinal": r"\d+(?:st|nd|rd|th)", "date": r"\d+[-/]\d+[-/]\d+"}
_EXAMPLES = 8


class Vocabulary:
    """Numbers the terminals from 1. Those that are `given` are used where they match."""

    def __init__(
        self, sentences: Sequence[Sequence[str]], given: Iterable[Terminal] = (), with_classes: bool = True
    ) -> None:
        given = list(dict.fromkeys(given))
        known = TerminalMatcher(given)
        words = sorted({word for sentence in sentences for word in sentence if not known.terminals(word)})
        patterns = _CLASSES | ({"number": _NOT_ONE} if _is_one_apart(sentences) else {})
        classes = []
        for name, pattern in patterns.items() if with_classes else ():
            if members := [word for word in words if re.fullmatch(pattern, word)]:
                digit = "[0-9]" if "".join(members).isascii() else r"\d"
                examples = tuple(thinned(members, _EXAMPLES))
                # Generation keeps to the examples, since 3,071.5 degrees would be no help to anyone.
                wide = "(?P<undrawn>{})".format(pattern.replace(r"\d", digit))
                classes.append(TokenClass(name, "|".join([*map(re.escape, examples), wide]), examples))
        literals = [Terminal(word) for word in words if not any(terminal.matches(word) for terminal in classes)]
        self.terminals = [*given, *literals, *classes]
        self.number_of = {terminal: number for number, terminal in enumerate(self.terminals, 1)}
        self._matcher = TerminalMatcher(self.terminals)

    def numbered(self, sentence: Sequence[str]) -> tuple[int, ...] | None:
        """None if it has an unknown word."""
        matches = list(map(self._matcher.terminals, sentence))
        return tuple(self.number_of[terminals[0]] for terminals in matches) if all(matches) else None


def _is_one_apart(sentences: Sequence[Sequence[str]]) -> bool:
    """Whether 1 takes another form of a word than the other numbers do, as in `1 minute` and `5 minutes`."""
    following: dict[bool, set[str]] = defaultdict(set)
    for word, after in (pair for sentence in sentences for pair in itertools.pairwise(sentence)):
        if word.isdigit():
            following[word == "1"].add(after)
    own = following[True] - following[False]
    return any(word[:3] == other[:3] for word in own for other in following[False])
