"""Classes of words by their shape and ending, which stand in for the words that a treebank lacks."""

import re
import string
from collections.abc import Iterable

from meta.core.sequences import gathered, thinned
from meta.grammar.model.symbols import TokenClass

_LONGEST_ENDING = 4
_LEAST_WORDS = 12
_MAX_CLASSES = 250
_EXAMPLES = 3
_TRUST_A_LETTER = 2.0
_HALF_TRUSTED = 60
"""A class of so many words has half the weight of a large one."""
_LAST_RESORT = 0.001


class WordClasses:
    """Learned from the rare words, which are the most like unseen ones. A word has one shape, and nested endings."""

    def __init__(self, rare_words: Iterable[str]) -> None:
        words = sorted(rare_words)
        capitals = "".join(sorted({word[0] for word in words if word[:1].isupper()} - set(string.ascii_uppercase)))
        plain, capital = r"(?!.*\d)", f"[A-Z{capitals}]"
        self._shapes = {
            "number": r"(?=.*\d)",
            "sign": r"(?!.*\w)",
            "Word": rf"{plain}(?={capital})",
            "hyphenated": rf"{plain}(?!{capital})(?=.*\w)(?=.*-)",
            "word": rf"{plain}(?!{capital})(?=.*\w)(?!.*-)",
        }
        self._shape_finder = re.compile(
            "|".join(f"(?P<{name}>{test})" for name, test in self._shapes.items()), re.DOTALL
        )
        members = gathered((key, word) for word in words for key in self._keys(word))
        common = sorted(members, key=lambda key: (bool(key[1]), -len(members[key])))[:_MAX_CLASSES]
        self._classes = {
            (shape, ending): TokenClass(
                f"<{shape}{'-' * bool(ending)}{ending}>",
                f"(?s){self._shapes.get(shape, '')}.+{re.escape(ending)}",
                tuple(thinned(members[shape, ending], _EXAMPLES)),
            )
            for shape, ending in common
            if not ending or len(members[shape, ending]) >= _LEAST_WORDS
        }
        self._weights = {
            key: _TRUST_A_LETTER ** (len(key[1]) - 1) * len(members[key]) / (len(members[key]) + _HALF_TRUSTED)
            for key in self._classes
        } | {("any", ""): _LAST_RESORT}

    def of(self, word: str) -> dict[TokenClass, float]:
        """The word's classes, from the widest to the narrowest, each with the weight that its evidence should have."""
        return {self._classes[key]: self._weights[key] for key in self._keys(word) if key in self._classes}

    def coarse(self, word: str) -> TokenClass:
        """The word's class by its shape and last letter, or failing that a wider one."""
        return list(self.of(word))[:3][-1]

    def _keys(self, word: str) -> list[tuple[str, str]]:
        found = self._shape_finder.match(word)
        assert found and found.lastgroup, "the shapes cover every word"
        endings = [word[-length:] for length in range(1, min(len(word), _LONGEST_ENDING + 1))]
        return [("any", ""), *((found.lastgroup, ending) for ending in ["", *filter(str.isalpha, endings)])]
