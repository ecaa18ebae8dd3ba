"""Contrastive estimation (Smith and Eisner 2005) of a dense grammar, which the search in `mdl` then simplifies."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from meta.grammar.learning.mdl.strategies import SearchingStrategy

if TYPE_CHECKING:
    from meta.grammar.learning.mdl.attempt import Initializer


class ContrastiveStrategy(SearchingStrategy):
    """Train a dense weighted grammar to favour the examples over other strings of their lengths, and simplify it."""

    symbols: int = Field(24, ge=2, le=100)
    """Symbols of the dense grammar. It needs several times as many as the true one."""
    steps: int = Field(240, ge=1)
    """Steps of gradient descent in each restart."""
    batch: int = Field(24, ge=1, le=1000)
    """Positives in each step."""
    rate: float = Field(0.35, gt=0)
    """Adam's learning rate."""

    def restarts(self, round: int) -> Sequence["Initializer"]:
        from meta.grammar.learning.contrastive.dense import Dense

        return [Dense(self.symbols, self.steps, self.batch, self.rate)] * 2
