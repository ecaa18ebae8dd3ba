"""The settings of training. Their fields are also the options of `meta grammar train`."""

from pydantic import Field

from meta.core.strategy import Strategy


class TreebankSettings(Strategy):
    parents: int = Field(0, ge=0, le=3)
    """Tell phrases apart by so many of their ancestors."""
    siblings: int = Field(1, ge=0)
    """When long rules are cut into pairs, remember so many of their children."""
    splits: int = Field(4, ge=0, le=5)
    """Rounds of splitting frequent symbols into kinds that behave alike."""
    smoothing: float = Field(0.7, ge=0, le=100)
    """How far any word may act like the rare words of its shape and ending. With 0, unknown words are rejected."""
    pruning: float = Field(0.003, ge=0, lt=0.5)
    """Let parsers skip phrases that are less likely than this before symbols are split. With 0, they try all."""
    plain: bool = False
    """Only count and divide: keep rules whole, with no splits and no smoothing."""


class InsideOutsideSettings(Strategy):
    symbols: int | None = Field(None, ge=1, le=200)
    """Train on plain sentences, from a random grammar with so many symbols for phrases."""
    preterminals: int | None = Field(None, ge=1, le=400)
    """And with so many symbols for words.  [default: twice --symbols]"""
    iterations: int = Field(100, ge=1)
    """The most iterations of inside-outside."""
    tolerance: float = Field(1e-5, ge=0)
    """Stop once an iteration gains no more log likelihood a token than this."""
    pseudo_count: float = Field(0, ge=0, le=1e6)
    """Added to the expected count of every rule, so that none gets probability 0."""
