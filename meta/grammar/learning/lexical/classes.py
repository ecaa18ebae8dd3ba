"""The token classes of a language as they are found: disjoint, each with plain specimens for questions."""

import itertools
import re
import string
from collections.abc import Collection, Iterator, Sequence

from meta.core.sequences import numberings
from meta.grammar.learning.lexical.patterns import Form, pattern_of
from meta.grammar.model.symbols import TokenClass

_SPECIMENS = 997
_LAST_WORD = re.compile(r"(.*?)(\w+)(\W*)", re.DOTALL)


class Classes:
    """A token belongs to the first class that matches it. A class keeps its symbol while its pattern grows."""

    def __init__(self) -> None:
        self.kinds: list[TokenClass] = []
        self.specimens: dict[str, list[str]] = {}
        """By the name of the class."""
        self._forms: dict[TokenClass, list[Form]] = {}
        self._matchers: dict[TokenClass, re.Pattern[str]] = {}
        self._of: dict[str, TokenClass | None] = {}

    def add(self, name: str, forms: Sequence[Form], examples: Sequence[str] = (), first: bool = False) -> TokenClass:
        kind = TokenClass(next(free for free in numberings(name) if free not in self.specimens), pattern_of(forms))
        self.adopt(kind, forms, examples, first)
        return kind

    def adopt(self, kind: TokenClass, forms: Sequence[Form], examples: Sequence[str], first: bool = False) -> None:
        self.kinds.insert(0 if first else len(self.kinds), kind)
        self._set(kind, forms)
        self.specimens[kind.name] = self._specimens(kind, examples or [forms[0].specimen])
        for other in self.kinds[1:] if first else ():
            if any(self.of(token) is not other for token in self.specimens[other.name]):
                self.specimens[other.name] = self._specimens(other, self.specimens[other.name])

    def widen(self, kind: TokenClass, forms: Sequence[Form]) -> None:
        self._set(kind, [*self._forms[kind], *forms])

    def has_lesser_forms(self, kind: TokenClass) -> bool:
        return len(self._forms[kind]) > 1

    def stop_drawing(self, kind: TokenClass, token: str) -> bool:
        """Whether the token is of a lesser form, which from now on is accepted but not generated."""
        first, *others = self._forms[kind]
        if not others or re.fullmatch(first.drawn, token):
            return False
        kept = [form._replace(drawn=first.drawn) if re.fullmatch(form.drawn, token) else form for form in others]
        self._set(kind, [first, *kept])
        return True

    def draw_only(self, kind: TokenClass, pattern: str) -> None:
        first, *others = self._forms[kind]
        self._set(kind, [first._replace(drawn=pattern), *others])

    def of(self, token: str) -> TokenClass | None:
        if token not in self._of:
            self._of[token] = next((kind for kind in self.kinds if self._matchers[kind].fullmatch(token)), None)
        return self._of[token]

    def avoid(self, keyword: str) -> None:
        """It is no longer a specimen."""
        if kind := self.of(keyword):
            specimens = self.specimens[kind.name]
            self.specimens[kind.name] = [token for token in specimens if token != keyword] or specimens

    def pattern(self, kind: TokenClass, reserved: Collection[str], caseless: bool) -> str:
        """Without the reserved words, and without the tokens of classes that come before it."""
        own = self._matchers[kind]
        words = "|".join(re.escape(word) for word in sorted(reserved) if own.fullmatch(word))
        excluded = [f"(?i:{words})" if caseless else words] if words else []
        for other in self.kinds[: self.kinds.index(kind)]:
            if any(map(own.fullmatch, self.specimens[other.name][:9])):
                excluded.append(self._matchers[other].pattern.replace("(?P<undrawn>", "(?:"))
        return f"(?!(?:{'|'.join(excluded)})\\Z){own.pattern}" if excluded else own.pattern

    def _set(self, kind: TokenClass, forms: Sequence[Form]) -> None:
        self._forms[kind] = list(forms)
        self._matchers[kind] = re.compile(pattern_of(forms))
        self._of.clear()

    def _specimens(self, kind: TokenClass, examples: Sequence[str]) -> list[str]:
        """Many different ones if can be: the first example, with its last word counted up."""
        if parts := _LAST_WORD.fullmatch(examples[0]):
            for words in _series(parts[2]):
                tokens = (parts[1] + word + parts[3] for word in itertools.islice(words, _SPECIMENS))
                own = list(itertools.takewhile(lambda token: self.of(token) is kind, tokens))
                if len(own) >= len(string.digits) - 1:
                    return own
        return [token for token in examples if self.of(token) is kind][:4] or [examples[0]]


def _series(model: str) -> Iterator[Iterator[str]]:
    """Words that no language reserves."""
    if model[0].isdecimal():
        for start in "", "1", "4", "7", "10", "100", "1000", "100000":
            yield (start + digit for digit in "123456789")
        return
    for initial in "xX":
        yield (f"{initial}{number}" for number in itertools.count(1))
    for initial, letters in ("q", string.ascii_lowercase), ("Q", string.ascii_lowercase), ("Q", string.ascii_uppercase):
        tails = itertools.chain(letters, map("".join, itertools.product(letters, repeat=2)))
        yield (initial + tail for tail in tails)
    yield iter(string.ascii_lowercase)
    yield iter(string.ascii_uppercase)
