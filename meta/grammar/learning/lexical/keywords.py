"""Keywords, and which of them are reserved: found by asking whether a word may stand where names do."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from meta.core.program_tokenizer import look
from meta.core.tokenizer import Tokenizer
from meta.grammar.learning.lexical.places import Oracle, sift

_VALUE_WORDS = "true", "True", "null", "nil", "None", "int", "this", "self", "super", "void"
"""If reserved, these still pass for a name in many places."""
_OTHER_WORDS = """
false False if else elif elsif elseif then end fi do done while until for foreach in of to by on as is or and not xor
mod div break continue return goto switch case default when unless repeat loop try catch except finally throw throws
raise rescue ensure assert def fn fun func function lambda proc let var val const local global nonlocal static final
class struct union enum interface trait impl type typedef extends implements new delete del import export from
use using package module namespace public private protected abstract native volatile transient synchronized extern
register inline signed unsigned auto char byte short long float double bool boolean sizeof typeof instanceof async
await yield with pass begin match where select all any strictfp restrict go map mut pub ref dyn _
"""
USUAL_WORDS = (*_VALUE_WORDS, *_OTHER_WORDS.split())
_MAX_SLOTS = 12
_MAX_CANDIDATES = 600
_GROUPS = 12
"""How many questions go to words that are probably names."""


class KnownKeywords:
    """Words that no other can stand for, in some places or in all. Those that ignore case are kept in capitals."""

    def __init__(self) -> None:
        self.reserved: dict[str, bool | None] = {}
        """For each keyword, whether it is reserved. None until there is a place to try it in."""
        self.is_needed: dict[tuple[str, str], bool] = {}
        """For each usage of a soft keyword, whether a name cannot stand there."""
        self.is_caseless: bool | None = None

    def __contains__(self, token: str) -> bool:
        return self.folded(token) in self.reserved

    def folded(self, token: str) -> str:
        return token.upper() if self.is_caseless and token.isidentifier() else token

    def usage(self, tokens: Sequence[str], at: int) -> tuple[str, str]:
        previous = self.folded(tokens[at - 1]) if at else ""
        return previous if previous in self.reserved else look(previous), self.folded(tokens[at])

    def is_literal(self, tokens: Sequence[str], at: int) -> bool:
        word = self.folded(tokens[at])
        return word in self.reserved and bool(self.reserved[word] or self.is_needed.get(self.usage(tokens, at)))

    def reserved_words(self) -> list[str]:
        return [word for word, is_reserved in self.reserved.items() if is_reserved]

    def candidates(self, texts: Sequence[str], spread: Counter[str]) -> list[str]:
        """Words that may be reserved, the likeliest first: the usual ones, then the examples', comments included."""
        counts = Counter(word for text in texts for word in dict.fromkeys(re.findall(r"\b[A-Za-z]+\b", text)))
        plain = [word for word, _ in counts.most_common() if word.islower() or word.isupper() or spread[word] > 2]
        spellings: dict[str, str] = {}
        for word in (*USUAL_WORDS, *sorted(plain, key=lambda word: not spread[word])[:_MAX_CANDIDATES]):
            spellings.setdefault(self.folded(word), word)
        return [word for word in spellings.values() if word not in self]


class Host(NamedTuple):
    """A valid text, and the places in it of one class's tokens, by their neighbours."""

    tokens: Sequence[str]
    slots: dict[tuple[str, str], list[int]]


class NamePlaces:
    """Tries words as names."""

    def __init__(self, host: Host, tokenizer: Tokenizer, ask: Oracle) -> None:
        self._host, self._tokenizer, self._ask = host, tokenizer, ask
        self._slots = [slots[0] for slots in host.slots.values()][:_MAX_SLOTS]
        # One name may not be allowed twice.
        if not self.takes(host.tokens[self._slots[0]]):
            self._slots = self._slots[:1]

    def takes(self, word: str) -> bool:
        return self._take(dict.fromkeys(self._slots, word))

    def refused(self, words: Sequence[str], reserved: Sequence[str]) -> list[str]:
        """Many words go into one question, each into a place that refuses even a reserved value or type."""
        witnesses = [word for word in words if word in _VALUE_WORDS and not self.takes(word)]
        slots: list[int] = []
        for group in sorted(self._host.slots.values(), key=len, reverse=True)[:_MAX_SLOTS]:
            if not any(self._take({group[0]: word}) for word in [*witnesses[:1], *witnesses[1:][-2:], *reserved][:3]):
                slots += group
        slots = slots or self._slots[:1]
        # Generation may hit on a short word, so those are tried in every kind of place.
        short = [word for word in words if word in USUAL_WORDS and len(word) <= 2]
        found = witnesses + [word for word in short if not self.takes(word)]
        rest = [word for word in words if word not in (*_VALUE_WORDS, *short)][
            : len(USUAL_WORDS) + _GROUPS * len(slots)
        ]
        if len(slots) == 1:  # a question for each word, which may then as well try it everywhere
            return found + [word for word in rest if not self.takes(word)]
        names: set[str] = set()
        for start in range(0, len(rest), len(slots)):
            placed = list(zip(slots, rest[start:], strict=False))
            names.update(word for _, word in sift(placed, lambda some: self._take(dict(some))))
        return found + [word for word in rest if word not in names]

    def _take(self, words: dict[int, str]) -> bool:
        return self._ask(self._tokenizer.join([words.get(at, token) for at, token in enumerate(self._host.tokens)]))
