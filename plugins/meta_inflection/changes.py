"""What turns one word into another, as changes at its two ends."""

import difflib
from typing import NamedTuple

from rapidfuzz.distance import Prefix


class Change(NamedTuple):
    """`prefix*suffix -> new_prefix*new_suffix`, where the star is the longest stretch that the words share."""

    prefix: str
    suffix: str
    new_prefix: str
    new_suffix: str

    @classmethod
    def between(cls, source: str, target: str) -> "Change":
        start, new_start, size = 0, 0, Prefix.similarity(source, target)
        if 2 * size < min(len(source), len(target)):
            start, new_start, size = difflib.SequenceMatcher(None, source, target, autojunk=False).find_longest_match()
        return cls(source[:start], source[start + size :], target[:new_start], target[new_start + size :])

    def applied(self, word: str) -> str | None:
        """None if the word does not fit."""
        end = len(word) - len(self.suffix)
        if end <= len(self.prefix) or not (word.endswith(self.suffix) and word.startswith(self.prefix)):
            return None
        return self.new_prefix + word[len(self.prefix) : end] + self.new_suffix
