"""Puts sentences of a sketch to the oracle and, when one is refused, withdraws the guess that was wrong."""

import contextlib
import itertools
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from meta.core.tokenizer import Tokenizer
from meta.grammar.analysis.generation import NoSentenceError, random_sentences
from meta.grammar.learning.lexical.patterns import drawn
from meta.grammar.learning.oracle.membership import MembershipOracle
from meta.grammar.learning.raw.chart import Chart, derives
from meta.grammar.learning.raw.probing import Probe
from meta.grammar.learning.raw.sketch import ROOT, Link, Node, Sketch, Tokens
from meta.grammar.learning.raw.writing import grammar_of
from meta.grammar.model.symbols import Terminal, TokenClass

_TRIALS_OF_A_LINK = 4
_LEAD = 3
_SPELLINGS = 60
_REACH = 30


class Examiner:
    """Holds the sketch, and what is known of its links."""

    def __init__(self, tokenizer: Tokenizer, ask: MembershipOracle, negatives: Sequence[Tokens], seed: int) -> None:
        self.sketch, self.tokenizer, self.ask, self.chance = Sketch(), tokenizer, ask, random.Random(seed)
        self.tried: set[Link] = set()
        self.withdrawn: set[Link] = set()
        self.earned: set[Link] = set()
        """Links that an example called for."""
        self.closed: set[int] = set()
        """Slots in which nothing more is tried."""
        self.probes: dict[int, Probe] = {}
        """How each token class was found."""
        self.probed: set[Link] = set()
        """Classes in slots for which they were found, rather than borrowed."""
        self._negatives = list(negatives)
        self._uses: Counter[Link] = Counter()
        self._spellings: dict[int, list[str]] = {}

    def text(self, tokens: Sequence[str]) -> str | None:
        """None if tokens would run together."""
        text = self.tokenizer.join(tokens)
        return text if self.tokenizer.split(text) == list(tokens) else None

    def valid(self, tokens: Sequence[str]) -> bool:
        return next(self.valid_each([tokens]))

    def valid_each(self, sentences: Iterable[Sequence[str]]) -> Iterator[bool]:
        texts, asked = itertools.tee(map(self.text, sentences))
        answers = self.ask.each(text for text in asked if text is not None)
        return (text is not None and next(answers) for text in texts)

    def holds(self, link: Link) -> bool:
        """Whether a new link is right wherever its slot can come."""
        view = self.sketch.view
        node = view.filling(*link)
        hosts = view.hosts[view.owner[link[0]]] if link[0] != ROOT else []
        trials = [node, *(view.wrapped(node, host) for host in list({view.groups[h]: h for h in hosts}.values())[:6])]
        if hosts:  # and whatever stands beside it
            outer, members, bodies = view.wrapped(node), self.sketch.members, self.sketch.bodies
            for at, slot in ((at, child.slot) for at, child in enumerate(outer.children) if child is not node):
                longer = [phrase for phrase in members[slot] if phrase in bodies][:3]
                trials += [outer.with_child(at, view.filling(slot, phrase)) for phrase in longer]
        if any(self._refused(view.completed(trial)) for trial in trials) or self._mostly_refused(view.completed(node)):
            return False
        return not any(derives(self.sketch, negative) for negative in self._negatives)

    def test(self, more: int = 0) -> None:
        """Go on until each link has been in several valid sentences, and `more` long ones in a row have been valid."""
        while True:
            self.ask.check_time()
            for negative in self._negatives:
                while (chart := Chart(self.sketch, negative)).accepted:
                    if not self._narrow(tree := chart.tree()):
                        self._withdraw(self._most_suspect(tree.unspelt()))
            trees, asked = itertools.tee(self._test_sentences(more))
            verdicts = self.ask.each(map(self._text_of, asked))
            for tree, valid in zip(trees, verdicts, strict=True):
                if not valid and self._mend(tree):
                    break
                self._uses.update({node.link for node in tree.walk()})
            else:
                return

    def _test_sentences(self, more: int) -> Iterator[Node]:
        # With a generator of its own, it does not matter how far ahead of the answers these are drawn.
        view, links, uses = self.sketch.view, self.sketch.links(), self._uses.copy()
        chance, doubtful = random.Random(self.chance.random()), links
        while doubtful := [link for link in doubtful if uses[link] < _TRIALS_OF_A_LINK]:
            tree = view.random_sentence(chance.choice(doubtful), chance, chance.choice([1, 2, 2]))
            uses.update({node.link for node in tree.walk()})
            yield self._spelt(tree, 0.5, chance)
        if more and links:
            for _ in range(more // 3):
                yield self._spelt(
                    view.random_sentence(chance.choice(links), chance, chance.choice([3, 4])), 0.5, chance
                )
            # What users will generate: sentences of given lengths have long chains of operators, which trees seldom do.
            grammar = grammar_of(self.sketch, self.tokenizer, accepts_empty=False)
            shortest = len(view.tokens(view.filling(ROOT)))
            with contextlib.suppress(NoSentenceError):
                drawn_by_length = random_sentences(
                    grammar, chance.getrandbits(32), length=(shortest, shortest + _REACH)
                )
                yield from (Chart(self.sketch, s).tree() for s in itertools.islice(drawn_by_length, more - more // 3))

    def _text_of(self, node: Node) -> str:
        return self.tokenizer.join(self.sketch.view.tokens(node))

    def _refused(self, node: Node) -> bool:
        return not self.ask(self._text_of(node))

    def _spelt(self, node: Node, share: float, chance: random.Random) -> Node:
        """With random tokens for that share of its classes."""
        kind = self.sketch.terminals.get(node.phrase)
        if isinstance(kind, TokenClass) and chance.random() < share:
            if node.phrase not in self._spellings:
                self._spellings[node.phrase] = drawn(kind.pattern, self.tokenizer, random.Random(0), _SPELLINGS)
            return node._replace(token=chance.choice(self._spellings[node.phrase]))
        return node._replace(children=tuple(self._spelt(child, share, chance) for child in node.children))

    def _mostly_refused(self, node: Node) -> bool:
        """However the sentence is spelt. Spellings are tried until one verdict leads."""
        lead = 0
        for _ in range(4 * _LEAD):
            lead += 1 if self._refused(self._spelt(node, 1, self.chance)) else -1
            if abs(lead) == _LEAD:
                break
        return lead > 0

    def _mend(self, node: Node) -> bool:
        """Whether a link was to blame. A reserved word, or a name that comes twice, is nobody's fault."""
        view = self.sketch.view
        node = self._simplest(node)
        if self._narrow(node):
            return True
        plain, spelt = node.unspelt(), [leaf for leaf in node.walk() if leaf.token is not None]
        tokens = [*view.tokens(node), *(terminal.name for terminal in self.sketch.terminals.values())]
        if spelt:  # a token that is right in its slot, but not among these neighbours
            if any(tokens.count(str(leaf.token)) > 1 or self._refused(view.completed(leaf)) for leaf in spelt):
                return False
        elif not self._mostly_refused(plain):
            return False
        guesses = [part.link for part in plain.walk() if not view.is_usual(part) and part.link not in self.earned]
        wrong_alone = (link for link in guesses if self._mostly_refused(view.completed(view.filling(*link))))
        self._negatives.append(tuple(view.tokens(node)))
        self._withdraw((next(wrong_alone, None) if len(guesses) > 1 else None) or self._most_suspect(plain))
        return True

    def _narrow(self, node: Node) -> bool:
        """Whether a borrowed class was to blame."""
        if leaf := next(filter(self._is_too_wide_here, node.walk()), None):
            self.probes[leaf.phrase].accepted.append(str(leaf.token))
            self._withdraw(leaf.link)
        return leaf is not None

    def _is_too_wide_here(self, leaf: Node) -> bool:
        """Whether the token is refused in its slot, though not where its class was found."""
        view = self.sketch.view
        if leaf.token is None or leaf.link in self.probed or Terminal(leaf.token) in self.sketch.terminals.values():
            return False
        at_home = leaf._replace(slot=view.home[leaf.phrase])
        return self._refused(view.completed(leaf)) and not self._refused(view.completed(at_home))

    def _simplest(self, node: Node) -> Node:
        """A refused derivation in which nothing can be made more usual."""
        view = self.sketch.view

        def weight(tree: Node) -> tuple[int, int]:
            parts = list(tree.walk())
            return sum((not view.is_usual(part)) + (part.token is not None) for part in parts), len(parts)

        while True:
            parts = [part for part in node.walk() if not view.is_usual(part)]
            moved = [view.completed(p) for part in parts for p in (part, part._replace(slot=view.home[part.phrase]))]
            weights, limit = {tree: weight(tree) for tree in (*moved, *self._variants(node))}, weight(node)
            simpler = sorted((tree for tree in weights if weights[tree] < limit), key=weights.__getitem__)
            verdicts = zip(simpler, self.ask.each(map(self._text_of, simpler)), strict=True)
            if (found := next((tree for tree, valid in verdicts if not valid), None)) is None:
                return node
            node = found

    def _variants(self, tree: Node) -> Iterator[Node]:
        """Simpler trees for the same slot."""
        yield self.sketch.view.filling(tree.slot)
        if tree.token is not None:
            yield tree._replace(token=None)
        for inner in tree.walk():
            if inner is not tree and inner.phrase in self.sketch.members[tree.slot]:
                yield inner._replace(slot=tree.slot)
        for at, child in enumerate(tree.children):
            yield from (tree.with_child(at, variant) for variant in self._variants(child))

    def _most_suspect(self, node: Node) -> Link:
        """Not a link that an example made; best one that lets a loose phrase bind tightly; else the newest."""
        sketch, view = self.sketch, self.sketch.view

        def suspicion(part: Node) -> tuple[bool, bool, int, int]:
            exposed = 0
            if part.slot != ROOT and part.slot in ((body := sketch.bodies[view.owner[part.slot]])[0], body[-1]):
                barred = set(view.hosts[view.owner[part.slot]]) - set(view.hosts[part.phrase])
                exposed = len({view.groups[slot] for slot in barred})
            return (
                not view.is_usual(part),
                part.link not in self.earned,
                exposed,
                sketch.members[part.slot][part.phrase],
            )

        return max(node.walk(), key=suspicion).link

    def _withdraw(self, link: Link) -> None:
        self.tried.add(link)
        self.withdrawn.add(link)
        self.sketch.unlink(*link)
        self.sketch.tidy()
