"""Many small grammars tried on the same sentences at once, as the thesis's learners need.

A grammar is an array with a row (head, left, right) for each rule. Symbol 0 is the root, the terminals follow, and
then the nonterminals. The root stands in no tail, so a `right` of 0 marks a rule with one symbol. A row that holds a
negative number is no rule. In the CYK table each bit is a sentence, so one AND tries a split in 64 of them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.run import Deadline
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal
from meta.grammar.transforms.cleanup import Names

Rows: TypeAlias = NDArray[np.int32]
Bits: TypeAlias = NDArray[np.uint64]

ROOT = NOTHING = 0
MAX_LENGTH = 62
"""The most tokens in a sentence: the widths that a symbol derives are the bits of one integer."""
_MAX_SENTENCES, _MAX_VOCABULARY = 20_000, 1000
_RECENT = 16381
_PLACES = np.zeros(67, np.int64)
"""The place of a bit, by its value modulo 67, which differs for each."""
_PLACES[[(1 << place) % 67 for place in range(64)]] = range(64)


@kernel
def _compact(grammars: Rows, symbols: int, recent: NDArray[np.int64], counts: NDArray[np.int64]) -> None:
    """Move each grammar's rules to the front, those of two symbols first, and note where either kind ends.

    Merging symbols makes many rules equal. Missing a repeat costs only time, so a small table of hashes finds them.
    """
    for index in range(len(grammars)):
        pairs = count = 0
        for rule in range(grammars.shape[1]):
            head, left, right = grammars[index, rule, 0], grammars[index, rule, 1], grammars[index, rule, 2]
            if head | left | right < 0:
                continue
            key = ((index * symbols + head) * symbols + left) * symbols + right
            slot = np.uint64(key) % np.uint64(len(recent))
            if recent[slot] != key:
                recent[slot] = key
                place = count
                count += 1
                if right != NOTHING:
                    for column in range(3):
                        grammars[index, place, column] = grammars[index, pairs, column]
                    place = pairs
                    pairs += 1
                grammars[index, place, 0], grammars[index, place, 1], grammars[index, place, 2] = head, left, right
        counts[index, 0], counts[index, 1] = pairs, count


@kernel
def _recognise(
    grammars: Rows,
    counts: NDArray[np.int64],
    leaves: Bits,
    lengths: NDArray[np.int64],
    until_any: bool,
    chart: Bits,
    widths: NDArray[np.int64],
    accepted: NDArray[np.int64],
) -> None:
    """Count the sentences that each grammar accepts. `lengths[word]` are those of 64 sentences, the longest first.

    The chart is never cleared: `chart[symbol, width]` is current only if that bit of `widths[symbol, 0]` is set.
    `widths[symbol, 1]` has the same bits in reverse, so one shift and one AND give the splits that are worth trying.
    """
    terminals, rows, row = leaves.shape[1], chart.shape[1], chart.shape[2]
    flat = chart.reshape(-1)
    for start in range(row):
        flat[start] = ~np.uint64(0)
    for word in range(len(leaves)):
        longest = lengths[word, 0]
        for terminal in range(terminals):
            for start in range(longest):
                chart[terminal + 1, 1, start] = leaves[word, terminal, start]
        for index in range(len(grammars)):
            if until_any and accepted[index]:
                continue
            for symbol in range(len(widths)):
                is_terminal = np.int64(0 < symbol <= terminals)
                widths[symbol, 0], widths[symbol, 1] = is_terminal << 1, is_terminal << MAX_LENGTH - 1
            pairs, count = counts[index, 0], counts[index, 1]
            for width in range(1, longest + 1):
                first, again = 0 if width > 1 else pairs, True
                while again:  # rules of one symbol may feed each other
                    again = False
                    for rule in range(first, count):
                        head, left = np.uint32(grammars[index, rule, 0]), np.uint32(grammars[index, rule, 1])
                        right = np.uint32(grammars[index, rule, 2])
                        splits = widths[left, 0] & (widths[right, 1] >> MAX_LENGTH - width if right else 1 << width)
                        while splits:
                            lowest = splits & -splits
                            splits -= lowest
                            split = _PLACES[np.uint64(lowest) % np.uint64(67)]
                            first_part = np.uint64((left * rows + split) * row)
                            # A rule of one symbol is paired with the first row of the chart, whose bits are all set.
                            second_part = np.uint64((right * rows + width - split) * row + split * (right != NOTHING))
                            whole = np.uint64((head * rows + width) * row)
                            current = np.uint64(-(widths[head, 0] >> width & 1))
                            news = np.uint64(0)
                            for start in range(np.uint64(longest - width + 1)):
                                found = flat[first_part + start] & flat[second_part + start]
                                before = flat[whole + start] & current
                                flat[whole + start] = before | found
                                news |= found & ~before
                            if news:
                                widths[head, 0] |= 1 << width
                                widths[head, 1] |= 1 << MAX_LENGTH - width
                                again |= right == NOTHING and head != ROOT
                    first = pairs
            for bit in range(64):
                length = lengths[word, bit]
                if length == 0:
                    break
                accepted[index] += np.int64(chart[ROOT, length, 0] >> np.uint64(bit)) & widths[ROOT, 0] >> length & 1


class SentenceBatch:
    """Distinct sentences, packed for the recogniser. The empty one is left out."""

    def __init__(self, sentences: Iterable[Sequence[str]], terminals: Sequence[Terminal]) -> None:
        ordered = sorted(filter(None, dict.fromkeys(sentences)), key=len)
        self.size = len(ordered)
        self._longest = len(ordered[-1]) if ordered else 1
        words = [ordered[first : first + 64][::-1] for first in range(0, len(ordered), 64)]
        self._leaves = np.zeros((len(words), len(terminals), self._longest), np.uint64)
        self._lengths = np.zeros((len(words), 64), np.int64)
        matching = {
            token: [index for index, terminal in enumerate(terminals) if terminal.matches(token)]
            for token in set().union(*ordered)
        }
        for word, members in enumerate(words):
            for bit, sentence in enumerate(members):
                self._lengths[word, bit] = len(sentence)
                for start, token in enumerate(sentence):
                    for terminal in matching[token]:
                        self._leaves[word, terminal, start] |= np.uint64(1 << bit)

    def accepted(self, grammars: "PackedGrammars", until_any: bool = False) -> NDArray[np.int64]:
        """How many sentences each grammar accepts. With `until_any`, counting may stop once it is above 0."""
        return self._run(grammars, until_any)[0]

    def accepted_by(self, rules: Rows) -> int:
        return int(self.accepted(PackedGrammars(rules[None].copy()))[0])

    def table(self, rules: Rows) -> NDArray[np.bool_]:
        """For a batch of one sentence: whether each symbol derives the tokens at [symbol, width, start]."""
        _, chart, widths = self._run(PackedGrammars(rules[None].copy()), until_any=False)
        sizes = np.arange(self._longest + 1)
        current = (widths[:, :1] >> sizes & 1).astype(np.bool_)
        table: NDArray[np.bool_] = (chart != 0) & current[:, :, None] & (sizes[:, None] + sizes[:-1] <= self._longest)
        return table

    def _run(self, grammars: "PackedGrammars", until_any: bool) -> tuple[NDArray[np.int64], Bits, NDArray[np.int64]]:
        symbols = max(grammars.symbols, 1 + self._leaves.shape[1])
        chart = np.empty((symbols, self._longest + 1, self._longest), np.uint64)
        widths = np.empty((symbols, 2), np.int64)
        accepted = np.zeros(len(grammars.rules), np.int64)
        _recognise(grammars.rules, grammars.counts, self._leaves, self._lengths, until_any, chart, widths, accepted)
        return accepted, chart, widths


class PackedGrammars:
    """Grammars that are ready for the recogniser. It takes over the array `rules[grammar, rule]`."""

    def __init__(self, rules: Rows) -> None:
        self.rules = np.ascontiguousarray(rules, np.int32)
        self.symbols = 1 + int(rules.max(initial=0))
        self.counts = np.empty((len(rules), 2), np.int64)
        _compact(self.rules, self.symbols, np.zeros(min(4 * rules.shape[1] + 1, _RECENT), np.int64), self.counts)


def needed_rules(rules: Rows, positive: SentenceBatch, deadline: Deadline, protected: int = 0) -> Rows:
    """Without the rules that the sentences can do without. The last are tried first, the first `protected` never."""
    kept = np.ones(len(rules), np.bool_)
    ranges = [(protected, len(rules))]
    while ranges and not deadline.expired:
        low, high = ranges.pop()
        kept[low:high] = False
        if positive.accepted_by(rules[kept]) < positive.size:
            kept[low:high] = True
            if high - low > 1:
                ranges += [(low, (low + high) // 2), ((low + high) // 2, high)]
    return rules[kept]


def spelt(rules: Rows, known: Sequence[Symbol], inline: bool = True) -> list[ProductionRule]:
    """The rules for people to read, the root's first. `known` are the first symbols, and the others get new names.

    With `inline`, a new symbol gives way to its only tail where that makes the grammar no larger.
    """
    tails: dict[int, list[list[int]]] = defaultdict(list)
    for head, left, right in sorted(rules.tolist()):
        tails[head].append([left, right] if right != NOTHING else [left])
    uses = Counter(symbol for options in tails.values() for tail in options for symbol in tail)
    inlined = {
        head: tail
        for head, (tail, *others) in tails.items()
        if inline and head >= len(known) and not others and head not in tail and (uses[head] == 1 or len(tail) == 1)
    }

    def expanded(tail: list[int]) -> list[int]:
        return [part for symbol in tail for part in (expanded(inlined[symbol]) if symbol in inlined else [symbol])]

    names = dict(enumerate(known))
    taken = {symbol.name for symbol in known}
    fresh = (
        NonTerminal(name) for number in range(1, len(taken) + len(uses) + 2) if (name := f"N{number}") not in taken
    )
    heads = [head for head in sorted(tails) if head < len(known)]
    only = tails[ROOT][0] if len(tails[ROOT]) == 1 else []
    if len(only) == 1 and only[0] >= len(known) and only[0] in tails:  # the root would be a mere alias
        heads[0], names[only[0]] = only[0], known[ROOT]
        inlined.pop(only[0], None)
    result = []
    for head in heads:
        for tail in sorted(map(expanded, tails[head]), key=len):
            for symbol in tail:
                if symbol not in names:
                    names[symbol] = next(fresh)
                    heads.append(symbol)
            result.append(ProductionRule(names[head], map(names.__getitem__, tail)))
    return result


def written_length(grammar: Grammar[Any]) -> int:
    """The symbols on both sides of the rules."""
    return len(grammar.rules) + grammar.size


def with_empty_sentence(grammar: Grammar[Any]) -> Grammar[Any]:
    """A grammar of the same sentences and the empty one."""
    start, *others = grammar.starts
    if not others and not any(start in rule.tail for rule in grammar.rules):
        return grammar.replace(rules=[ProductionRule(start, []), *grammar.rules])
    outer = Names(grammar).fresh("Start")
    rules = [ProductionRule(outer, tail) for tail in [[], *([symbol] for symbol in grammar.starts)]]
    return grammar.replace(rules=[*rules, *grammar.rules], starts=outer)


def objection(positive: Sequence[Sequence[str]], negative: Sequence[Sequence[str]]) -> str | None:
    """Why a learner that works on batches cannot serve these sentences, if it cannot."""
    if not negative:
        return "without negative examples it would accept everything"
    sentences = {*positive, *negative}
    sizes = [
        (max(map(len, sentences)), MAX_LENGTH, "tokens in a sentence"),
        (len(sentences), _MAX_SENTENCES, "sentences"),
        (len(set().union(*positive)), _MAX_VOCABULARY, "different tokens"),
    ]
    excesses = (
        f"the sample has {size:,} {what}, and the limit is {limit:,}" for size, limit, what in sizes if size > limit
    )
    return next(excesses, None)
