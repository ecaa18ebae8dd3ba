"""Which tokens of a valid text stand for a class: all are renamed at once, and a refusal is bisected."""

import random
import re
from collections import Counter
from collections.abc import Sequence

from meta.core.errors import MetaError
from meta.core.program_tokenizer import DEDENT, INDENT, ProgramTokenizer, look
from meta.core.sequences import grouped
from meta.core.tokenizer import Tokenizer
from meta.grammar.learning.lexical.classes import Classes
from meta.grammar.learning.lexical.keywords import USUAL_WORDS, Host, KnownKeywords, NamePlaces
from meta.grammar.learning.lexical.patterns import IDENTIFIER, Form, drawn
from meta.grammar.learning.lexical.places import Oracle, Place, sift
from meta.grammar.learning.lexical.probing import Probe, variants
from meta.grammar.model.symbols import TokenClass

Kinds = dict[int, TokenClass]
"""By their places in a text, the tokens that stand for a class."""

FAIR_SIZE = 400
"""The tokens of a text that is still quick to ask about."""
_MAX_CLASSES = 24
_MAX_RUNS = 3
_DRAWS = 30
_MAX_SLOTS = 8
_ROUNDS = 12
_SAFE_DATE = "20[0-2][0-9]-(?:0[1-9]|1[0-2])-[12][0-8]"
_SOLID = re.compile(r".*[\w\"'` ]", re.DOTALL)


class Abstraction:
    """Learns keywords and classes from the texts that it is given. The tokeniser changes only to fold keywords."""

    def __init__(self, tokenizer: Tokenizer, classes: Classes, ask: Oracle, rng: random.Random) -> None:
        self.tokenizer, self.classes, self._ask, self._rng = tokenizer, classes, ask, rng
        self.keywords = KnownKeywords()
        self.spread: Counter[str] = Counter()
        """How many examples have each token."""
        self.hosts: dict[TokenClass, Host] = {}
        self._names: set[str] = set()

    def at_once(self, tokens: Sequence[str]) -> Kinds | None:
        """One question settles a text that holds nothing new."""
        kinds = self._candidates(tokens)
        if any(map(self._may_be_new, set(tokens))) or not self._is_valid(tokens, kinds):
            return None
        return self._remembered(tokens, kinds)

    def in_full(self, tokens: Sequence[str]) -> Kinds | None:
        """The tokens must be valid when joined. None if one that was taken for a string turns out to hold code."""
        long = {at: kind for at, kind in self._candidates(tokens).items() if "\n" in tokens[at]}
        if long and not self._is_valid(tokens, long):
            return None
        places = {token: at for at, token in enumerate(tokens)}
        # Keywords are not rare, so the class of names is found before they are met.
        for token in sorted(places, key=lambda token: (token in USUAL_WORDS, not token.isalnum(), self.spread[token])):
            if self._may_be_new(token):
                self._find_class(tokens, places[token])
        self.keywords.reserved |= {self.keywords.folded(token): None for token in places if self._may_be_new(token)}
        return self._remembered(tokens, self._renamed(tokens))

    def find_reserved(self, words: Sequence[str]) -> None:
        for kind, host in list(self.hosts.items()):
            reserved = [word for word in self.keywords.reserved_words() if self.classes.of(word) is kind]
            if own := [word for word in words if self.classes.of(word) is kind]:
                for word in NamePlaces(host, self.tokenizer, self._ask).refused(own, reserved):
                    self.keywords.reserved[self.keywords.folded(word)] = True
                    self.classes.avoid(word)
        self._settle()

    def check_as_names(self) -> None:
        """The syntax learner will try strings and numbers where names stand, and there only some forms may do."""
        host = next((host for kind, host in self.hosts.items() if kind is self.classes.of("zq")), None)
        if host is None:
            return
        slots = [group[0] for group in host.slots.values()][:_MAX_SLOTS]
        for kind in [kind for kind in self.classes.kinds if self.classes.has_lesser_forms(kind)]:
            kinds = {at: kind for at in slots if self._is_valid(host.tokens, {at: kind})}
            for _ in range(_ROUNDS if kinds and self._is_valid(host.tokens, kinds) else 0):
                self.check_draws(host.tokens, kinds)

    def check_draws(self, tokens: Sequence[str], kinds: Kinds) -> None:
        """Put random tokens of the classes into a text. If it is then refused, narrow the class at fault."""
        pools = {kind: self.draw(kind, self._rng, _DRAWS) for kind in dict.fromkeys(kinds.values())}
        plain = self.spelt(tokens, kinds)
        wild = [self._rng.choice(pools[kinds[at]]) if at in kinds else token for at, token in enumerate(plain)]
        suspects = list(kinds)

        def is_valid(places: Sequence[int]) -> bool:
            return self._ask(self._with(plain, {at: wild[at] for at in places}))

        if is_valid(suspects):
            return
        while len(suspects) > 1:
            half = len(suspects) // 2
            suspects = suspects[half:] if is_valid(suspects[:half]) else suspects[:half]
        at = suspects[0]
        if is_valid(suspects) or self.classes.stop_drawing(kinds[at], wild[at]):
            return
        found = Probe(self.place(plain, at).fits, self.tokenizer, self._rng).token_class(plain[at])
        if found and not found.matches(wild[at]) and plain[at].isdecimal():
            self.classes.add(found.name, [Form(plain[at], found.pattern, found.pattern)], first=True)
            self.hosts.pop(kinds[at], None)
        elif found and not found.matches(wild[at]):
            self.classes.draw_only(kinds[at], found.pattern)

    def draw(self, kind: TokenClass, rng: random.Random, count: int) -> list[str]:
        try:
            return drawn(self.pattern(kind), self.tokenizer, rng, count)
        except MetaError:  # other classes hold nearly all that its pattern would give
            return self.classes.specimens[kind.name][:count]

    def pattern(self, kind: TokenClass) -> str:
        return self.classes.pattern(kind, self.keywords.reserved_words(), bool(self.keywords.is_caseless))

    def spelt(self, tokens: Sequence[str], kinds: Kinds) -> list[str]:
        spelt = list(tokens)
        for at, kind in kinds.items():
            specimens = self.classes.specimens[kind.name]
            spelt[at] = specimens[at % len(specimens)]
        return spelt

    def place(self, tokens: Sequence[str], at: int) -> Place:
        """The mark looks like the token, since that may decide the spaces around it."""
        mark = tokens[at][0] + "\0\0" + tokens[at][-1]
        before, _, after = self._with(tokens, {at: mark}).partition(mark)
        return Place(before, after, self._ask)

    def _with(self, tokens: Sequence[str], changes: dict[int, str]) -> str:
        return self.tokenizer.join([changes.get(at, token) for at, token in enumerate(tokens)])

    def _is_valid(self, tokens: Sequence[str], kinds: Kinds) -> bool:
        return self._ask(self.tokenizer.join(self.spelt(tokens, kinds)))

    def _may_be_new(self, token: str) -> bool:
        if self.classes.of(token) or token in self.keywords or token in (INDENT, DEDENT):
            return False
        return _SOLID.match(token) is not None

    def _candidates(self, tokens: Sequence[str]) -> Kinds:
        kinds = enumerate(map(self.classes.of, tokens))
        return {at: kind for at, kind in kinds if kind and not self.keywords.is_literal(tokens, at)}

    def _find_class(self, tokens: Sequence[str], at: int) -> bool:
        token, place, classes = tokens[at], self.place(tokens, at), self.classes
        if len(classes.kinds) >= _MAX_CLASSES or not any(map(place.fits, variants(token))):
            return False
        model, shape = self._simplest(token, place)
        if classes.of(token) and len(re.findall(r"\w+", token)) > _MAX_RUNS:
            return False
        found = Probe(place.fits, self.tokenizer, self._rng).token_class(model)
        if found is None:
            return False
        form = self._as_name(found.pattern, model, place) or Form(model, found.pattern, shape or found.pattern)
        if not re.fullmatch(form.accepted, token):
            form = form._replace(accepted=rf"(?!\d){shape}")
        if all(map(found.matches, ("2000-01-10", "2029-12-28"))) and not place.fits("2001-02-30"):
            form = form._replace(drawn=_SAFE_DATE)
        old = classes.of(token)
        if old and any(re.fullmatch(form.accepted, specimens[0]) for specimens in classes.specimens.values()):
            return False
        for kind, host in () if old else self.hosts.items():
            specimen = classes.specimens[kind.name][0]
            if re.fullmatch(form.accepted, specimen) and NamePlaces(host, self.tokenizer, self._ask).takes(token):
                classes.widen(kind, [form])
                return True
        classes.add(found.name, [form], found.examples, first=old is not None)
        return True

    def _simplest(self, token: str, place: Place) -> tuple[str, str]:
        """If the token is made of any names and of signs: a short one like it, and the pattern of all such."""
        if isinstance(self.tokenizer, ProgramTokenizer) and self.classes.of(token) is None:
            word = self.tokenizer.word
            short = re.sub(r"zq(\W+)zq(?:\1zq)+", r"zq\1zq", re.sub(word, "zq", token))
            for shape in (word, *self.tokenizer.compounds):
                if re.fullmatch(shape, token) and re.fullmatch(shape, short) and not token.isalnum():
                    is_named = not token[0].isdecimal() and place.fits(short)
                    return (short, shape) if is_named else (token, "")
        return token, ""

    def _as_name(self, pattern: str, token: str, place: Place) -> Form | None:
        """Signs, and letters beyond ASCII, are accepted in names that may hold them, but are not generated."""
        if pattern == "[0-9A-Z_a-z]+" and token[0].isdecimal():
            return Form(token, "[0-9]+[a-z]*", r"\d\w*")
        if pattern == "[0-9A-Z_a-z]+" and self.classes.of("7"):
            pattern = IDENTIFIER
        if not pattern.endswith(("[0-9A-Z_a-z]*", "[0-9A-Z_a-z]+")) or not token.isidentifier():
            return None
        word = self.tokenizer.word if isinstance(self.tokenizer, ProgramTokenizer) else r"\w+"
        if not place.fits(token + "é"):
            if word == r"\w+":
                return Form(token, pattern, pattern)
            word = word.replace(r"[\w", "[0-9A-Z_a-z").replace(r"\w", "[0-9A-Z_a-z]")
        start = r"(?!\d)" if pattern == IDENTIFIER else f"(?={pattern})" if pattern.endswith("*") else ""
        return Form(token, pattern, start + word)

    def _renamed(self, tokens: Sequence[str]) -> Kinds:
        """As many tokens as can be give way to specimens. Those that cannot are keywords, or show a new class."""
        keywords, candidates = self.keywords, self._candidates(tokens)
        renamed: Kinds = {}

        def rename(groups: Sequence[Sequence[int]]) -> bool:
            trial = renamed | {at: candidates[at] for group in groups for at in group}
            if is_valid := self._is_valid(tokens, trial):
                renamed.update(trial)
            return is_valid

        by_word = grouped(candidates, lambda at: keywords.folded(tokens[at]))
        if rename(list(by_word.values())):
            return renamed
        suspects = [word for word in by_word if self._is_suspect(word)]
        for is_harmless in True, False:
            rest = [word for word in by_word if word not in suspects and self._is_harmless(word) == is_harmless]
            sift([by_word[word] for word in rest], rename)
        for word, group in by_word.items():
            if group[0] in renamed or (word in suspects and word not in keywords and rename([group])):
                continue
            if word not in keywords:
                self._note_hosts(tokens, renamed)
                if self._shows_a_class(tokens, group, candidates[group[0]]):
                    return self._renamed(tokens)
                self._add_keyword(tokens, group)
            soft = () if keywords.reserved[keywords.folded(word)] else group
            for usage, places in grouped(soft, lambda at: keywords.usage(tokens, at)).items():
                keywords.is_needed[usage] = keywords.is_needed.get(usage) or not rename([places])
        return renamed

    def _is_harmless(self, word: str) -> bool:
        return word in self._names or not word.isidentifier()

    def _is_suspect(self, word: str) -> bool:
        """Such a word gets a question of its own, which is cheaper than to find it by bisection."""
        if word in self.keywords:
            return True
        is_common = self.spread[word] > max(2, max(self.spread.values(), default=0) / 4)
        return not self._is_harmless(word) and (is_common or word.lower() in USUAL_WORDS)

    def _shows_a_class(self, tokens: Sequence[str], group: Sequence[int], kind: TokenClass) -> bool:
        """Whether tokens like this one may stand where the specimens of its class may not."""
        token, specimen = tokens[group[0]], self.classes.specimens[kind.name][0]
        if token.isalpha() and (self.keywords.is_caseless or token[0].isupper() == specimen[0].isupper()):
            return False
        at = next((at for at in group[:3] if not self.place(tokens, at).fits(specimen)), None)
        return at is not None and self._find_class(tokens, at) and self.classes.of(token) is not kind

    def _add_keyword(self, tokens: Sequence[str], group: Sequence[int]) -> None:
        word, keywords = tokens[group[0]], self.keywords
        if keywords.is_caseless is None and word.isalpha() and len(word) > 1:
            mixed, other = word[:-1] + word[-1].swapcase(), word + "q"
            verdicts = [self._ask(self._with(tokens, dict.fromkeys(group, trial))) for trial in (mixed, other)]
            keywords.is_caseless = verdicts == [True, False]
            keywords.reserved = {keywords.folded(known): status for known, status in keywords.reserved.items()}
        keywords.reserved[keywords.folded(word)] = None
        self.classes.avoid(word)
        self._settle()

    def _settle(self) -> None:
        """Have the tokeniser fold new keywords if they ignore case, and ask which of them are reserved."""
        reserved = self.keywords.reserved
        if self.keywords.is_caseless and isinstance(self.tokenizer, ProgramTokenizer):
            caseless = tuple(sorted({*self.tokenizer.caseless, *filter(str.isidentifier, reserved)}))
            if caseless != self.tokenizer.caseless:
                self.tokenizer = self.tokenizer.replace(caseless=caseless)
        for word in [word for word, is_reserved in reserved.items() if is_reserved is None]:
            kind = self.classes.of(word)
            if kind is not None and kind in self.hosts:
                reserved[word] = not NamePlaces(self.hosts[kind], self.tokenizer, self._ask).takes(word)

    def _remembered(self, tokens: Sequence[str], kinds: Kinds) -> Kinds:
        self._names.update(self.keywords.folded(tokens[at]) for at in kinds if tokens[at].isidentifier())
        self._note_hosts(tokens, kinds)
        self._settle()
        return kinds

    def _note_hosts(self, tokens: Sequence[str], kinds: Kinds) -> None:
        """Each class keeps the text, of fair size, in which it has the most different neighbours."""
        if len(tokens) > FAIR_SIZE and all(kind in self.hosts for kind in set(kinds.values())):
            return
        padded = [look(token) if at in kinds else token for at, token in enumerate(tokens)] + [""]
        for kind, places in grouped(sorted(kinds), kinds.__getitem__).items():
            own = grouped(places, lambda at: (padded[at - 1], padded[at + 1]))
            if kind not in self.hosts or (len(tokens) <= FAIR_SIZE and len(own) > len(self.hosts[kind].slots)):
                self.hosts[kind] = Host(self.spelt(tokens, kinds), own)
