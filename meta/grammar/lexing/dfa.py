"""Whole deterministic automata: made from a machine, minimised, compared, and written as patterns again."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from meta.core.graphs import reachable
from meta.core.sequences import gathered
from meta.grammar.lexing.elimination import PatternGraph
from meta.grammar.lexing.errors import TooComplexError
from meta.grammar.lexing.machine import Letters, Machine, Policy, State
from meta.grammar.lexing.patterns import EMPTY, NO_MATCH, Pattern

MAX_STATES = 20_000
_THREADS_A_STATE = 60
"""What making a state may cost on average. Some automata have few states, but each is a huge set."""


class DFA(NamedTuple):
    """State 0 is the first. A move that is missing leads to rejection. A state accepts if its mark is true."""

    moves: list[dict[int, int]]
    marks: list[Hashable]

    def marked(self, mark: Callable[[Hashable], Hashable]) -> "DFA":
        return DFA(self.moves, list(map(mark, self.marks)))

    def minimal(self) -> "DFA":
        """By Hopcroft's refinement, with the states in the order of the first shortest words that reach them."""
        sources: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for state, row in enumerate(self.moves):
            for letter, target in row.items():
                sources[target].append((letter, state))
        accepting = [state for state, mark in enumerate(self.marks) if mark]
        alive = reachable(accepting, lambda state: {source for _, source in sources[state]})
        block_of = _blocks({state: self.marks[state] or None for state in alive}, sources)
        if 0 not in block_of:
            return DFA([{}], [False])
        numbers, order, moves = {block_of[0]: 0}, [0], []
        for state in order:
            row = {letter: target for letter, target in sorted(self.moves[state].items()) if target in block_of}
            for target in row.values():
                if block_of[target] not in numbers:
                    numbers[block_of[target]] = len(order)
                    order.append(target)
            moves.append({letter: numbers[block_of[target]] for letter, target in row.items()})
        return DFA(moves, [self.marks[state] for state in order])

    def shortest_words(self) -> dict[Hashable, list[int]]:
        """For each mark, the first of the shortest words that lead to it."""
        came_from, order, firsts = {0: (0, 0)}, [0], dict[Hashable, int]()
        for state in order:
            firsts.setdefault(self.marks[state], state)
            for letter, target in sorted(self.moves[state].items()):
                if target not in came_from:
                    came_from[target] = state, letter
                    order.append(target)
        words: dict[Hashable, list[int]] = {}
        for mark, state in firsts.items():
            backwards = []
            while state:
                state, letter = came_from[state]
                backwards.append(letter)
            words[mark] = backwards[::-1]
        return words

    def arrows(self, state: int) -> dict[int, list[int]]:
        """The letters that lead from a state to each other one."""
        return gathered((target, letter) for letter, target in self.moves[state].items())

    def pattern(
        self, label: Callable[[list[int]], Pattern], ending: Callable[[Hashable], Pattern] = lambda _: EMPTY
    ) -> Pattern:
        """By eliminating states, the cheapest first. `label` spells an arrow's letters, and `ending` a true mark."""
        graph, first, last = PatternGraph(), -1, -2
        graph.add(first, 0, EMPTY, 0)
        for state, mark in enumerate(self.marks):
            for target, letters in self.arrows(state).items():
                graph.add(state, target, label(letters), 1)
            if mark:
                graph.add(state, last, ending(mark), 0)
        costs = {state: graph.cost(state) for state in reversed(range(len(self.moves)))}
        while costs:
            del costs[state := min(costs, key=costs.__getitem__)]
            costs.update((neighbour, graph.cost(neighbour)) for neighbour in graph.eliminate(state) & costs.keys())
        return graph.leaving[first].get(last, (NO_MATCH, 0))[0]


def determinised(machine: Machine, patterns: Iterable[int], follower: int | None = None, most: int = MAX_STATES) -> DFA:
    """A state's mark is the patterns that match if the letter `follower`, or by default the end, comes next."""
    end = machine.letters.end
    states = [machine.start(patterns)]
    numbers: dict[State, int] = {states[0]: 0}
    dfa, work = DFA([], []), 0
    for state in states:
        dfa.marks.append(tuple(sorted(machine.step(state, end if follower is None else follower)[0])))
        dfa.moves.append(row := {})
        for letter, target in machine.moves(state).items():
            if target not in numbers:
                numbers[target] = len(states)
                states.append(target)
            row[letter] = numbers[target]
            work += len(target.threads)
        if len(states) > most or work > _THREADS_A_STATE * most:
            raise TooComplexError(f"the automaton is past the limit of about {most:,} states")
    return dfa


def character_pattern(dfa: DFA, letters: Letters) -> Pattern:
    return dfa.minimal().pattern(letters.characters)


def without_conditions(pattern: Pattern, policy: Policy = "every") -> Pattern:
    """What the pattern matches as a whole text, said with no look and no lazy repeat."""
    machine = Machine([pattern], policy)
    return character_pattern(determinised(machine, [0]), machine.letters)


def difference(pattern: Pattern, excluded: Pattern) -> Pattern:
    machine = Machine([pattern, excluded])
    return character_pattern(determinised(machine, [0, 1]).marked((0,).__eq__), machine.letters)


def _blocks(marks: dict[int, Hashable], sources: Mapping[int, list[tuple[int, int]]]) -> dict[int, int]:
    """For each state, the number of its block of equivalent ones."""
    alike: dict[Hashable, set[int]] = defaultdict(set)
    for state, mark in marks.items():
        alike[mark].add(state)
    blocks = list(alike.values())
    block_of = {state: number for number, block in enumerate(blocks) for state in block}
    pending = list(range(len(blocks)))
    while pending:
        arriving = defaultdict(list)
        for state in blocks[pending.pop()]:
            for letter, source in sources.get(state, ()):
                arriving[letter].append(source)
        for states in arriving.values():
            parts: dict[int, set[int]] = defaultdict(set)
            for state in states:
                parts[block_of[state]].add(state)
            for number, part in parts.items():
                if len(part) < len(blocks[number]):
                    blocks[number] -= part
                    if len(part) > len(blocks[number]):
                        part, blocks[number] = blocks[number], part
                    block_of.update(dict.fromkeys(part, len(blocks)))
                    pending.append(len(blocks))
                    blocks.append(part)
    return block_of
