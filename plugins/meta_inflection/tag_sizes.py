"""Tables 2 and 3 of Ivanovska et al.: the accuracy of rules, by the least number of examples that a tag must have."""

import random
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from meta.core.errors import MetaError
from meta_inflection.entries import Entry
from meta_inflection.evaluation import evaluate
from meta_inflection.inflector import Inflector
from meta_inflection.sides import Direction
from meta_inflection.tags import features

_TASKS: dict[str, Direction] = {"analysis": "lemmatize", "synthesis": "inflect"}


class FoldScores(NamedTuple):
    task: str
    least: int
    tags: int
    rows: int
    accuracy: float
    deviation: float
    """The mean and the sample standard deviation over the folds, in percent."""


def accuracy_by_tag_size(
    entries: Sequence[Entry], minimums: Sequence[int], folds: int = 10, seed: int = 0
) -> Iterator[FoldScores]:
    """As in the paper, rows are dealt to the folds at random, so a test lemma may be known under another tag."""
    rows = list({(entry.lemma, entry.form, features(entry.tag)): entry for entry in entries}.values())
    if len(rows) < folds:
        raise MetaError(f"{len(rows)} distinct rows cannot make {folds} folds", "Give more rows, or fewer --folds.")
    random.Random(seed).shuffle(rows)
    sizes = Counter(features(row.tag) for row in rows)
    for task, direction in _TASKS.items():
        for least in minimums:
            kept = [row for row in rows if sizes[features(row.tag)] >= least]
            if len(kept) >= folds:
                scores = [_accuracy(kept, direction, fold, folds) for fold in range(folds)]
                tags = sum(size >= least for size in sizes.values())
                yield FoldScores(task, least, tags, len(kept), statistics.mean(scores), statistics.stdev(scores))


def _accuracy(rows: Sequence[Entry], direction: Direction, fold: int, folds: int) -> float:
    training = [row for at, row in enumerate(rows) if at % folds != fold]
    return evaluate(Inflector.train(training, "rules", direction=direction), rows[fold::folds], direction).accuracy
