"""The order in which the parts of a tokeniser are asked for."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from meta.core.program_tokenizer import ProgramTokenizer
from meta.grammar.learning.lexical.classes import Classes
from meta.grammar.learning.lexical.comments import comment_patterns
from meta.grammar.learning.lexical.layout import spaces_are_free, with_layout
from meta.grammar.learning.lexical.numerals import Numerals, find_numerals
from meta.grammar.learning.lexical.operators import seen_operators, unseen_operators
from meta.grammar.learning.lexical.patterns import Form, one_of
from meta.grammar.learning.lexical.places import Oracle, Place, Scan, places_of, scans
from meta.grammar.learning.lexical.strings import Strings

_PLACES = 5
_NAME_SIGNS = "-$"


class Discovery:
    """`tokenizer` is the best so far, and `classes` gets those of strings and numbers."""

    def __init__(self, texts: Sequence[str], ask: Oracle) -> None:
        self._texts, self._ask = texts, ask
        self.tokenizer = ProgramTokenizer()
        self.classes = Classes()
        self.strings = Strings()
        self.numerals: Numerals | None = None
        self.name_signs = ""
        self.spare: list[str] = []
        """Operators that no example has."""

    def run(self) -> None:
        ask = self._ask
        self._update(comments=comment_patterns(self._texts, ask))
        self.strings.find(self._texts, self.tokenizer, ask)
        self._update(strings=tuple(self.strings.patterns))
        if numerals := find_numerals(self._hosts(), ask):
            self.add_numerals(numerals)
        hosts = self._hosts()
        self.add_strings(self.strings.forms, hosts)
        free = spaces_are_free(hosts, ask)
        if free:
            self._find_name_signs(hosts)
            self._update(operators=tuple(seen_operators(self._hosts(), ask)))
            self.spare = unseen_operators(self.tokenizer.operators, self._hosts(), ask)
            self._update(operators=(*self.tokenizer.operators, *(sign for sign in self.spare if len(sign) > 1)))
        self.tokenizer = with_layout(self.tokenizer, self._hosts(), ask, free)

    def add_numerals(self, numerals: Numerals) -> None:
        self.numerals = numerals
        self._update(number=numerals.pattern)
        self.classes.add("INTEGER", numerals.whole)
        if numerals.real:
            self.classes.add("FLOAT", numerals.real)

    def add_strings(self, forms: Sequence[Form], hosts: Sequence[Scan]) -> None:
        """Forms share a class if each may stand where the other does, and next to it if it may stand next to itself."""
        groups: list[tuple[list[Form], list[Place]]] = []
        for form in sorted(forms, key=lambda form: len(form.specimen)):
            places = list(itertools.islice(places_of(re.compile(form.accepted).fullmatch, hosts, self._ask), _PLACES))
            for members, known in groups:
                if known and _are_alike(members[0].specimen, known, form.specimen, places):
                    members.append(form)
                    break
            else:
                groups.append(([form], places or self._borrowed(form, groups)))
        for members, _ in groups:
            self.classes.add("STRING", members)

    def _borrowed(self, form: Form, groups: Sequence[tuple[list[Form], list[Place]]]) -> list[Place]:
        places = (place for _, known in groups for place in known if place.fits(form.specimen))
        return list(itertools.islice(places, 1))

    def _find_name_signs(self, hosts: Sequence[Scan]) -> None:
        """Signs that may stand within a name, as in `font-size`."""
        counts = Counter(token for host in hosts for token in set(host.tokens))
        rare = places_of(lambda token: token.isidentifier() and counts[token] == 1, hosts, self._ask)
        places = list(itertools.islice((place for place in itertools.islice(rare, 9) if place.fits("zq")), 3))
        for sign in _NAME_SIGNS:
            if places and all(place.fits(f"zq{sign}q{sign}q") for place in places):
                parted = f"zq {sign} q", f"zq {sign}q", f"zq{sign} q"
                if any(not any(map(place.fits, parted)) for place in places):
                    self.name_signs += sign
        if self.name_signs:
            signs = one_of(self.name_signs).strip("[]")
            self._update(word=rf"[\w{signs}]+" if "-" not in signs else rf"\w[\w{signs}]*")

    def _update(self, **settings: object) -> None:
        self.tokenizer = self.tokenizer.replace(**settings)

    def _hosts(self) -> list[Scan]:
        return scans(self._texts, self.tokenizer)


def _are_alike(one: str, its_places: Sequence[Place], other: str, other_places: Sequence[Place]) -> bool:
    def verdicts() -> Iterator[bool]:
        home = its_places[0]
        yield not home.fits(f"{one} {one}") or home.fits(f"{one} {other}")
        yield from (place.fits(other) for place in its_places[: _PLACES if other_places else 2])
        yield from (place.fits(one) for place in other_places)

    return all(verdicts())
