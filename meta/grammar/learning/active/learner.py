"""The loop of a minimally adequate teacher (Angluin 1987): mend what the table lacks, and clear what is refuted."""

import itertools
from collections import deque
from collections.abc import Iterable, Sequence
from operator import methodcaller
from random import Random

from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.blame import Blamer, is_refuted
from meta.grammar.learning.active.cuts import Text
from meta.grammar.learning.active.earley import Recogniser
from meta.grammar.learning.active.equivalence import Tests
from meta.grammar.learning.active.filling import Filler
from meta.grammar.learning.active.readings import Reader
from meta.grammar.learning.active.repair import Repairer
from meta.grammar.learning.active.scopes import Scopes
from meta.grammar.learning.active.shrinking import Shrinker
from meta.grammar.learning.active.table import Cell, ObservationTable, Tokens
from meta.grammar.learning.active.tidying import align_twins, clear_needless, retire_needless
from meta.grammar.learning.active.trees import FramedTree, cells_below

LAST_GENERATION = 1
"""What is not context-free could be approximated for ever, one exception after another."""
_MAX_REPAIRS = 300
_SIZES = 3, 80
_BATCH = 8
_SHORT = 60
_LONGEST_REFUTED = 300
_GUESSED_REPAIRS = 3
_FIRST_TERMINALS = 60


class Learner:
    def __init__(self, teacher: Teacher, rng: Random) -> None:
        self.table = table = ObservationTable()
        self.teacher = teacher
        self.recogniser = Recogniser(table, teacher.alphabet)
        self.filler = Filler(table, teacher, self.recogniser)
        self.shrinker = Shrinker(table, teacher)
        self.scopes = Scopes(table, teacher)
        self.repairer = Repairer(
            table, teacher, self.filler, self.scopes, Reader(table, teacher, self.shrinker.is_atom)
        )
        self._tests = Tests(table, rng)
        self._blamer = Blamer(table, teacher, self.recogniser, self.filler, self.scopes, rng)
        self._lost: deque[Cell] = deque()
        """Cleared cells whose own texts are valid."""
        self._size = _SIZES[0]
        self.rng = rng

    def _harvest(self, examples: Sequence[Text]) -> list[Tokens]:
        """A shortest valid text for each common terminal that no phrase has."""
        known = [text for text in examples if self.teacher(text.tokens)]
        found: list[Tokens] = []
        learned = {terminal for phrase in self.table.live_phrases for terminal in phrase.terminals}
        for terminal, _ in self.shrinker.frequency.most_common(_FIRST_TERMINALS):
            having = [text for text in known if terminal in text.tokens]
            is_new = terminal not in learned and not any(terminal in tokens for tokens in found)
            if having and is_new and self.teacher.alphabet.class_of(terminal) == terminal:
                text = min(having, key=lambda text: len(text.tokens))
                known += [text, *self.shrinker.shrink(text, methodcaller("find", terminal))]
                found.append(known[-1].tokens)
        return found

    def begin(self, examples: Sequence[Text]) -> None:
        """In a nearly empty table any reading passes the tests, so the texts that need a choice have to wait."""
        self.filler.admit(self.filler.ask([Cell(self.table.empty, self.table.root)]))
        texts = sorted(self._harvest(examples), key=len)
        self.shrinker.find_substitutes([tokens for tokens in texts if len(tokens) <= _SHORT])
        for is_cautious in True, True, False:
            for tokens in texts:
                self.study(Text.unlined(tokens), is_cautious=is_cautious)
            self.tidy()

    def study(self, text: Text, generation: int = 0, is_cautious: bool = False, patience: int = _MAX_REPAIRS) -> bool:
        """Learn from a valid text until the hypothesis accepts it. False if that fails."""
        trail = [text]
        for _ in range(patience):
            while trail and self.recogniser.accepts(trail[-1].tokens):
                accepted = trail.pop().tokens
                if not generation and (node := self.recogniser.derivation(accepted)):
                    self.table.uses.update(Cell(child.phrase, hole) for hole, child in cells_below(node))
            if not trail:
                return True
            trail += self.shrinker.shrink(trail[-1], self.recogniser.failure)
            if not self.repairer.repair(trail[-1].tokens, generation, is_cautious):
                return False
            self.settle()
        return False

    def settle(self) -> None:
        """Test what is new."""
        while self._refute(self._tests.systematic()):
            self.teacher.oracle.check_time()

    def recover(self) -> None:
        """Learn again what the refutations took with them."""
        while self._lost:
            self._relearn(self._lost.popleft())

    def examine(self, passes: int) -> int:
        """Test random derivations until so many in a row are valid. Returns the number of refutations."""
        refuted = streak = 0
        while streak < passes:
            trees = [
                tree
                for _ in range(min(passes, _BATCH))
                if (tree := self._tests.random(self.rng.randint(1, self._size)))
            ]
            if failures := self._refute(trees):
                refuted, streak = refuted + failures, 0
                self._size = max(_SIZES[0], self._size * 2 // 3)
                self.settle()
            else:
                streak += _BATCH
                self._size = min(_SIZES[1], self._size * 2)
        return refuted

    def refute_all(self, texts: Iterable[Tokens]) -> int:
        """Returns how many of the texts were accepted though invalid, and have led to a change."""
        texts = [tokens for tokens in texts if len(tokens) <= _LONGEST_REFUTED]
        changes = 0
        for tokens, valid in zip(texts, list(self.teacher.each(texts)), strict=True):
            top = None if valid else self.recogniser.derivation(tokens)
            if top and not top.phrase.scope:
                for _, node in (None, top), *cells_below(top):
                    node.children = {hole: child for hole, child in node.children.items() if not child.phrase.scope}
                changes += self._refute([FramedTree.of(self.table.root, top)])
        self.settle()
        return changes

    def tidy(self, thoroughly: bool = False) -> None:
        if thoroughly:
            clear_needless(self.table, self.recogniser)
            align_twins(self.table)
            self.settle()
        retire_needless(self.table, self.recogniser)

    def explore(self, guesses: Iterable[Tokens]) -> bool:
        """Learn from those that are valid. False if none is."""
        self.teacher.oracle.check_time()
        novelties = list(self.teacher.valid_among(itertools.filterfalse(self.recogniser.accepts, guesses)))
        for text in novelties:
            self.study(Text.unlined(text), generation=1, patience=_GUESSED_REPAIRS)
        return bool(novelties)

    def _relearn(self, cell: Cell) -> None:
        generation = 1 + max(cell.phrase.generation, cell.context.owner.generation if cell.context.owner else 0)
        if generation <= LAST_GENERATION and not self.recogniser.accepts(cell.text) and self.teacher(cell.text):
            *_, text = Text.unlined(cell.text), *self.shrinker.shrink(Text.unlined(cell.text), self.recogniser.failure)
            self.repairer.repair(text.tokens, generation)
            self.settle()

    def _refute(self, trees: list[FramedTree]) -> int:
        """Returns how many of the derivations led to a change."""
        answers = list(self.teacher.each(tree.text for tree in trees))
        changes = 0
        for tree, valid in zip(trees, answers, strict=True):
            if valid or not is_refuted(tree, self.teacher):
                continue
            before = [context.members for context in self.table.contexts]
            if all(part.cell.is_member and part.cell.is_valid for part in tree.subtrees()) and (
                lost := self._blamer.blame(tree)
            ):
                self._lost.append(lost)
            changes += before != [context.members for context in self.table.contexts]
        return changes
