"""From a long example that a sketch lacks to a short one, which shows one new thing."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence

from meta.core.code_tokenizer import shape
from meta.grammar.learning.lexical.patterns import QUOTES
from meta.grammar.learning.raw.brackets import Brackets
from meta.grammar.learning.raw.chart import Chart, derives, positions
from meta.grammar.learning.raw.sketch import Sketch, Tokens

_SHORT = 14
"""Up to this many tokens, unlikely cuts are tried too."""
_MAX_TRIED = 150
_MAX_CUTS = 40_000


class Shrinker:
    """Tries first the cuts that put together tokens which the examples have together."""

    def __init__(
        self, examples: Sequence[Tokens], brackets: Brackets, valid: Callable[[Iterable[Tokens]], Iterator[bool]]
    ) -> None:
        self._brackets, self._valid = brackets, valid
        counts = Counter(itertools.chain(*examples))
        self._common = {token for token, count in counts.items() if count >= 3 and token.isalpha() and len(token) > 1}
        self._seen: set[Tokens] = set()
        self._fillers: dict[str, str] = {}
        for example in examples:
            looks = self._looks(example)
            self._seen.update(looks[at : at + width] for width in (2, 3) for at in range(len(looks) - width + 1))
        for token, _ in counts.most_common():
            if token not in brackets and not token.isspace():
                self._fillers.setdefault(self._look(token), token)

    def _look(self, token: str) -> str:
        return token if token in self._common else token[0] if token[0] in QUOTES else shape(token)

    def _looks(self, tokens: Sequence[str]) -> Tokens:
        return ("", *map(self._look, tokens), "")

    def shrunk(self, tokens: Tokens, sketch: Sketch, avoided: Container[Tokens]) -> Tokens:
        while True:
            candidates = (c for c in self._candidates(tokens, sketch) if c not in avoided and not derives(sketch, c))
            asked, answered = itertools.tee(itertools.islice(candidates, _MAX_TRIED))
            shorter = next((other for valid, other in zip(self._valid(asked), answered, strict=False) if valid), None)
            if shorter is None:
                return tokens
            tokens = shorter

    def _candidates(self, tokens: Tokens, sketch: Sketch) -> Iterator[Tokens]:
        looks, count = self._looks(tokens), len(tokens)
        known = [
            token for token in self._fillers.values() if any(p in sketch.view.home for p in sketch.matching(token))
        ]
        ranked: dict[int, list[tuple[int, Tokens]]] = defaultdict(list)

        def offer(*parts: tuple[int, int] | str, trusted: bool = False) -> None:
            """The candidate is made of stretches of the example, and of new tokens."""
            stretches = [(self._look(p),) if isinstance(p, str) else _ends(looks[p[0] + 1 : p[1] + 1]) for p in parts]
            near = ("", *itertools.chain(*stretches), "")
            doubts = [
                any(
                    None not in (gram := near[at : at + width]) and gram not in self._seen
                    for at in range(len(near) - width + 1)
                )
                for width in (2, 3)
            ]
            if trusted or not doubts[0] or (count <= _SHORT and not any(isinstance(part, str) for part in parts)):
                other = tuple(itertools.chain(*((p,) if isinstance(p, str) else tokens[p[0] : p[1]] for p in parts)))
                ranked[0 if trusted else sum(doubts)].append((len(other), other))

        spans = list(self._brackets.spans(tokens))
        for start, end in spans[:: len(spans) * (len(known) + 2) // _MAX_CUTS + 1]:
            if end - start < count:
                offer((start, end))
                offer((0, start), (end, count))
                for token in known if end - start > 1 else ():
                    offer((0, start), token, (end, count))
        for opening, closing in self._brackets.pairs(tokens):
            offer((0, opening), (opening + 1, closing), (closing + 1, count))
        for start, end, filling in _simpler_fillings(tokens, sketch):
            offer((0, start), *filling, (end, count), trusted=True)
        ordered = (other for doubt in sorted(ranked) for size, other in sorted(ranked[doubt]) if size)
        yield from dict.fromkeys(ordered)
        # What cannot be cut may still have several new words, each to be learned in a place of its own.
        strange = [
            at for at, token in enumerate(tokens) if not any(p in sketch.view.home for p in sketch.matching(token))
        ]
        words = [
            sketch.view.tokens(sketch.view.filling(slot, p))[0]
            for p, slot in sketch.view.home.items()
            if p in sketch.terminals
        ]
        for at in strange if len(strange) > 1 else ():
            yield from ((*tokens[:at], word, *tokens[at + 1 :]) for word in words if shape(word) == shape(tokens[at]))


def _ends(looks: Tokens) -> tuple[str | None, ...]:
    return looks if len(looks) <= 4 else (*looks[:2], None, *looks[-2:])


def _simpler_fillings(tokens: Tokens, sketch: Sketch) -> Iterator[tuple[int, int, list[str]]]:
    """For each longest stretch that is a known phrase, the usual filling of its slot."""
    chart, view = Chart(sketch, tokens), sketch.view
    for start, phrases in enumerate(chart.phrase_ends):
        for phrase, ends in phrases.items():
            end = max(positions(ends))
            if phrase in view.home and len(filling := view.tokens(view.filling(view.home[phrase]))) < end - start:
                yield start, end, filling
