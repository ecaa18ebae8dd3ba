"""Which holes take the same phrases: agglomerative clustering by description length, as in Stolcke (1994).

Joining two sorts saves writing the rules that they share twice. It costs what the size principle says: each would
have shown the other's rules. So a hole that never takes some operator, as precedence has it, keeps a sort of its own.
"""

import heapq
import itertools
import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from meta.grammar.learning.programs.trees import List, PhraseContext, Shape, Treebank, is_string
from meta.grammar.learning.scoring import weights


@dataclass(eq=False)
class Sort:
    holes: list[PhraseContext]
    rules: Counter[Shape]
    fellows: set[PhraseContext] = field(default_factory=set)
    """The holes that have items of the same lists."""


def repeats(hole: PhraseContext, seen: List) -> bool:
    """Whether a list may have any length. One that was only seen as a pair may, until that has become a habit."""
    if max(seen.lengths) > 2:
        return True
    is_main = seen is max(hole.lists.values(), key=lambda other: sum(other.lengths))
    return is_main and bool(hole.rules.keys() - {()}) and len(seen.lengths) < weights.HABIT


def sorts_of(treebank: Treebank) -> dict[PhraseContext, Sort]:
    """For each hole that any rule fills."""
    sorts = {hole: Sort([hole], _items(hole)) for hole in treebank.holes if _items(hole)}
    # Short examples were chosen to be short, so what stands only at their top may well stand inside too.
    trust = float(np.interp(treebank.usual_length, *weights.TRUST_IN_THE_TOP))
    if root := sorts.get(treebank.root):
        root.rules = Counter({shape: count * trust for shape, count in root.rules.items()})
    for hole, seen in treebank.lists:
        fellows = {hole, *seen.holes.values()} & sorts.keys() if repeats(hole, seen) else set()
        for fellow in fellows:
            sorts[fellow].fellows |= fellows
    alive = dict.fromkeys(sorts.values())
    queue: list[tuple[float, int, Sort, Sort]] = []
    numbers = itertools.count()

    def consider(one: Sort, other: Sort) -> None:
        if (gain := _gain(one, other, math.sqrt(trust))) > 0:
            heapq.heappush(queue, (-gain, next(numbers), one, other))

    for pair in itertools.combinations(alive, 2):
        consider(*pair)
    while queue:
        *_, one, other = heapq.heappop(queue)
        if one in alive and other in alive:
            del alive[one], alive[other]
            joined = Sort(one.holes + other.holes, one.rules + other.rules, one.fellows | other.fellows)
            for rest in alive:
                consider(joined, rest)
            alive[joined] = None
    _share_rare_rules(list(alive))
    return {hole: sort for sort in alive for hole in sort.holes}


def fillers_within(hole: PhraseContext, sort: Sort) -> list[Shape] | None:
    """The only rules that fill an operand while its own rule is of that sort, if chance would have shown others.

    A semicolon may end any statement in a block, and only a declaration outside one.
    """
    seen = sum((hole.by_context.get(context, Counter()) for context in sort.holes), Counter[Shape]())
    if hole.lists or not seen or seen.total() < weights.USES_OF_A_LISTED_VALUE * len(seen) / 2:
        return None
    elsewhere = hole.rules - seen
    share = (sum(elsewhere[shape] for shape in seen) + 1) / (elsewhere.total() + 1)
    return list(seen) if share ** min(seen.total(), elsewhere.total()) < weights.COINCIDENCE**2 else None


def _items(hole: PhraseContext) -> Counter[Shape]:
    """Only in markup does an empty hole tell what others may hold."""
    return Counter({shape: count for shape, count in hole.rules.items() if shape or hole.in_markup})


def _gain(one: Sort, other: Sort, absence: float) -> float:
    shared = one.rules.keys() & other.rules.keys()
    are_fellows = not one.fellows.isdisjoint(other.holes)
    if not shared and not are_fellows:
        return 0
    places = {hole.in_markup for hole in one.holes + other.holes}
    if len(places) > 1 and not are_fellows:
        return 0
    gain = weights.SORT + weights.SHARED_RULE * len(shared) + weights.ITEMS_OF_A_LIST * are_fellows
    gain += weights.MARKUP if places != {0} else 0
    both = one.rules + other.rules
    for sort in one, other:
        share = sum(both[shape] for shape in sort.rules) / both.total()
        if sort.holes[0].is_root and len(sort.holes) == 1 and shared == sort.rules.keys():
            continue  # examples are chosen, so a phrase that is never a whole one may well be one
        gain += absence * sort.rules.total() * math.log(share)
        if _is_key(sort) and not are_fellows and (share < 1 or _is_key(one) != _is_key(other)):
            gain -= weights.KEY if share < 1 else math.inf
    return gain


def _is_key(sort: Sort) -> bool:
    """Whether one word, again and again, is all that comes before an operator, as a name does before its value."""
    shape, *others = sort.rules
    is_first = all(hole.is_first_operand for hole in sort.holes)
    is_habit = sort.rules[shape] > len(sort.holes) or is_string(shape)
    return is_first and not others and len(shape) == 1 and is_habit


def _share_rare_rules(sorts: list[Sort]) -> None:
    """A sort that has several of another's operands has its rare ones too: precedence does not tell those apart."""
    gained = []
    for one, other in itertools.permutations(sorts, 2):
        operands = [shape for shape in other.rules if shape and shape[0] and shape[-1]]
        shared = sum(other.rules[shape] for shape in operands if shape in one.rules)
        if sum(shape in one.rules for shape in operands) > 1 and not any(
            hole.in_markup for hole in one.holes + other.holes
        ):
            uses = sum(one.rules[shape] for shape in operands)
            gained += [(one, shape) for shape in operands if other.rules[shape] * uses / shared < weights.RARE_OPERAND]
    for sort, shape in gained:
        sort.rules[shape] = max(sort.rules[shape], 1)
