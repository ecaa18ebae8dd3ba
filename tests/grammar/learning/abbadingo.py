"""Problems made by the recipe of the Abbadingo One competition (Lang, Pearlmutter and Price 1998)."""

import math
import random


def random_automaton(size, rng):
    """Transitions and labels of about `size` reachable states, of depth 2 log2(size) - 2. The start is state 0."""
    nodes = size * 5 // 4
    while True:
        edges = [(rng.randrange(nodes), rng.randrange(nodes)) for _ in range(nodes)]
        depths = {0: 0}
        for state in (queue := [0]):
            for child in edges[state]:
                if child not in depths:
                    depths[child] = depths[state] + 1
                    queue.append(child)
        if max(depths.values()) == round(2 * math.log2(size)) - 2 and abs(len(depths) - size) <= size / 16:
            return edges, [rng.random() < 0.5 for _ in range(nodes)]


def problem(size, count, seed, tests=1800):
    """Labelled sentences for training and, apart from those, for testing."""
    rng = random.Random(seed)
    edges, labels = random_automaton(size, rng)
    longest = round(2 * math.log2(size)) + 3
    labelled = []
    for number in rng.sample(range(1, 2 << longest), count + tests):
        sentence, state = tuple(f"{number:b}"[1:]), 0
        for token in sentence:
            state = edges[state][int(token)]
        labelled.append((sentence, labels[state]))
    return labelled[:count], labelled[count:]


def split(labelled):
    return [s for s, label in labelled if label], [s for s, label in labelled if not label]
