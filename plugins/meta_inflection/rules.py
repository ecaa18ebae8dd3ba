"""Ordered rules with exceptions, after CLOG (Manandhar, Džeroski and Erjavec 1998) as Ivanovska et al. used it.

As in CLOG, the rule that gains most is put in front of those found before, until none gains; what is still wrong
becomes an exception. Each tag has its own list.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from meta.core.errors import InputError, excerpt
from meta.core.files import PathLike, nfc, read_lines
from meta.core.sequences import gathered
from meta_inflection.changes import Change
from meta_inflection.entries import checked_tag, checked_word
from meta_inflection.storing import Arrays, Text, Word, checked_record
from meta_inflection.strategy import Example, Guess, InflectStrategy, Query, Rewriter
from meta_inflection.tags import Features, features, nearest_tag

_VERSION = 1
_PREFIX_CONTEXT, _SUFFIX_CONTEXT = 2, 6
_SIDE = r"((?:\\.|[^\\*#>])*?)(?:(\*)((?:\\.|[^\\*#>])*?))?"
_RULE = re.compile(rf"{_SIDE} ?-> ?{_SIDE}(?: *#\s*(?:(\d{{1,9}}) of (\d{{1,9}}))?.*)?")
_Ends = tuple[str, str]
_Count = Annotated[int, Field(ge=0, lt=10**9)]
_StoredRule = tuple[Text, Text, Text, Text, _Count, _Count, list[Word]]
_StoredLists = Annotated[list[tuple[tuple[Text, ...], list[tuple[Word, Word]], list[_StoredRule]]], Field(min_length=1)]


class AffixRule(NamedTuple):
    """`prefix*suffix -> new_prefix*new_suffix`, where the star is one letter or more."""

    prefix: str
    suffix: str
    new_prefix: str
    new_suffix: str
    right: int = 0
    reached: int = 0
    """How many training words came as far as this rule and fitted it."""
    examples: Sequence[str] = ()

    def applied(self, word: str) -> str:
        """What becomes of a word that fits."""
        return nfc(self.new_prefix + word[len(self.prefix) : len(word) - len(self.suffix)] + self.new_suffix)


class RuleList(NamedTuple):
    exceptions: list[tuple[str, str]]
    rules: list[AffixRule]


class _Index:
    """Finds the rules that fit a word without trying them all."""

    def __init__(self, rules: Sequence[AffixRule]) -> None:
        self._by_suffix: dict[str, dict[str, list[int]]] = defaultdict(dict)
        for number, rule in enumerate(rules):
            self._by_suffix[rule.suffix].setdefault(rule.prefix, []).append(number)
        self._prefix_lengths = {suffix: set(map(len, prefixes)) for suffix, prefixes in self._by_suffix.items()}

    def fitting(self, word: str) -> list[int]:
        """Their numbers, in order."""
        numbers: list[int] = []
        for end in range(1, len(word) + 1):
            if prefixes := self._by_suffix.get(suffix := word[end:]):
                for start in self._prefix_lengths[suffix]:
                    if start < end:
                        numbers += prefixes.get(word[:start], ())
        return sorted(numbers)


class RuleBook(Rewriter):
    def __init__(self, lists: Mapping[Features, RuleList]) -> None:
        self.lists = lists
        self._indexed: dict[Features, tuple[list[AffixRule], _Index]] = {}

    def rewrite(self, queries: Sequence[Query], count: int, jobs: int | None) -> list[list[Guess]]:
        results = []
        for word, tag in queries:
            if tag not in self._indexed:
                rules = self.lists[tag if tag in self.lists else nearest_tag(tag, self.lists)].rules
                self._indexed[tag] = rules, _Index(rules)
            rules, index = self._indexed[tag]
            guesses: dict[str, float] = {}
            left = last = 1.0
            for rule in map(rules.__getitem__, index.fitting(word)):
                if (target := rule.applied(word)) not in guesses:
                    guesses[target] = last = min(last, left * (rule.right + 1) / (rule.reached + 2))
                    left -= last
                    if len(guesses) == count:
                        break
            results.append(list(guesses.items()))
        return results

    def memory(self, examples: Sequence[Example]) -> Sequence[Example]:
        """A book read from text has only its exceptions."""
        return examples or [Example(*pair, tag, "") for tag, found in self.lists.items() for pair in found.exceptions]

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        return {"lists": [(tag, *found) for tag, found in self.lists.items()]}, {}


class Rules(InflectStrategy):
    """Ordered rules such as *sti -> *st, with exceptions, that a linguist can read and edit."""

    is_explicit = True

    least_gain: int = Field(default=2, ge=1)
    """A rule must put this many more words right than wrong. Raise it for fewer rules and more exceptions."""

    def fit(self, examples: Sequence[Example], seed: int, jobs: int | None) -> RuleBook:
        pairs = gathered((example.tag, (example.source, example.target)) for example in examples)
        return RuleBook({tag: _counted(found, self._learn(found)) for tag, found in pairs.items()})

    def restore(self, examples: Sequence[Example], record: dict[str, Any], arrays: Arrays) -> RuleBook:
        lists = checked_record(record["lists"], _StoredLists)
        if any(right > reached for *_, rules in lists for *_, right, reached, _ in rules):
            raise ValueError("a rule is right more often than it is reached")
        return RuleBook({tag: RuleList(pairs, list(map(AffixRule._make, rules))) for tag, pairs, rules in lists})

    def _learn(self, pairs: Sequence[tuple[str, str]]) -> list[AffixRule]:
        best: dict[_Ends, AffixRule] = {}
        for fields, support in Counter(rule for pair in pairs for rule in _generalisations(*pair)).most_common():
            if support >= self.least_gain or len(pairs) < 20:
                best.setdefault(fields[:2], AffixRule(*fields))
        candidates = sorted(best.values(), key=lambda rule: (len(rule.prefix) + len(rule.suffix), len(rule.prefix)))
        index = _Index(candidates)
        # A gain is the words that a rule gets right, less those among its words that are right already.
        gains = np.array([-float(bool(rule.prefix) and rule.prefix == rule.new_prefix) for rule in candidates])
        # For each rule the rows that it fits, and whether it gets each right.
        reach: list[list[tuple[int, bool]]] = [[] for _ in candidates]
        fitting = [index.fitting(source) for source, _ in pairs]
        for row, (source, target) in enumerate(pairs):
            for number in fitting[row]:
                reach[number].append((row, candidates[number].applied(source) == target))
        gains += [sum(hit for _, hit in rows) for rows in reach]
        right, rules = [False] * len(pairs), list[AffixRule]()
        while candidates and gains[number := int(gains.argmax())] >= (self.least_gain if rules else 1):
            rules.insert(0, candidates[number])
            for row, hit in reach[number]:
                if right[row] != hit:
                    right[row] = hit
                    gains[fitting[row]] += -1 if right[row] else 1
        return rules


def _generalisations(source: str, target: str) -> Iterator[tuple[str, str, str, str]]:
    """The rules that make this change, from the barest to those with several letters of context."""
    change = Change.between(source, target)
    start, new_start = len(change.prefix), len(change.new_prefix)
    size = len(source) - start - len(change.suffix)
    for before in range(min(_PREFIX_CONTEXT + 1, size)):
        for kept in range(size, max(size - _SUFFIX_CONTEXT - 1, before), -1):
            yield (
                source[: start + before],
                source[start + kept :],
                target[: new_start + before],
                target[new_start + kept :],
            )


def _counted(pairs: Sequence[tuple[str, str]], rules: Sequence[AffixRule]) -> RuleList:
    """The rules that are ever right, with their counts, and the exceptions. A word with two targets is one."""
    targets = Counter(source for source, _ in pairs)
    rights: list[list[str]] = [[] for _ in rules]
    reached, exceptions = [0] * len(rules), []
    index = _Index(rules)
    for source, target in pairs:
        result = None
        for number in index.fitting(source)[:1]:
            result = rules[number].applied(source)
            reached[number] += 1
            rights[number] += [source] * (result == target)
        if result != target or targets[source] > 1:
            exceptions.append((source, target))
    if not all(rights):
        return _counted(pairs, [rule for rule, words in zip(rules, rights, strict=True) if words])
    counted = zip(rules, rights, reached, strict=True)
    return RuleList(exceptions, [AffixRule(*rule[:4], len(words), count, words[:3]) for rule, words, count in counted])


def format_rules(books: Mapping[Any, RuleBook], spelled: Mapping[Features, str]) -> str:
    lines = [
        f"# META inflection rules, version {_VERSION}",
        "# Whole words are exceptions. Otherwise the first rule that fits is used; * is one letter or more.",
    ]
    for direction, book in books.items():
        for tag, (exceptions, rules) in book.lists.items():
            lines += ["", f"[{direction} {spelled.get(tag, ';'.join(tag))}".strip() + "]"]
            for rule in rules:
                text = "{}*{} -> {}*{}".format(*map(_escaped, rule[:4]))
                counts = f"  # {rule.right} of {rule.reached}: {', '.join(rule.examples)}".removesuffix(": ")
                lines.append(f"{text:24}{counts}" if rule.reached else text)
            lines += [f"{_escaped(source)} -> {_escaped(target)}" for source, target in exceptions]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return re.sub(r"[\\*#>\[]|^\s|\s$", r"\\\g<0>", text)


def read_rules(path: PathLike) -> tuple[dict[str, RuleBook], list[str]]:
    """The book of each direction, and the tags as they are spelled."""
    lists: dict[str, dict[Features, RuleList]] = defaultdict(dict)
    tags: list[str] = []
    current = None
    for number, line in enumerate(read_lines(path), 1):
        if (version := re.match(r"# META inflection rules, version (\d+)", line)) and int(version[1]) > _VERSION:
            raise InputError(path, number, "was written by a newer META", "Upgrade META to open it.")
        line = nfc(line).lstrip()
        if not line or line.startswith("#"):
            continue
        if heading := re.fullmatch(r"\[\s*(inflect|lemmatize)(\s.*)?\]\s*(#.*)?", line, re.IGNORECASE):
            tags.append(checked_tag((heading[2] or "").strip(), path, number))
            current = lists[heading[1].lower()].setdefault(features(tags[-1]), RuleList([], []))
            continue
        if current is None:
            tags.append("")
            current = lists["inflect"].setdefault((), RuleList([], []))
        _add(current, line, path, number)
    if not lists:
        raise InputError(path, None, "there are no rules", "Write one a line, such as *a -> *át.")
    # A lemmatiser's list for words without a tag is not a tag of its own.
    tagged = [tag for tag in tags if tag or () in lists.get("inflect", {})]
    return {direction: RuleBook(found) for direction, found in lists.items()}, tagged or [""]


def _add(rules: RuleList, line: str, path: PathLike, number: int) -> None:
    match = _RULE.fullmatch(line) if len(line) < 2_000 else None
    if not match or bool(match[2]) != bool(match[5]):
        remedy = r"Write *a -> *át with one star on each side, word -> word, or [inflect TAG]. Put \ before * # > [."
        raise InputError(path, number, f"{excerpt(line)} is not a rule", remedy)
    texts = [text or "" for text in match.group(1, 3, 4, 6)]
    texts[2] = texts[2].lstrip()
    for last in (1, 3) if match[2] else (0, 2):
        texts[last] = re.sub(r"(\\.)|\s+$", r"\1", texts[last])
    prefix, suffix, new_prefix, new_suffix = (re.sub(r"\\(.)", r"\1", text) for text in texts)
    if match[2]:
        right, reached = sorted(int(count or 0) for count in match.group(7, 8))
        rules.rules.append(AffixRule(prefix, suffix, new_prefix, new_suffix, right, reached))
    else:
        rules.exceptions.append(
            (checked_word(prefix, "word", path, number), checked_word(new_prefix, "word", path, number))
        )
