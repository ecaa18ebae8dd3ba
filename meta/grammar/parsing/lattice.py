"""Earley's algorithm on text, in plain Python: each expected terminal is matched wherever it is expected.

It serves where the LR parser cannot: for patterns that no automaton matches, and for texts that are very ambiguous.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from meta.grammar.parsing.lookahead import NumberedGrammar
from meta.grammar.parsing.lr.driver import ParserOutcome

Item: TypeAlias = tuple[int, int, int]
"""A rule, how many of its symbols have been read, and where it began."""
History: TypeAlias = Any
"""How an item came to be: None, a rule, a token as a list of its terminal, start and end, or a pair of histories."""


def parse_text(grammar: NumberedGrammar, patterns: Sequence[re.Pattern[str]], text: str) -> ParserOutcome:
    """`patterns` has one for each terminal, any for the end, and then those of what may be skipped."""
    waiting: dict[int, dict[int, list[tuple[Item, History]]]] = {}
    arrivals: dict[int, dict[Item, History]] = {0: {(rule, 0, 0): None for rule in grammar.rules_of[grammar.top]}}
    positions, counts = [0], {0: 0}

    def arrive(end: int, items: list[tuple[Item, History]], tokens: int) -> None:
        if end not in arrivals:
            arrivals[end], counts[end] = {}, tokens
            heapq.heappush(positions, end)
        arrivals[end] = dict(items) | arrivals[end]

    while positions:
        position = heapq.heappop(positions)
        here = waiting.setdefault(position, defaultdict(list))
        finished = _close(grammar, arrivals.pop(position), position, waiting)
        if finished and position == len(text):
            return _accepted(finished[0][1])
        expected = [symbol for symbol in here if symbol < grammar.end]
        for skipped in patterns[grammar.end + 1 :]:
            if (match := skipped.match(text, position)) and match.end() > position:
                arrive(match.end(), [entry for t in expected for entry in here[t]] + finished, counts[position])
        for terminal in expected:
            readers = here.pop(terminal)
            if (match := patterns[terminal].match(text, position)) and match.end() > position:
                token = [terminal, position, match.end()]
                advanced = [((rule, dot + 1, origin), (past, token)) for (rule, dot, origin), past in readers]
                arrive(match.end(), advanced, counts[position] + 1)
    expected += [grammar.end] * bool(finished)
    return ParserOutcome(False, furthest=position, tokens=counts[position], expected=tuple(expected))


def _close(
    grammar: NumberedGrammar,
    items: dict[Item, History],
    position: int,
    waiting: dict[int, dict[int, list[tuple[Item, History]]]],
) -> list[tuple[Item, History]]:
    """Predict and complete. Returns the items in which the start symbol is complete."""
    here, finished = waiting[position], []
    completed: dict[tuple[int, int], History] = {}
    pending = list(items)

    def add(item: Item, history: History) -> None:
        if item not in items:
            items[item] = history
            pending.append(item)

    for item in pending:
        (rule, dot, origin), history = item, items[item]
        head, tail = grammar.heads[rule], grammar.tails[rule]
        if dot < len(tail):
            if tail[dot] not in here:
                for predicted in grammar.rules_of[tail[dot]]:
                    add((predicted, 0, position), None)
            here[tail[dot]].append((item, history))
            if (tail[dot], position) in completed:
                add((rule, dot + 1, origin), (history, completed[tail[dot], position]))
        elif head == grammar.top:
            finished.append((item, history))
        elif (head, origin) not in completed:
            whole = completed[head, origin] = history, rule
            for (other, place, begun), past in waiting[origin][head]:
                add((other, place + 1, begun), (past, whole))
    return finished


def _accepted(history: History) -> ParserOutcome:
    log, spans, pending = [], [], [history]
    while pending:
        match pending.pop():
            case tuple(pair):
                pending += reversed(pair)
            case [terminal, start, end]:
                log.append(~terminal)
                spans.append((start, end))
            case int(rule):
                log.append(rule)
    return ParserOutcome(True, np.array(log, np.int32), np.array(spans, np.int32).reshape(-1, 2))
