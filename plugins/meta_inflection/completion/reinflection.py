"""Networks that make a form of any other form of its lemma. They need no row with both columns, as analogy does."""

import dataclasses
import threading
from collections.abc import Sequence

import numpy as np

from meta.core.jobs import map_ordered
from meta.core.sequences import batches
from meta_inflection.completion.proportions import Paradigm, Proportions
from meta_inflection.strategy import Example, Query
from meta_inflection.tags import Features
from meta_inflection.transducer.guides import no_guides
from meta_inflection.transducer.network import Network, Plan, View, tag_fingerprints
from meta_inflection.transducer.sounds import shows_harmony

_VIEWS = [View(False, "NFC", 0.5), View(True, "NFC", 1.2), View(False, "NFD", 1.2), View(True, "NFD", 0.5)]
_EXAMPLES, _MAX_EXAMPLES = 3_000, 20_000
_LEAST_SOURCES, _MOST_SOURCES = 2, 8
"""Each known form is learned from as many others as give about the usual number of examples."""
_SOURCES_TO_ASK = 10
_EFFORT = 0.7
_FLOOR = 0.02
_CHUNK = 1024

Suggestions = dict[int, dict[str, float]]
"""For each column that was asked, the forms that it suggests with their probabilities."""


def _step(source: Features, target: Features) -> Features:
    """The tag of a change between two columns."""
    added = (f"+{feature}" for feature in target if feature not in source)
    removed = (f"-{feature}" for feature in source if feature not in target)
    return (*target, *added, *removed) if source else (*target, "-lemma")


class Reinflector:
    def __init__(self, paradigms: Sequence[Paradigm], tags: Sequence[Features], proportions: Proportions) -> None:
        """`tags` are those of the columns."""
        self._paradigms, self._tags, self._proportions = paradigms, tags, proportions

    def _query(self, row: int, source: int, target: int) -> Query:
        return self._paradigms[row][source], _step(self._tags[source], self._tags[target])

    def _examples(self, random: np.random.Generator) -> list[Example]:
        cells = [(row, column) for row, forms in enumerate(self._paradigms) for column in forms if column]
        count = int(np.clip(_EXAMPLES // len(cells), _LEAST_SOURCES, _MOST_SOURCES))
        examples = []
        for row, column in (cells[at] for at in random.permutation(len(cells))[: _MAX_EXAMPLES // count]):
            forms, sources = self._paradigms[row], [0, *self._proportions.closest(row, column)[:_SOURCES_TO_ASK]]
            for source in random.permutation(sources)[:count].tolist():
                word, tag = self._query(row, source, column)
                examples.append(Example(word, forms[column], tag, forms[0]))
        return examples

    def suggestions(self, cells: Sequence[tuple[int, int]], seed: int, jobs: int | None) -> list[Suggestions]:
        asked = [
            (number, source)
            for number, cell in enumerate(cells)
            for source in [0, *self._proportions.closest(*cell)[:_SOURCES_TO_ASK]]
        ]
        queries = [self._query(cells[number][0], source, cells[number][1]) for number, source in asked]
        stop = threading.Event()

        def votes(number: int) -> list[dict[str, float]]:
            network = self._trained(_VIEWS[number], np.random.default_rng([seed, number]), stop)
            found = []
            for chunk in batches(queries, _CHUNK):
                words = [word for word, _ in chunk]
                found += network.guess(words, tag_fingerprints(chunk), no_guides(len(chunk)), _FLOOR)
            return found

        results: list[Suggestions] = [{} for _ in cells]
        try:
            for found in map_ordered(votes, range(len(_VIEWS)), jobs):
                for (number, source), vote in zip(asked, found, strict=True):
                    shares = results[number].setdefault(source, {})
                    for word in filter(None, vote):
                        shares[word] = shares.get(word, 0) + vote[word] / len(_VIEWS)
        finally:
            stop.set()  # after Ctrl-C, the other threads must not train on
        return results

    def _trained(self, view: View, random: np.random.Generator, stop: threading.Event) -> Network:
        examples = self._examples(random)
        forms = [Example(own[0], form, (), own[0]) for own in self._paradigms for form in own.values()]
        plan = dataclasses.replace(Plan.for_rows(len(forms), _EFFORT), guidance=0)
        network = Network(examples, view._replace(harmony=shows_harmony(forms)))
        tags = tag_fingerprints([(example.source, example.tag) for example in examples])
        return network.train(tags, [no_guides(len(examples))], plan, random, stop)
