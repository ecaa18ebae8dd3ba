"""The tokens of a language, found by asking an oracle: its tokeniser, keywords and token classes."""

import itertools
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from meta.core.program_tokenizer import BRACKETS, DEDENT, INDENT, ProgramTokenizer
from meta.core.tokenizer import Tokenizer
from meta.grammar.learning.lexical.classes import Classes
from meta.grammar.learning.lexical.discovery import Discovery
from meta.grammar.learning.lexical.keywords import USUAL_WORDS, Host, NamePlaces
from meta.grammar.learning.lexical.numerals import numerals_at
from meta.grammar.learning.lexical.operators import with_compounds
from meta.grammar.learning.lexical.patterns import Form, drawn, group_of, one_of
from meta.grammar.learning.lexical.places import Oracle, Place, look, sift
from meta.grammar.learning.lexical.probing import Probe
from meta.grammar.model.raw_text import code_tokenizer_for
from meta.grammar.model.symbols import Terminal, TokenClass

_MAX_TEXTS = 200
_MAX_CHARACTERS = 300_000
_FIRST_TEXTS = 6
_HOST_TOKENS = 400
_MAX_CANDIDATES = 600
_EXAMPLES = 5
_SOLID = re.compile(r"[\w\"'` ]|.{4}")
"""Tokens that may belong to a class."""


class Lexicon:
    """Works by guesses from the start, and stays usable if a question raises an exception.

    `texts` are valid, shortest first. A `tokenizer` that is given stays as it is.
    """

    def __init__(self, texts: Sequence[str], ask: Oracle, tokenizer: Tokenizer | None = None, seed: int = 0) -> None:
        self._texts, self._ask, self._chance = _bounded(texts), ask, random.Random(seed)
        self._is_fixed = tokenizer is not None
        self.tokenizer: Tokenizer = tokenizer or code_tokenizer_for(self._texts)
        self.brackets: dict[Terminal, Terminal] = {}
        """Opening to closing, for those that nest in all examples."""
        self.spare: list[Terminal] = []
        """Operators and reserved words that the language has, and that the examples lack."""
        self._classes = Classes()
        self._discovery: Discovery | None = None
        self._keywords: dict[str, bool | None] = {}
        """Whether each is reserved. None until there is a place to try it in."""
        self._is_needed: dict[tuple[str, str], bool] = {}
        """Whether a name cannot stand for a soft keyword, by the token before it."""
        self._names: set[str] = set()
        self._hosts: dict[TokenClass, Host] = {}
        self._is_caseless: bool | None = None
        self._literals: dict[str, Terminal] = {}
        self._spread: Counter[str] = Counter()
        self._survey()

    def discover(self) -> None:
        """Find the tokeniser, the classes that the shortest examples show, and the reserved words."""
        if not self._is_fixed:
            discovery = Discovery(self._texts, self._ask)
            discovery.run()
            self._discovery, self.tokenizer, self._classes = discovery, discovery.tokenizer, discovery.classes
            self._survey()
        by_size = sorted(self._texts, key=lambda text: len(self.tokenizer.split(text)))
        fair = [text for text in by_size if len(self.tokenizer.split(text)) <= _HOST_TOKENS]
        for text in dict.fromkeys([*by_size[: _FIRST_TEXTS // 2], *fair[:: -(len(fair) // _FIRST_TEXTS + 1)]]):
            self.abstract(text)
        self._find_reserved_words()
        self._survey()
        words = [word for word, is_reserved in self._keywords.items() if is_reserved]
        spare = [*(self._discovery.spare if self._discovery else ()), *words]
        self.spare = [self._literal(token) for token in spare if not self._spread[token]]

    def guess(self, text: str) -> tuple[Terminal, ...]:
        """The terminals of a text, by what is known. Every keyword is a literal."""
        tokens = self.tokenizer.split(text)
        terminals = {token: self._kind(token) or self._literal(token) for token in set(tokens)}
        return tuple(map(terminals.__getitem__, tokens))

    def abstract(self, text: str) -> tuple[Terminal, ...]:
        """The terminals of a valid text: a class wherever its specimen keeps the text valid.

        `spell` makes a valid text of them, unless the tokeniser cannot write this text at all.
        """
        tokens = self.tokenizer.split(text)
        kinds = dict(self._candidates(tokens))
        unknown = any(self._may_be_new(token) for token in set(tokens))
        if unknown or not self._is_valid(tokens, kinds):
            if not self._ask(self.tokenizer.join(tokens)):
                if not self._mend(text):
                    return self.guess(text)
                return self.abstract(text)
            self._find_classes(tokens)
            kinds = self._renamed(tokens)
        self._remember(tokens, kinds)
        folded = self.tokenizer.split(text)
        return tuple(kinds.get(at) or self._literal(token) for at, token in enumerate(folded))

    def spell(self, terminals: Sequence[Terminal]) -> str | None:
        """A text of these terminals, or None if it would be cut into other tokens."""
        specimens = self._classes.specimens
        tokens = [
            terminal.name if type(terminal) is Terminal else (some := specimens[terminal.name])[at % len(some)]
            for at, terminal in enumerate(terminals)
        ]
        tokenizer = self.tokenizer
        if type(tokenizer) is ProgramTokenizer and tokenizer.separator == " ":
            return " ".join(tokens)
        text = tokenizer.join(tokens)
        return text if tokenizer.split(text) == tokens else None

    def adopt(self, terminals: Iterable[Terminal]) -> None:
        """Take over the classes and keywords of an earlier grammar."""
        terminals = list(terminals)
        for kind in terminals:
            if isinstance(kind, TokenClass) and kind.name not in self._classes.specimens:
                examples = sorted(kind.examples or drawn(kind.pattern, self.tokenizer, self._chance, 9), key=len)
                self._classes.adopt(kind, [Form(examples[0], kind.pattern, kind.pattern)], examples)
        for terminal in terminals:
            if type(terminal) is Terminal and _SOLID.match(terminal.name):
                self._keywords.setdefault(terminal.name, self._classes.of(terminal.name) is None)
                self._classes.avoid(terminal.name)
        self._is_caseless = bool(getattr(self.tokenizer, "caseless", ())) or None

    def class_of(self, literal: Terminal) -> TokenClass | None:
        """The class that also matches a literal in the final grammar."""
        return None if self._keywords.get(literal.name) else self._classes.of(literal.name)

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
        text = self.spell([*before, seen, *after])
        if text is None:
            return []
        tokens = self.tokenizer.split(text)
        self._explore(self._place(tokens, len(before)))
        used = {self._kind(token) for token in self._spread} | set(self._hosts)
        trials = {kind: self.spell([*before, kind, *after]) for kind in self._classes.kinds if kind not in used}
        return [kind for kind, trial in trials.items() if trial is not None and self._ask(trial)]

    def final(self, kind: TokenClass) -> TokenClass:
        """The class as it goes into the grammar. Its examples are made up."""
        reserved = [word for word, is_reserved in self._keywords.items() if is_reserved]
        pattern = self._classes.pattern(kind, reserved, bool(self._is_caseless))
        examples = drawn(pattern, self.tokenizer, random.Random(pattern), _EXAMPLES)
        return TokenClass(kind.name, pattern, tuple(dict.fromkeys(examples)))

    def _survey(self) -> None:
        examples = [self.tokenizer.split(text) for text in self._texts]
        self._spread = Counter(token for tokens in examples for token in dict.fromkeys(tokens))
        pairs = [pair for pair in (*BRACKETS.items(), (INDENT, DEDENT)) if self._spread[pair[0]]]
        nesting = [pair for pair in pairs if all(_nests(tokens, *pair) for tokens in examples)]
        self.brackets = {self._literal(opening): self._literal(closing) for opening, closing in nesting}

    def _literal(self, token: str) -> Terminal:
        if token not in self._literals:
            self._literals[token] = Terminal(token)
        return self._literals[token]

    def _kind(self, token: str) -> TokenClass | None:
        return None if token in self._keywords else self._classes.of(token)

    def _may_be_new(self, token: str) -> bool:
        if token in self._keywords or token in (INDENT, DEDENT):
            return False
        return self._classes.of(token) is None and _SOLID.match(token) is not None

    def _folded(self, token: str) -> str:
        return token.upper() if self._is_caseless and token.isidentifier() else token

    def _usage(self, tokens: Sequence[str], at: int) -> tuple[str, str]:
        previous = self._folded(tokens[at - 1]) if at else ""
        return previous if previous in self._keywords else look(previous), self._folded(tokens[at])

    def _candidates(self, tokens: Sequence[str]) -> Iterable[tuple[int, TokenClass]]:
        for at, token in enumerate(tokens):
            kind, word = self._classes.of(token), self._folded(token)
            if kind and not (
                word in self._keywords and (self._keywords[word] or self._is_needed.get(self._usage(tokens, at)))
            ):
                yield at, kind

    def _spelt(self, tokens: Sequence[str], kinds: dict[int, TokenClass]) -> list[str]:
        spelt = list(tokens)
        for at, kind in kinds.items():
            specimens = self._classes.specimens[kind.name]
            spelt[at] = specimens[at % len(specimens)]
        return spelt

    def _is_valid(self, tokens: Sequence[str], kinds: dict[int, TokenClass]) -> bool:
        return self._ask(self.tokenizer.join(self._spelt(tokens, kinds)))

    def _place(self, tokens: Sequence[str], at: int) -> Place:
        before, _, after = self.tokenizer.join([*tokens[:at], "\0\0", *tokens[at + 1 :]]).partition("\0\0")
        return Place(before, after, self._ask)

    def _mend(self, text: str) -> bool:
        """Whether the tokeniser could be changed, to keep together what it had parted."""
        tokenizer = self.tokenizer
        if self._is_fixed or not isinstance(tokenizer, ProgramTokenizer) or " " not in tokenizer.skip:
            return False
        if self._ask(text):
            self.tokenizer = with_compounds(tokenizer, text, self._ask)
        return self.tokenizer.split(text) != tokenizer.split(text) or self.tokenizer != tokenizer

    def _find_classes(self, tokens: Sequence[str]) -> None:
        """Rare tokens come first, as keywords are not rare."""
        places = {token: at for at, token in enumerate(tokens)}
        for token in sorted(places, key=lambda token: (token in USUAL_WORDS, self._spread[token])):
            if self._may_be_new(token) and not self._find_class(tokens, places[token]):
                self._keywords[token] = None

    def _find_class(self, tokens: Sequence[str], at: int) -> bool:
        token, place = tokens[at], self._place(tokens, at)
        if not any(map(place.fits, _variants(token))):
            return False
        found = Probe(place.fits, self.tokenizer, self._chance).token_class(token)
        if found is None:
            return False
        form = Form(token, found.pattern, found.pattern)
        if found.pattern == "[0-9A-Z_a-z]+" and self._classes.of("7"):
            form = Form(token, *["[A-Z_a-z][0-9A-Z_a-z]*"] * 2)
        if form.drawn.endswith("[0-9A-Z_a-z]*") and token.isidentifier():
            form = self._wider_names(form, place)
        classes = self._classes
        if classes.of(token) is None:
            for kind in classes.kinds:
                specimen = classes.specimens[kind.name][0]
                if look(specimen) == look(token) and re.fullmatch(form.accepted, specimen):
                    classes.widen(kind, [form])
                    return True
        classes.add(found.name, [form], found.examples, first=classes.of(token) is not None)
        return True

    def _wider_names(self, form: Form, place: Place) -> Form:
        """Letters beyond ASCII, and signs, are accepted where they may stand, but are not generated."""
        signs = one_of(self._discovery.name_signs).strip("[]") if self._discovery and self._discovery.name_signs else ""
        if not (signs or place.fits("qé")):
            return form
        first = form.drawn.removesuffix("[0-9A-Z_a-z]*")
        others = [r"[^\W\x00-\x7f]"] * place.fits("éq") + [r"\$"] * ("$" in signs and place.fits("$q"))
        within = r"\w" if place.fits("qé") else "0-9A-Z_a-z"
        return form._replace(accepted=f"(?:{'|'.join([first, *others])})[{within}{signs}]*")

    def _renamed(self, tokens: Sequence[str]) -> dict[int, TokenClass]:
        """As many tokens as can be give way to specimens. Those that cannot are keywords, or show a new class."""
        candidates = dict(self._candidates(tokens))
        renamed: dict[int, TokenClass] = {}

        def rename(groups: Sequence[Sequence[int]]) -> bool:
            trial = renamed | {at: candidates[at] for group in groups for at in group}
            if valid := self._is_valid(tokens, trial):
                renamed.update(trial)
            return valid

        by_word: dict[str, list[int]] = defaultdict(list)
        for at in candidates:
            by_word[self._folded(tokens[at])].append(at)
        if rename(list(by_word.values())):
            return renamed
        suspects = [word for word in by_word if self._is_suspect(word)]
        harmless = [word for word in by_word if word in self._names or not word.isidentifier()]
        sift([by_word[word] for word in harmless if word not in suspects], rename)
        sift(
            [group for word, group in by_word.items() if group[0] not in renamed and word not in suspects + harmless],
            rename,
        )
        for word, group in by_word.items():
            if group[0] in renamed or (word in suspects and word not in self._keywords and rename([group])):
                continue
            if word not in self._keywords:
                self._note_host(tokens, renamed)
                if self._is_new_class(tokens, group, candidates[group[0]]):
                    return self._renamed(tokens)
                self._add_keyword(tokens, group)
            if not self._keywords[self._folded(word)]:
                usages: dict[tuple[str, str], list[int]] = defaultdict(list)
                for at in group:
                    usages[self._usage(tokens, at)].append(at)
                for usage, places in usages.items():
                    self._is_needed[usage] = self._is_needed.get(usage) or not rename([places])
        return renamed

    def _is_suspect(self, word: str) -> bool:
        if word in self._keywords:
            return True
        if word in self._names or not word.isidentifier():
            return False
        return word.lower() in USUAL_WORDS or self._spread[word] > max(2, len(self._texts) / 4)

    def _is_new_class(self, tokens: Sequence[str], group: Sequence[int], kind: TokenClass) -> bool:
        token = tokens[group[0]]
        specimen = self._classes.specimens[kind.name][0]
        if token.isalpha() and (self._is_caseless or (len(token) > 1 and group_of(token[0]) == group_of(specimen[0]))):
            return False
        if len(self._classes.kinds) > 20:
            return False
        at = next((at for at in group[:3] if not self._place(tokens, at).fits(specimen)), None)
        return at is not None and self._find_class(tokens, at)

    def _add_keyword(self, tokens: Sequence[str], group: Sequence[int]) -> None:
        word = tokens[group[0]]
        if (
            self._is_caseless is None
            and word.isalpha()
            and len(word) > 1
            and isinstance(self.tokenizer, ProgramTokenizer)
        ):
            mixed = dict.fromkeys(group, word[:-1] + word[-1].swapcase())
            trial = self.tokenizer.join([mixed.get(at, token) for at, token in enumerate(tokens)])
            self._is_caseless = not self._is_fixed and self._ask(trial)
        self._keywords[self._folded(word)] = None
        self._classes.avoid(word)
        self._settle()

    def _settle(self) -> None:
        """Ask which new keywords are reserved, and have the tokeniser fold them if they ignore case."""
        if self._is_caseless and isinstance(self.tokenizer, ProgramTokenizer):
            self._keywords = {self._folded(word): is_reserved for word, is_reserved in self._keywords.items()}
            caseless = tuple(sorted(word for word in self._keywords if word.isidentifier()))
            if caseless != self.tokenizer.caseless:
                self.tokenizer = self.tokenizer.replace(caseless=caseless)
        for word in [word for word, is_reserved in self._keywords.items() if is_reserved is None]:
            if (kind := self._classes.of(word)) in self._hosts:
                assert kind is not None
                self._keywords[word] = not NamePlaces(self._hosts[kind], self.tokenizer, self._ask).takes(word)

    def _remember(self, tokens: Sequence[str], kinds: dict[int, TokenClass]) -> None:
        self._names.update(self._folded(tokens[at]) for at in kinds if tokens[at].isidentifier())
        self._note_host(tokens, kinds)
        self._settle()

    def _note_host(self, tokens: Sequence[str], kinds: dict[int, TokenClass]) -> None:
        """Each class keeps the text, of fair size, in which it has the most different neighbours."""
        slots: dict[TokenClass, dict[tuple[str, str], list[int]]] = defaultdict(lambda: defaultdict(list))
        padded = [look(token) if at in kinds else token for at, token in enumerate(tokens)] + [""]
        for at in sorted(kinds):
            slots[kinds[at]][padded[at - 1], padded[at + 1]].append(at)
        for kind, own in slots.items():
            known = self._hosts.get(kind)
            fair = len(tokens) <= max(_HOST_TOKENS, len(known.tokens) if known else 0)
            if known is None or (fair and len(own) > len(known.slots)):
                self._hosts[kind] = Host(self._spelt(tokens, kinds), dict(own))

    def _find_reserved_words(self) -> None:
        """Words of the examples, comments too, and the usual keywords of programming languages."""
        counts = Counter(word for text in self._texts for word in set(re.findall(r"\b[A-Za-z]+\b", text)))
        plain = [word for word, _ in counts.most_common() if word.islower() or word.isupper() or self._spread[word] > 2]
        in_code = sorted(plain, key=lambda word: not self._spread[word])[:_MAX_CANDIDATES]
        words = [word for word in dict.fromkeys([*USUAL_WORDS, *in_code]) if self._folded(word) not in self._keywords]
        for kind, host in list(self._hosts.items()):
            spellings: dict[str, str] = {}
            for word in words:
                if self._classes.of(word) is kind:
                    spellings.setdefault(self._folded(word), word)
            own = list(spellings.values())
            if own and self._keywords:
                room = 12 * sum(map(len, host.slots.values()))
                for word in NamePlaces(host, self.tokenizer, self._ask).refused(own[:room]):
                    self._keywords[self._folded(word)] = True
                    self._classes.avoid(word)
        self._settle()

    def _explore(self, place: Place) -> None:
        """Look for strings and numbers, if the examples had none."""
        discovery = self._discovery
        if discovery is None or not isinstance(self.tokenizer, ProgramTokenizer) or place.fits("7zq.7zq ) ("):
            return
        discovery.tokenizer = self.tokenizer
        if not discovery.strings.patterns:
            discovery.strings.explore(place)
            discovery.tokenizer = discovery.tokenizer.replace(strings=tuple(discovery.strings.patterns))
            discovery.add_strings(discovery.strings.forms, [])
        has_numbers = discovery.numerals or self._classes.of("7")
        if not has_numbers and place.fits("7") and place.fits("9876543210987") and not place.fits("7zq.7zq"):
            discovery.add_numerals(numerals_at(place))
        self.tokenizer = discovery.tokenizer


def _bounded(texts: Sequence[str]) -> list[str]:
    sizes = itertools.accumulate(map(len, texts[:_MAX_TEXTS]))
    return [
        text for at, (text, size) in enumerate(zip(texts, sizes, strict=False)) if size <= _MAX_CHARACTERS or not at
    ]


def _nests(tokens: Sequence[str], opening: str, closing: str) -> bool:
    depths = list(itertools.accumulate((token == opening) - (token == closing) for token in tokens))
    return not depths or (min(depths) >= 0 and depths[-1] == 0)


def _variants(token: str) -> list[str]:
    """The token with its last letter or digit changed, and with its first."""
    if token.isspace():
        return [token + " "]
    places = [match.start() for match in re.finditer(r"[^\W_]", token)]
    if not places:
        return [token[0] + "q" + token[1:]]
    variants = []
    for at in dict.fromkeys([places[-1], places[0]] if not token.isalpha() else places[-1:]):
        group = "0123456789" if token[at].isdecimal() else group_of(token[at])
        index = group.find(token[at])
        variants.append(token[:at] + group[index - 1 if index > 1 else (index + 1) % len(group)] + token[at + 1 :])
    return variants
