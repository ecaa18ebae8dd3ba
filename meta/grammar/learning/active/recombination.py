"""Guesses that are like the examples: a part of one, with a phrase from another in it (Holler and others 2012)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from meta.grammar.learning.active.table import Context, Frame, Phrase, Tokens
from meta.grammar.learning.active.trees import Node, cells_below

_LONGEST_DONOR = 10
_LONGEST_HOST = 24


class _Site(NamedTuple):
    frame: Frame
    phrase: Phrase


class Recombiner:
    """A phrase may give way to any that has stood where it has."""

    def __init__(self, root: Context, derivations: Iterable[Node], rng: Random) -> None:
        self._rng = rng
        self._sites: list[_Site] = []
        self._donors: dict[Context, dict[Phrase, list[Tokens]]] = defaultdict(lambda: defaultdict(list))
        self._places: dict[Phrase, list[Context]] = defaultdict(list)
        for top in derivations:
            self._read([(root, top), *cells_below(top)])

    def guesses(self) -> Iterator[Tokens]:
        """Rare phrases are drawn as often as common ones, or most guesses would only change a name."""
        rng = self._rng
        while self._sites:
            frame, phrase = rng.choice(self._sites)
            donors = self._donors[rng.choice(self._places[phrase])]
            yield frame.around(rng.choice(rng.choice(list(donors.values()))))

    def _read(self, nodes: list[tuple[Context, Node]]) -> None:
        """The nodes come parents first."""
        texts: dict[Node, Tokens] = {}
        for _, node in reversed(nodes):
            parts = [part if isinstance(part, str) else texts.get(node.children[part]) for part in node.phrase.parts]
            if None not in parts and len(text := "".join(filter(None, parts))) <= _LONGEST_HOST:
                texts[node] = text
        frames: dict[Node, Frame] = {}
        for context, node in nodes:
            if node not in texts:
                continue
            frame = frames.get(node, context.frame)
            frames.update((child, node.frame_of(hole, frame)) for hole, child in node.children.items())
            if len(texts[node]) <= _LONGEST_DONOR:
                self._sites.append(_Site(frame, node.phrase))
                self._donors[context][node.phrase].append(texts[node])
                self._places[node.phrase].append(context)
