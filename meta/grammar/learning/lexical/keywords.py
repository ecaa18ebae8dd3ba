"""Keywords, and which of them are reserved: found by asking whether a word may stand where names do."""

from collections.abc import Sequence
from typing import NamedTuple

from meta.core.tokenizer import Tokenizer
from meta.grammar.learning.lexical.places import Oracle, sift

VALUE_WORDS = ["true", "True", "null", "nil", "None", "int", "this", "self", "void"]
"""If reserved, these still pass for a name in many places."""
_OTHER_WORDS = """
false False if else elif elsif elseif then end fi do done while until for foreach in of to by on as is or and not xor
mod div break continue return goto switch case default when unless repeat loop try catch except finally throw throws
raise rescue ensure assert def fn fun func function lambda proc let var val const local global nonlocal static final
class struct union enum interface trait impl type typedef extends implements new delete del super import export from
use using package module namespace public private protected abstract native volatile transient synchronized extern
register inline signed unsigned auto char byte short long float double bool boolean sizeof typeof instanceof async
await yield with pass begin match where select all any strictfp restrict
"""
USUAL_WORDS = (*VALUE_WORDS, *_OTHER_WORDS.split())
_MAX_SLOTS = 12


class Host(NamedTuple):
    """A valid text, and the places in it of one class's tokens, by their neighbours."""

    tokens: Sequence[str]
    slots: dict[tuple[str, str], list[int]]

    def with_words(self, words: dict[int, str], tokenizer: Tokenizer) -> str:
        return tokenizer.join([words.get(at, token) for at, token in enumerate(self.tokens)])


class NamePlaces:
    """Tries words as names."""

    def __init__(self, host: Host, tokenizer: Tokenizer, ask: Oracle) -> None:
        self._host, self._tokenizer, self._ask = host, tokenizer, ask
        self._slots = [slots[0] for slots in host.slots.values()][:_MAX_SLOTS]
        # One name may not be allowed twice.
        if not self._take(dict.fromkeys(self._slots, host.tokens[self._slots[0]])):
            self._slots = self._slots[:1]

    def takes(self, word: str) -> bool:
        return self._take(dict.fromkeys(self._slots, word))

    def refused(self, words: Sequence[str]) -> list[str]:
        """Many words go into one question, each into a place that refuses even a reserved value or type."""
        witnesses = [word for word in words if word in VALUE_WORDS and not self.takes(word)]
        slots: list[int] = []
        for group in sorted(self._host.slots.values(), key=len, reverse=True)[:_MAX_SLOTS]:
            if not any(self._take({group[0]: word}) for word in witnesses[:1] + witnesses[1:][-2:]):
                slots += group
        slots = slots or self._slots[:1]
        rest = [word for word in words if word not in VALUE_WORDS]
        names = set()
        for start in range(0, len(rest), len(slots)):
            group = rest[start : start + len(slots)]
            names.update(sift(group, lambda some: self._take(dict(zip(slots, some, strict=False)))))
        return witnesses + [word for word in rest if word not in names]

    def _take(self, words: dict[int, str]) -> bool:
        return self._ask(self._host.with_words(words, self._tokenizer))
