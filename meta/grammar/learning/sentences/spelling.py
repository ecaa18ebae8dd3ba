"""Which words look like forms of one stem: those that differ by a pair of affixes that other stems take too."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

_SHORTEST_STEM = 3
_LONGEST_AFFIX = 4


def _common_beginning(words: Sequence[str]) -> str:
    first, last = min(words), max(words)
    return first[: next((at for at, letter in enumerate(first) if letter != last[at]), len(first))]


def paradigms(words: Sequence[str]) -> list[list[int]]:
    """The words' numbers, in groups that share a stem. Suffixes and prefixes are treated alike."""
    stems_of: dict[tuple[int, str, str], list[tuple[int, int]]] = defaultdict(list)
    for direction in 1, -1:
        spelt = sorted((word[::direction], number) for number, word in enumerate(words) if word.isalpha())
        for _, group in itertools.groupby(spelt, key=lambda entry: entry[0][:_SHORTEST_STEM]):
            for (one, first), (other, second) in itertools.combinations(group, 2):
                stem = len(_common_beginning([one, other]))
                if max(len(one), len(other)) - stem <= min(stem, _LONGEST_AFFIX):
                    stems_of[direction, one[stem:], other[stem:]].append((first, second))
    group_of = [[number] for number in range(len(words))]
    for pairs in stems_of.values():
        for first, second in pairs if len(pairs) > 1 else ():
            joined = sorted({*group_of[first], *group_of[second]})
            for number in joined:
                group_of[number] = joined
    return [group for number, group in enumerate(group_of) if group[0] == number]


def affixes(words: Sequence[str]) -> list[tuple[str, ...]]:
    """For each word, what may mark its form: what it adds to its stem, how that begins, and its last letter."""
    added = {}
    for group in paradigms(words):
        forms = [words[number] for number in group]
        prefix, suffix = _common_beginning(forms), _common_beginning([form[::-1] for form in forms])
        for form in forms if len(forms) > 1 else ():
            added[form] = form[len(prefix) :] if len(prefix) >= len(suffix) else form[: -len(suffix)] + "-"
    known = sorted(set(added.values()), key=lambda affix: (-len(affix), affix))

    def guessed(word: str) -> str:
        fits = (a for a in known if (word.startswith(a[:-1]) if a.endswith("-") else word.endswith(a)))
        return next(fits, word)

    marks = [added[word] if word in added else guessed(word) for word in words]
    return [(mark, mark[:1], word[-1:]) for word, mark in zip(words, marks, strict=True)]
