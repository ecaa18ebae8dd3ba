"""Scores of anything that assigns labels."""

from collections import Counter
from typing import NamedTuple


class LabelScore(NamedTuple):
    label: str
    support: int
    """How often it is the true label."""
    precision: float
    recall: float
    f1: float


def label_scores(pairs: Counter[tuple[str, str]]) -> list[LabelScore]:
    """From counts of (true label, guess), the scores of each label, commonest first. A share of nothing is 0."""
    true: Counter[str] = Counter()
    guessed: Counter[str] = Counter()
    for (truth, guess), count in pairs.items():
        true[truth] += count
        guessed[guess] += count
    scores = []
    for label in sorted(true | guessed, key=lambda label: (-true[label], label)):
        right = pairs[label, label]
        precision, recall = right / max(guessed[label], 1), right / max(true[label], 1)
        scores.append(LabelScore(label, true[label], precision, recall, 2 * right / (true[label] + guessed[label])))
    return scores
