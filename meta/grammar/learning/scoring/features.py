"""Kernels that count the features of a log-linear prior over grammars.

Rules are counted as a person would write them, with lists and optional parts. `weights` says what each feature means
and costs. `text` and `bounds` are as in `chart`.
"""

import math

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.learning.hypotheses.chart import Floats, Ints, Longs

# The flags of a word, and how the depths of brackets share one integer: see `punctuation`.
SEPARATOR, COMMA, FINAL = 1, 2, 4
DEPTH_BITS = 4
MAX_PAIRS = 15
DEPTH_SIGNS = sum(1 << (DEPTH_BITS * (pair + 1) - 1) for pair in range(MAX_PAIRS))
_BITS = 62

COUNT = 22
PHRASE, CLASS, LIST, CHAIN, LEVEL, INNER_USE = range(6)
RULE, UNIT, MEMBER, JOIN, OPTION, SIBLINGS, COMBINATION = range(6, 13)
MENTION, BRACKET, THIN = range(13, 16)
COUNTED, UNBALANCED, DANGLING, STRAY_SEPARATOR, SUFFIX, HIDDEN_SUFFIX = range(16, COUNT)

# The columns of a survey. Of a symbol's rules: the last, how many, and how many are more than a word. PARENT has a unit
# rule to it. NESTS tells whether it stands inside a body of its own, and CORNERS has a bit for each symbol that it may
# begin with. Last, the fewest tokens that it derives, and how many of its rules do that.
LAST_RULE, RULES, PHRASES, PARENT, NESTS, CORNERS, SHORTEST, SHORTEST_RULES = range(8)
# The columns for a rule: its head's previous rule, and whether it mentions its head.
PREVIOUS, RECURSIVE = range(2)
_NONE = -1


@kernel
def _survey(text: Ints, bounds: Ints, counts: Floats, start: int) -> tuple[Longs, Longs]:
    """A row for each symbol, and one for each rule in use."""
    symbols = start + 1
    for symbol in text:
        symbols = max(symbols, symbol + 1)
    survey, rules = np.zeros((symbols, 8), np.int64), np.zeros((len(counts), 2), np.int64)
    for symbol in range(symbols):
        survey[symbol, LAST_RULE], survey[symbol, SHORTEST] = _NONE, 1 if symbol < start else 1 << 30
    for rule in range(len(counts)):
        at, end, head = bounds[rule] + 1, bounds[rule + 1] - 1, text[bounds[rule]]
        if counts[rule]:
            rules[rule, PREVIOUS], survey[head, LAST_RULE] = survey[head, LAST_RULE], rule
            for position in range(at, end):
                rules[rule, RECURSIVE] |= text[position] == head
                survey[head, NESTS] |= text[position] == head and at < position < end - 1
            survey[head, RULES] += 1
            survey[head, PHRASES] += end - at > 1 or text[at] >= start
            if end - at == 1:
                survey[text[at], PARENT] = head
    changed = True
    while changed:
        changed = False
        for symbol in range(start, symbols):
            survey[symbol, SHORTEST_RULES] = 0
        for rule in range(len(counts)):
            head, first, shortest = text[bounds[rule]], text[bounds[rule] + 1], 0
            if counts[rule]:
                for position in range(bounds[rule] + 1, bounds[rule + 1] - 1):
                    shortest += survey[text[position], SHORTEST]
                corners = survey[first, CORNERS] | 1 << (first - start) % _BITS if start <= first != head else 0
                changed |= shortest < survey[head, SHORTEST] or corners & ~survey[head, CORNERS] != 0
                survey[head, CORNERS] |= corners
                survey[head, SHORTEST] = min(survey[head, SHORTEST], shortest)
                survey[head, SHORTEST_RULES] += shortest == survey[head, SHORTEST]
    return survey, rules


@kernel
def _shared(text: Ints, one: int, other: int, most: int) -> int:
    same = 0
    while same < most and text[one + same] == text[other + same]:
        same += 1
    return same


@kernel
def _repeats(body: Ints, width: int, marks: Longs) -> bool:
    """Whether a part of that width stands twice in a row, or a longer one does but for a separator."""
    run = 0
    for at in range(len(body) - width):
        run = run + 1 if body[at] == body[at + width] else 0
        if run >= width or (run == width - 1 > 1 and body[at + 1] < len(marks) and marks[body[at + 1]] & SEPARATOR):
            return True
    return False


@kernel
def _shorthand(text: Ints, bounds: Ints, rule: int, survey: Longs, rules: Longs, marks: Longs) -> tuple[int, int, int]:
    """How the rule is written, given its siblings, and where the symbols that this needs begin and end."""
    at, end, head = bounds[rule] + 1, bounds[rule + 1] - 1, text[bounds[rule]]
    if 2 <= end - at <= 3 and text[at] == head == text[end - 1] and (end - at == 2 or text[at + 1] != head):
        return JOIN, at + 1, end - 1
    form, low, high, earliest_end, latest_start = RULE, at, end, end, at
    other = survey[head, LAST_RULE]
    while other != _NONE:
        there, shorter = bounds[other] + 1, bounds[other + 1] - bounds[other] - 2
        extra = end - at - shorter
        if 0 < extra <= 2 and survey[head, RULES] == 2 and not rules[other, RECURSIVE]:
            if text[end - 1] == head and _shared(text, at, there, shorter) == shorter:
                return JOIN, at + shorter, end - 1
            if text[at] == head and _shared(text, at + extra, there, shorter) == shorter:
                return JOIN, at + 1, at + extra
        before = _shared(text, at, there, shorter) if extra > 0 else 0
        if extra > 0 and _shared(text, at + before + extra, there + before, shorter - before) == shorter - before:
            if _repeats(text[at:end], extra, marks):
                return COUNTED, at, end
            # Among many alternatives, one that happens to hold another's only word is no variant of it.
            if shorter > 1 or survey[head, RULES] <= 3 or text[there] >= len(marks):
                earliest_end, latest_start = min(earliest_end, at + before + extra), max(latest_start, at + before)
                if extra < high - low:
                    form, low, high = OPTION, at + before, at + before + extra
        other = rules[other, PREVIOUS]
    if earliest_end <= latest_start:
        return COMBINATION, at, at
    return (form if end - at > 1 else UNIT if text[at] >= len(marks) else MEMBER), low, high


@kernel
def _count_oddities(body: Ints, head: int, survey: Longs, depths: Longs, marks: Longs, found: Floats) -> None:
    start, first, last, depth, below_zero = len(marks), body[0], body[-1], 0, 0
    for symbol in body:
        depth += depths[symbol] if symbol < start else 0
        below_zero |= depth & DEPTH_SIGNS
    found[UNBALANCED] += depth != 0 or below_zero != 0
    if len(body) > 1:
        found[STRAY_SEPARATOR] += first < start and marks[first] & SEPARATOR != 0
        found[DANGLING] += last < start and not marks[last] & FINAL
        found[HIDDEN_SUFFIX] += start <= first != head and survey[first, CORNERS] >> (head - start) % _BITS & 1


@kernel
def count(text: Ints, bounds: Ints, counts: Floats, depths: Longs, marks: Longs) -> Floats:
    """How often the rules in use have each feature. `depths` and `marks` describe the words: see `punctuation`."""
    start, found = len(marks), np.zeros(COUNT)
    survey, rules = _survey(text, bounds, counts, start)
    kinds, uses = np.zeros(len(survey), np.int64), np.zeros(len(survey))
    for rule in range(len(counts)):
        if counts[rule] == 0:
            continue
        at, end, head = bounds[rule] + 1, bounds[rule + 1] - 1, text[bounds[rule]]
        form, low, high = _shorthand(text, bounds, rule, survey, rules, marks)
        is_separated = form == JOIN and low < high and text[low] < start and marks[text[low]] & SEPARATOR != 0
        if form == JOIN and survey[head, RULES] == 2:
            kinds[head] = LIST if is_separated or low == high else CHAIN
        else:
            found[form] += 1
            found[SIBLINGS] += math.log(survey[head, RULES] / 2) if form == OPTION else 0
            found[STRAY_SEPARATOR] += is_separated and survey[head, NESTS] != 0
            found[SUFFIX] += form != JOIN and text[at] == head
        found[THIN] += (high - low) / max(counts[rule], 1) ** 2 if end - at > 1 else 0
        _count_oddities(text[at:end], head, survey, depths, marks, found)
        for position in range(at, end):
            symbol = text[position]
            if end - at > 1 and head != symbol and head != survey[symbol, PARENT]:
                # At the edge of a rule, a narrower symbol may just set a precedence.
                uses[symbol] += 1 if at < position < end - 1 else 0.6
            if low <= position < high:
                found[BRACKET if symbol < start and depths[symbol] else MENTION] += 1
                found[STRAY_SEPARATOR] += form != JOIN and symbol < start and marks[symbol] & COMMA != 0
    for symbol in range(start, len(survey)):
        parent, is_phrase = survey[symbol, PARENT], survey[symbol, PHRASES] > 0
        found[kinds[symbol] if kinds[symbol] else PHRASE if is_phrase else CLASS] += survey[symbol, RULES] > 0
        if parent and kinds[parent] != LIST:
            found[INNER_USE] += min(uses[symbol], uses[parent] + 1)
            is_shortest = survey[parent, SHORTEST_RULES] == 1 and survey[symbol, SHORTEST] == survey[parent, SHORTEST]
            found[LEVEL] += is_phrase and is_shortest
    # A rule or two may rest on one example. Many such rules are a list of the examples.
    found[THIN] *= 1 + math.log1p(found[THIN] / 8)
    return found
