from collections import Counter
from dataclasses import dataclass, field

from meta.core.scores import LabelScore, label_scores


@dataclass(frozen=True)
class Evaluation:
    """Counts of (true tag, guess), for words that training saw and for the others."""

    known: Counter[tuple[str, str]] = field(repr=False)
    unknown: Counter[tuple[str, str]] = field(repr=False)

    @property
    def words(self) -> int:
        return self.known.total() + self.unknown.total()

    @property
    def accuracy(self) -> float:
        return _share_right(self.known + self.unknown) or 0.0

    @property
    def known_accuracy(self) -> float | None:
        return _share_right(self.known)

    @property
    def unknown_accuracy(self) -> float | None:
        return _share_right(self.unknown)

    def by_role(self) -> list[LabelScore]:
        return label_scores(self.known + self.unknown)


def _share_right(pairs: Counter[tuple[str, str]]) -> float | None:
    return sum(count for (truth, guess), count in pairs.items() if truth == guess) / pairs.total() if pairs else None
