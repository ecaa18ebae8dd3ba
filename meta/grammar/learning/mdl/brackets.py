"""Words that behave as punctuation. A person keeps a pair of brackets in one rule, and commas in lists."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from meta.grammar.learning.mdl.draft import Draft, pack

SEPARATOR, COMMA, FINAL = 1, 2, 4
DEPTH_BITS = 4
MAX_PAIRS = 15
DEPTH_SIGNS = sum(1 << (DEPTH_BITS * (pair + 1) - 1) for pair in range(MAX_PAIRS))
_USUAL_SEPARATORS = {",": SEPARATOR | COMMA, ";": SEPARATOR}
_MAX_WORDS = 200
_USUAL_PAIRS = ("(", ")"), ("[", "]"), ("{", "}")


def bracket_depths(sentences: Sequence[str], words: Sequence[str], noise: float) -> NDArray[np.int64]:
    """For each word's code, what it adds to the depth of every pair, with the depths side by side in one integer.

    A pair is balanced in every sentence, but for noise, and is either seen to nest or one of the usual brackets.
    """
    text = pack(sentences)
    sentence, ends = np.cumsum(text == 0), np.flatnonzero(text == 0)
    frequent = [word for word in np.argsort(-np.bincount(text), kind="stable")[:_MAX_WORDS].tolist() if word]
    counts = {word: np.bincount(sentence[text == word], minlength=len(ends)) for word in frequent}
    totals = {word: int(count.sum()) for word, count in counts.items()}
    tolerated = int(2 * noise * len(sentences))
    depths, pairs = np.zeros(len(words) + 1, np.int64), 0
    for opening, closing in ((a, b) for a in counts for b in counts if abs(totals[a] - totals[b]) <= 3 * tolerated):
        uneven = counts[opening] != counts[closing]
        if opening == closing or pairs == MAX_PAIRS or uneven.sum() > min(tolerated, totals[opening] // 4):
            continue
        even = ~np.append(uneven, False)[sentence]
        depth = np.cumsum(((text == opening).astype(np.int64) - (text == closing)) * even)
        usual = (words[opening - 1], words[closing - 1]) in _USUAL_PAIRS
        # `class` is balanced with `}` wherever a class has a block, but it is `{` that belongs with it.
        taken = any(words[word - 1] in pair for word in (opening, closing) for pair in _USUAL_PAIRS)
        if len(np.unique(sentence[depth < 0])) <= tolerated and (usual or (not taken and (depth > 1).any())):
            depths[[opening, closing]] += 1 << DEPTH_BITS * pairs, -1 << DEPTH_BITS * pairs
            pairs += 1
    return depths


def word_marks(sentences: Sequence[str], words: Sequence[str], depths: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each word's code, its flags. A word is FINAL if it is seen before an end, a closing word or a separator."""
    marks = np.array([0, *(_USUAL_SEPARATORS.get(word, 0) for word in words)], np.int64)
    text, ending = pack(sentences), (marks > 0) | (depths & DEPTH_SIGNS > 0)
    marks[text[:-1][(text[1:] == 0) | ending[text[1:]]]] |= FINAL
    return marks


def bracketed(sentences: Sequence[str], depths: NDArray[np.int64], start: str) -> Draft:
    """A draft with a symbol for each opening word, and a rule for each stretch that it opens.

    Long examples come apart into short ones that way.
    """
    steps = {chr(word): step for word, step in enumerate(depths.tolist())}
    openings = [word for word, step in steps.items() if step > 0 and not step & DEPTH_SIGNS]
    symbols = {word: chr(ord(start) + 1 + at) for at, word in enumerate(openings)}
    counts = Counter[str]()
    for sentence in sentences:
        rules, levels = [start], [1]
        for word in sentence:
            if word in symbols:
                rules.append(symbols[word])
                levels.append(0)
            rules[-1] += word
            levels[-1] += steps[word]
            while len(rules) > 2 and levels[-1] & DEPTH_SIGNS:  # one word closes `while` and `do` together
                rules[-2:], levels[-2:] = [rules[-2] + rules[-1][1:]], [levels[-2] + levels[-1]]
            if len(rules) > 1 and levels[-1] == 0:
                levels.pop()
                counts[rule := rules.pop()] += 1
                rules[-1] += rule[0]
        counts[start + "".join(rule[1:] for rule in rules)] += 1
    return Draft.of(start, counts).tidied()
