"""The tokens of a language, found by asking an oracle: its tokeniser, keywords and token classes."""

import itertools
import random
from collections import Counter
from collections.abc import Iterable, Sequence

from meta.core.program_tokenizer import BRACKETS, DEDENT, INDENT, ProgramTokenizer
from meta.core.tokenizer import Tokenizer
from meta.grammar.learning.lexical.abstraction import FAIR_SIZE, Abstraction, Kinds
from meta.grammar.learning.lexical.brackets import Balance
from meta.grammar.learning.lexical.classes import Classes
from meta.grammar.learning.lexical.compounds import mended
from meta.grammar.learning.lexical.discovery import Discovery
from meta.grammar.learning.lexical.excerpts import excerpts
from meta.grammar.learning.lexical.patterns import Form, drawn
from meta.grammar.learning.lexical.places import JUNK, Oracle
from meta.grammar.lexing.text_tokenizer import is_token
from meta.grammar.model.raw_text import code_tokenizer_for
from meta.grammar.model.symbols import Terminal, TokenClass

_MAX_TEXTS = 200
_FEWEST_TEXTS = 2
_MAX_CHARACTERS = 400_000
_FIRST_TEXTS = 6
_DRAWN_TEXTS = 4
_MAX_REPAIRS = 3
_MAX_FAILED_REPAIRS = 6
_EXAMPLES = 5


class Lexicon:
    """Works by guesses from the start, and stays usable if a question raises an exception.

    `texts` are valid, shortest first. A `tokenizer` that is given cuts texts as it did.
    """

    def __init__(self, texts: Sequence[str], ask: Oracle, tokenizer: Tokenizer | None = None, seed: int = 0) -> None:
        self._texts, self._ask, self._rng = _bounded(texts), ask, random.Random(seed)
        self._is_given = tokenizer is not None
        self._discovery: Discovery | None = None
        self._failed_repairs = 0
        self._literals: dict[str, Terminal] = {}
        self.brackets: dict[Terminal, Terminal] = {}
        """Opening to closing, for those that nest in all examples."""
        self.spare: list[Terminal] = []
        """Operators and reserved words that the language has, and that the examples lack."""
        self._start(tokenizer or code_tokenizer_for([text[:2000] for text in self._texts]), Classes())

    @property
    def tokenizer(self) -> Tokenizer:
        """It is replaced whenever a text shows a new operator, or a keyword that ignores case."""
        return self._known.tokenizer

    def discover(self) -> None:
        """Find the tokeniser, the classes that a few examples show, and the reserved words."""
        self._texts = sorted([*excerpts(self._texts, self._ask), *self._texts], key=len)
        if not self._is_given:
            discovery = Discovery(self._texts, self._ask)
            discovery.run()
            self._discovery = discovery
            self._start(discovery.tokenizer, discovery.classes)
        known = self._known
        sizes = {text: len(self.tokenizer.split(text)) for text in self._texts}
        by_size = sorted(sizes, key=sizes.__getitem__)
        fair = [text for text in by_size if sizes[text] <= FAIR_SIZE]
        first = list(dict.fromkeys([*by_size[: _FIRST_TEXTS // 2], *fair[:: -(len(fair) // _FIRST_TEXTS + 1)]]))
        for text in first:
            self._kinds(text)
        if known.keywords.reserved.keys() - {" "}:
            known.find_reserved(known.keywords.candidates(self._texts, known.spread))
        for text in first:
            for _ in range(_DRAWN_TEXTS):
                if kinds := self._kinds(text):
                    known.check_draws(self.tokenizer.split(text), kinds)
        known.check_as_names()
        self._survey()
        spare = [*(self._discovery.spare if self._discovery else ()), *known.keywords.reserved_words()]
        self.spare = [
            self._literal(token) for token in spare if not known.spread[token] and is_token(token, self.tokenizer)
        ]

    def guess(self, text: str) -> tuple[Terminal, ...]:
        """The terminals of a text, by what is known. Every keyword is a literal."""
        tokens = self.tokenizer.split(text)
        terminals = {token: self._class(token) or self._literal(token) for token in set(tokens)}
        return tuple(map(terminals.__getitem__, tokens))

    def abstract(self, text: str) -> tuple[Terminal, ...]:
        """The terminals of a valid text: a class wherever its specimen keeps the text valid.

        `spell` makes a valid text of them, unless the tokeniser cannot write this text at all.
        """
        kinds = self._kinds(text)
        if kinds is None:
            return self.guess(text)
        return tuple(kinds.get(at) or self._literal(token) for at, token in enumerate(self.tokenizer.split(text)))

    def spell(self, terminals: Sequence[Terminal]) -> str | None:
        """A text of these terminals, or None if it would be cut into other tokens."""
        specimens = self._known.classes.specimens
        tokens = [
            terminal.name if type(terminal) is Terminal else (some := specimens[terminal.name])[at % len(some)]
            for at, terminal in enumerate(terminals)
        ]
        if self._discovery and self._discovery.preamble and tokens[:1] != [self._discovery.preamble]:
            return None
        tokenizer = self._known.tokenizer
        if type(tokenizer) is ProgramTokenizer and tokenizer.spaces_suffice:
            return " ".join(tokens)
        text = tokenizer.join(tokens)
        return text if tokenizer.split(text) == tokens else None

    def adopt(self, terminals: Iterable[Terminal]) -> None:
        """Take over the classes and keywords of an earlier grammar."""
        terminals, classes, keywords = list(terminals), self._known.classes, self._known.keywords
        for kind in terminals:
            if isinstance(kind, TokenClass) and kind.name not in classes.specimens:
                examples = [*kind.examples, *drawn(kind.pattern, self.tokenizer, self._rng, 4 * _EXAMPLES)]
                classes.adopt(kind, [Form(examples[0], kind.pattern, kind.pattern)], examples)
        words = [terminal.name for terminal in terminals if type(terminal) is Terminal]
        for word in (*words, *getattr(self.tokenizer, "caseless", ())):
            if classes.of(word) or word.isidentifier():
                keywords.reserved.setdefault(word, classes.of(word) is None)
                classes.avoid(word)

    def class_of(self, literal: Terminal) -> TokenClass | None:
        """The class that also matches a literal in the final grammar."""
        return None if self._known.keywords.reserved.get(literal.name) else self._known.classes.of(literal.name)

    def columns(self, text: str) -> list[int]:
        """For each token, its indentation if it is the first on its line, and otherwise -1."""
        tokenizer, columns, end = self.tokenizer, [], 0
        spans = iter(tokenizer.solid_spans(text)) if isinstance(tokenizer, ProgramTokenizer) else None
        for token in tokenizer.split(text):
            if token.isspace() or (spans and token in (INDENT, DEDENT)):
                columns.append(-1)
                continue
            start, stop = next(spans) if spans else (found := max(text.find(token, end), end), found + len(token))
            gap = text[end:start]
            columns.append(len(gap.rpartition("\n")[2].expandtabs()) if "\n" in gap or not end else -1)
            end = stop
        return columns

    def unseen(self, before: Sequence[Terminal], seen: TokenClass, after: Sequence[Terminal]) -> list[TokenClass]:
        """The classes that no example has, and that may stand in the place of `seen`."""
        known, text = self._known, self.spell([*before, seen, *after])
        if text is None:
            return []
        place = known.place(self.tokenizer.split(text), len(before))
        if self._discovery and isinstance(self.tokenizer, ProgramTokenizer) and not place.fits(JUNK):
            known.tokenizer = self._discovery.explore(place, self.tokenizer)
        used = {*map(self._class, known.spread), *known.hosts}
        trials = {kind: self.spell([*before, kind, *after]) for kind in known.classes.kinds if kind not in used}
        return [kind for kind, trial in trials.items() if trial is not None and self._ask(trial)]

    def final(self, kind: TokenClass) -> TokenClass:
        """The class as it goes into the grammar. Its examples are made up."""
        pattern = self._known.pattern(kind)
        examples = self._known.draw(kind, random.Random(pattern), _EXAMPLES)
        return TokenClass(kind.name, pattern, tuple(dict.fromkeys(examples)))

    def _start(self, tokenizer: Tokenizer, classes: Classes) -> None:
        self._known = Abstraction(tokenizer, classes, self._ask, self._rng)
        if not isinstance(tokenizer, ProgramTokenizer) or self._is_given:
            self._known.keywords.is_caseless = bool(getattr(tokenizer, "caseless", ()))
        self._survey()

    def _survey(self) -> None:
        examples = [self.tokenizer.split(text) for text in self._texts]
        spread = self._known.spread = Counter(token for tokens in examples for token in dict.fromkeys(tokens))
        pairs = [pair for pair in (*BRACKETS.items(), (INDENT, DEDENT)) if spread[pair[0]]]
        nesting = [pair for pair in pairs if Balance.of(examples, *pair).is_perfect]
        self.brackets = {self._literal(opening): self._literal(closing) for opening, closing in nesting}

    def _literal(self, token: str) -> Terminal:
        if token not in self._literals:
            self._literals[token] = Terminal(token)
        return self._literals[token]

    def _class(self, token: str) -> TokenClass | None:
        return None if token in self._known.keywords else self._known.classes.of(token)

    def _kinds(self, text: str) -> Kinds | None:
        """None if the tokeniser cuts the text wrongly, and cannot be repaired."""
        known = self._known
        if (kinds := known.at_once(self.tokenizer.split(text))) is not None:
            return kinds
        if not self._rewrites(self.tokenizer, text) and not self._repair(text):
            return None
        return known.in_full(self.tokenizer.split(text))

    def _rewrites(self, tokenizer: Tokenizer, text: str) -> bool:
        return self._ask(tokenizer.join(tokenizer.split(text)))

    def _repair(self, text: str) -> bool:
        """Whether the tokeniser could be made to keep together all that must touch. If not, it stays as it was."""
        tokenizer = self.tokenizer
        if self._is_given or not isinstance(tokenizer, ProgramTokenizer) or " " not in tokenizer.skip:
            return False
        if self._failed_repairs >= _MAX_FAILED_REPAIRS or not self._ask(text):
            return False
        for _ in range(_MAX_REPAIRS):
            tokenizer = mended(tokenizer, text, self._texts, self._ask)
            if self._rewrites(tokenizer, text):
                self._known.tokenizer, self._failed_repairs = tokenizer, 0
                return True
        self._failed_repairs += 1
        return False


def _bounded(texts: Sequence[str]) -> list[str]:
    """The shortest, and others spread over the rest, up to a total size."""
    some = [*texts[: _MAX_TEXTS // 2], *texts[_MAX_TEXTS // 2 :: len(texts) // (_MAX_TEXTS // 2) + 1]]
    count = sum(size <= _MAX_CHARACTERS for size in itertools.accumulate(map(len, some)))
    return some[: max(count, _FEWEST_TEXTS)]
