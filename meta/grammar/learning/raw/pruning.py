"""Takes from a sketch what it can do without, as far as drawing sentences can tell."""

import random
from collections import Counter
from collections.abc import Iterator

from meta.core.tokenizer import Tokenizer
from meta.grammar.learning.lexical.patterns import drawn
from meta.grammar.learning.raw.chart import derives
from meta.grammar.learning.raw.sketch import ROOT, Link, Node, Sketch
from meta.grammar.model.run import Deadline, Run
from meta.grammar.model.symbols import TokenClass

_RANDOM_WITNESSES = 20


def _without(sketch: Sketch, links: list[Link], chance: random.Random) -> Sketch | None:
    """The sketch less the links, if it seems to have the same language."""
    other = sketch.copy()
    for link in links:
        other.unlink(*link)
    needless = all(derives(other, sketch.view.tokens(node)) for node in _witnesses(sketch, links, chance))
    if not needless:
        return None
    other.tidy()
    return other


def _witnesses(sketch: Sketch, links: list[Link], chance: random.Random) -> Iterator[Node]:
    """Sentences that use the links: with each phrase within them, in each slot around them, and at random."""
    view = sketch.view
    for slot, phrase in links:
        yield view.completed(view.filling(slot, phrase))
    slot, phrase = links[0]
    node = view.filling(slot, phrase)
    for at, inner in enumerate(sketch.bodies.get(phrase, ())):
        for member in sketch.members[inner]:
            yield view.completed(node.with_child(at, view.filling(inner, member)))
    if slot != ROOT:
        yield from (view.completed(view.wrapped(node, host)) for host in view.hosts[view.owner[slot]])
    for _ in range(_RANDOM_WITNESSES):
        yield view.random_sentence(chance.choice(links), chance, 2)


def without_needless_phrases(sketch: Sketch, chance: random.Random) -> Sketch:
    for phrase in sorted(sketch.bodies, key=lambda phrase: -len(sketch.bodies[phrase])):
        if phrase in sketch.bodies:
            sketch = _without(sketch, [(slot, phrase) for slot in sketch.view.hosts[phrase]], chance) or sketch
    return sketch


def _drop_covered_terminals(sketch: Sketch, tokenizer: Tokenizer, chance: random.Random) -> None:
    """Take from each slot the terminals whose tokens all belong to one of its classes."""
    tokens = {
        phrase: [*terminal.examples, *drawn(terminal.pattern, tokenizer, chance, 100)]
        if isinstance(terminal, TokenClass)
        else [terminal.name]
        for phrase, terminal in sketch.terminals.items()
    }
    for wide, kind in sketch.terminals.items():
        for narrow in tokens if isinstance(kind, TokenClass) else ():
            if narrow != wide and all(map(kind.matches, tokens[narrow])):
                for slot, members in sketch.members.items():
                    if wide in members:
                        sketch.unlink(slot, narrow)


def _without_stray_links(sketch: Sketch, chance: random.Random, end: Deadline) -> Sketch:
    """Drop the needless links of slots that would each take a nonterminal of their own."""
    for slot in list(sketch.members):
        if (
            slot != ROOT
            and slot in sketch.members
            and Counter(sketch.view.groups.values())[sketch.view.groups[slot]] == 1
        ):
            for phrase in list(sketch.members[slot])[::-1]:
                if phrase in sketch.members.get(slot, ()) and len(sketch.members[slot]) > 1 and not end.expired:
                    sketch = _without(sketch, [(slot, phrase)], chance) or sketch
    return sketch


def readable(sketch: Sketch, tokenizer: Tokenizer, run: Run) -> Sketch:
    sketch, chance = sketch.copy(), random.Random(run.seed)
    _drop_covered_terminals(sketch, tokenizer, chance)
    sketch.tidy()
    return _without_stray_links(sketch, chance, run.deadline)
