"""The default learner."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from meta.grammar.learning.searchers import SearchingStrategy, race

if TYPE_CHECKING:
    from meta.grammar.learning.search.contest import Proposer


class AutoStrategy(SearchingStrategy):
    """Race compression, contrastive and edsm, and keep the grammar that explains the examples best."""

    def new_starts(self, round: int) -> Sequence["Proposer"]:
        return race(round)
