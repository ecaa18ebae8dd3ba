"""Reach, orders and cycles in directed graphs, found without recursion. A graph maps each node to its successors."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable(roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The roots and all that they lead to, each once, breadth first."""
    order = list(dict.fromkeys(roots))
    seen = set(order)
    for node in order:
        for following in successors(node):
            if following not in seen:
                seen.add(following)
                order.append(following)
    return order


def sources_first(nodes: Iterable[Node], successors: Mapping[Node, Iterable[Node]]) -> list[Node]:
    """The nodes, each before its successors as far as cycles allow."""
    order, seen = [], set()
    pending = [(node, False) for node in nodes]
    while pending:
        node, finished = pending.pop()
        if finished:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            pending += [(node, True), *((following, False) for following in successors.get(node, ()))]
    return order[::-1]


def components(successors: Mapping[Node, Iterable[Node]]) -> Iterator[set[Node]]:
    """The strongly connected components, each after those that it leads to (Kosaraju's algorithm)."""
    predecessors = defaultdict(list)
    for node, following in successors.items():
        for other in following:
            predecessors[other].append(node)
    placed = set()
    for root in sources_first(successors, predecessors):
        group, pending = set(), [root]
        while pending:
            if (node := pending.pop()) not in placed and node in successors:
                placed.add(node)
                group.add(node)
                pending += successors[node]
        if group:
            yield group
