"""From a derivation that the oracle refutes to the cell at fault: contradiction backtracing (Shapiro 1983)."""

from random import Random

from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.earley import Recogniser
from meta.grammar.learning.active.filling import Filler
from meta.grammar.learning.active.scopes import Scopes
from meta.grammar.learning.active.table import Cell, ObservationTable
from meta.grammar.learning.active.trees import FramedTree, Node, cells_below

_ALTERNATIVES = 6
_MUCH_USED = 30
_MAX_NODES = 10
"""A derivation that needs more to be invalid has met a limit, such as that of nesting, which no cell explains."""


class Blamer:
    def __init__(
        self,
        table: ObservationTable,
        teacher: Teacher,
        recogniser: Recogniser,
        filler: Filler,
        scopes: Scopes,
        rng: Random,
    ) -> None:
        self._scopes = scopes
        self._table, self._teacher, self._recogniser, self._filler, self._rng = table, teacher, recogniser, filler, rng

    def blame(self, tree: FramedTree) -> Cell | None:
        """Clear a cell that the invalid derivation uses. It is returned if its own text should be learned anew."""
        tree = self._minimal(tree)
        parts = sorted(tree.subtrees(), key=lambda part: -part.depth)
        if len(parts) > _MAX_NODES:
            return None
        if guessed := [part.cell for part in parts if not part.cell.is_asked]:
            for cell in guessed:
                self._filler.correct(cell)
            if not all(cell.is_member for cell in guessed):
                return None
        accidents = [part for part in parts if self._is_accident(part.cell)]
        if accidents:
            culprit = min(accidents, key=lambda part: self._table.width(part.node.phrase))
        else:
            culprit = self._suspect(parts)
            is_chain = all(len(part.node.children) <= 1 for part in parts)
            if is_chain and culprit is parts[0] and self._scopes.explains(culprit.node.phrase, tree):
                return None
            culprit = self._least_needed(culprit, parts)
        uses = self._table.uses
        if uses[culprit.cell] >= _MUCH_USED and len(parts) > 2:
            culprit = next((part for part in parts if not uses[part.cell] and part.depth), culprit)
        self._clear(culprit, len(accidents))
        return culprit.cell

    def _clear(self, culprit: FramedTree, accidents: int) -> None:
        """What refuted the cell becomes a further test for its row or its column, which clears the like at once."""
        table, node = self._table, culprit.node
        phrase, context = culprit.cell
        table.ban(culprit.cell)
        is_homeless = context is phrase.home and not table.uses[culprit.cell]
        if phrase.holes and is_homeless and (accidents or node.children):
            table.retire(phrase)
        elif phrase.holes and context.owner and context.witness == phrase.instance:
            table.retire(context.owner)
        elif node.children and accidents <= 1 and self._teacher(phrase.home.frame.around(node.tokens)):
            phrase.instances.append(node.tokens)
            self._filler.recheck(phrase)
        elif not (accidents or node.children):
            context.frames.append(culprit.frame)
            self._filler.recheck_column(context)

    def _suspect(self, parts: list[FramedTree]) -> FramedTree:
        """The parts come deepest first, and the whole tree last."""
        tree = parts[-1]
        phrase, context = tree.cell
        is_recursion = context.owner is phrase
        if is_recursion and phrase.is_list:
            return parts[0]
        is_too_long = len(parts) > 2 and all(part.node.phrase is phrase for part in parts)
        if not is_recursion and (is_too_long or (context.owner and context.witness == phrase.instance)):
            return tree
        is_at_home = context is phrase.home and len(parts) > 1
        is_lone = len(parts) == 2 and not (is_recursion or is_at_home)
        exceptions = (part for part in parts[:-1] if self._is_exception(part, is_lone))
        return next(exceptions, parts[0] if is_at_home else tree)

    def _least_needed(self, suspect: FramedTree, parts: list[FramedTree]) -> FramedTree:
        """The suspect is wrong only below certain cells, so the one of them that the examples use least may go."""

        def is_founding(part: FramedTree) -> bool:
            phrase, context = part.cell
            return context is phrase.home or context.owner is phrase or context.witness == phrase.instance

        def loss(part: FramedTree) -> tuple[int, bool]:
            return self._table.uses[part.cell].bit_length(), part is not suspect and part.context.is_edge

        above = [part for part in reversed(parts) if part.depth < suspect.depth and not is_founding(part)]
        return min([*above, suspect], key=loss)

    def _is_accident(self, cell: Cell) -> bool:
        """Whether the cell only brackets wrongly what can be bracketed another way."""
        if cell.is_rotatable:
            return True
        owner = cell.context.owner
        if owner is None or owner.is_list or cell.phrase.is_list or not cell.context.has_neighbour:
            return False
        self._table.set_member(cell, False)
        is_redundant = self._recogniser.accepts(cell.text)
        self._table.set_member(cell, True)
        return is_redundant

    def _is_exception(self, part: FramedTree, is_lone: bool) -> bool:
        """Whether most other members could take its place. If not, the fault lies further up, or beside it.

        A lone child is blamed only on strong evidence: more often its parent is in a place that is not its own.
        """
        others = self._table.phrases_in(part.context.members & ~part.node.phrase.bit)
        others = [other for other in others if other.instance != part.context.witness]
        sample = self._rng.sample(others, min(len(others), _ALTERNATIVES))
        answers = self._teacher.each(part.frame.around(other.instance) for other in sample)
        if is_lone:
            return len(sample) == _ALTERNATIVES and all(answers)
        return 2 * sum(answers) >= len(sample)

    def _minimal(self, tree: FramedTree) -> FramedTree:
        while True:
            inner = (FramedTree.of(hole, child) for hole, child in tree.node.children.items())
            if (smaller := next(filter(self._is_refuted, inner), None)) is not None:
                tree = smaller
            elif not self._prune(tree, tree.node):
                at_home = FramedTree.of(tree.node.phrase.home, tree.node)
                return at_home if tree.node.children and at_home.cell.is_member and self._is_refuted(at_home) else tree

    def _prune(self, tree: FramedTree, node: Node) -> bool:
        """Take out what the refutation does not need below one node. True if there was any such thing."""
        pruned = False
        for hole, child in list(node.children.items()):
            del node.children[hole]
            if self._is_refuted(tree):
                pruned = True
                continue
            node.children[hole] = child
            pruned |= self._prune(tree, child)
            for _, inner in list(cells_below(child))[:_MAX_NODES]:
                node.children[hole] = inner
                if Cell(inner.phrase, hole).is_member and self._is_refuted(tree):
                    child, pruned = inner, True
                    break
            node.children[hole] = child
        return pruned

    def _is_refuted(self, tree: FramedTree) -> bool:
        return is_refuted(tree, self._teacher)


def is_refuted(tree: FramedTree, teacher: Teacher) -> bool:
    """Tokens that no text spells can do no harm."""
    text = teacher.alphabet.spell(tree.text)
    return text is not None and not teacher.oracle(text)
