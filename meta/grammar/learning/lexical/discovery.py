"""The order in which the parts of a tokeniser are asked for."""

import re
from collections import Counter
from collections.abc import Sequence

from meta.core.program_tokenizer import ProgramTokenizer
from meta.grammar.learning.lexical.classes import Classes
from meta.grammar.learning.lexical.comments import comment_patterns
from meta.grammar.learning.lexical.layout import directives, spaces_are_free, with_layout
from meta.grammar.learning.lexical.markup import TAG, TEXT, is_markup, markup_tokenizer
from meta.grammar.learning.lexical.names import word_pattern
from meta.grammar.learning.lexical.numerals import Numerals, find_numerals, numerals_at, takes_numbers
from meta.grammar.learning.lexical.operators import Operators
from meta.grammar.learning.lexical.places import JUNK, Oracle, Place, Scan, scans
from meta.grammar.learning.lexical.strings import Strings


class Discovery:
    """Finds a tokeniser, and the classes of its strings and numbers. Each step cuts the examples anew."""

    def __init__(self, texts: Sequence[str], ask: Oracle) -> None:
        self._texts, self._ask = texts, ask
        self._strings = Strings(ask)
        self.tokenizer = ProgramTokenizer()
        self.classes = Classes()
        self.spare: list[str] = []
        """Operators that no example has."""
        self.preamble = ""
        """The token with which code begins, if any text at all is valid without it."""

    def run(self) -> None:
        ask = self._ask
        if is_markup(self._texts, ask):
            self.tokenizer = markup_tokenizer()
            self.classes.add("TAG", [TAG])
            self.classes.add("TEXT", [TEXT])
            self._find_strings()
            return
        self._find_preamble()
        self._update(comments=comment_patterns(self._texts, ask))
        self._find_strings()
        self._update(comments=(*self.tokenizer.comments, *directives(self._hosts(), ask)))
        if numerals := find_numerals(self._hosts(), ask):
            self._add_numerals(numerals)
        hosts = self._hosts()
        is_free = spaces_are_free(hosts, ask)
        if is_free:
            self._update(word=word_pattern(hosts, ask))
            self._find_operators()
        self.tokenizer = with_layout(self.tokenizer, self._hosts(), ask, is_free)

    def explore(self, place: Place, tokenizer: ProgramTokenizer) -> ProgramTokenizer:
        """Look for strings and numbers in this place, if the examples had none."""
        self.tokenizer = tokenizer
        if tokenizer.tags:
            return tokenizer
        if not tokenizer.strings:
            self._strings.explore(place)
            self._update(strings=self._strings.patterns())
            for name, forms in self._strings.classes([]):
                self.classes.add(name, forms)
        if self.classes.of("7") is None and takes_numbers(place):
            self._add_numerals(numerals_at(place))
        return self.tokenizer

    def _find_strings(self) -> None:
        self._strings.find(self._texts, self.tokenizer)
        self._update(strings=self._strings.patterns())
        for name, forms in self._strings.classes(self._hosts()):
            self.classes.add(name, forms)

    def _find_preamble(self) -> None:
        starts = Counter(found[0] for text in self._texts if (found := re.match(r"[^\w\s]+\w*(?=\s)", text)))
        for start, count in starts.most_common(1):
            if count > len(self._texts) / 2 and self._ask(JUNK) and not self._ask(start + JUNK):
                self.preamble = start
                self._update(operators=(start,))

    def _add_numerals(self, numerals: Numerals) -> None:
        self._update(number=numerals.pattern)
        self.classes.add("INTEGER", numerals.whole)
        if numerals.real:
            self.classes.add("FLOAT", numerals.real)

    def _find_operators(self) -> None:
        operators = Operators(self._hosts(), self._ask)
        operators.find()
        self.spare = [sign for sign in operators.unseen if self.tokenizer.split(sign)]  # not the marks of comments
        signs = [sign for sign in (*self.tokenizer.operators, *operators.seen, *self.spare) if len(sign) > 1]
        self._update(operators=tuple(sorted(set(signs))), tight=tuple(operators.tight))
        if operators.open:
            self._update(compounds=(operators.open.accepted,))
            self.classes.add("OPERATOR", [operators.open])

    def _update(self, **settings: object) -> None:
        self.tokenizer = self.tokenizer.replace(**settings)

    def _hosts(self) -> list[Scan]:
        return scans(self._texts, self.tokenizer)
