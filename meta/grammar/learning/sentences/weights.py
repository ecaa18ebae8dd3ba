"""What the parts of a grammar cost, in nats. Set by hand on the development sets of `tests/benchmarks`."""

from typing import NamedTuple


class SkeletonWeights(NamedTuple):
    symbol: float = 0.65
    """For each symbol of a rule, times the logarithm of the number of symbols to choose from."""
    word: float = 0.5
    """For putting a word in a class, times the same logarithm."""
    optional: float = 1.5
    nonterminal: float = 1.0
    homonym: float = 2.0
    """For each further class that a word is in."""
    word_smoothing: float = 2.0
    """The Dirichlet prior on the words of a class."""
    rule_smoothing: float = 1.0


class FeatureWeights(NamedTuple):
    feature: float = 4.0
    values: float = 0.8
    """What the next two, and the nats to write the words' values, are multiplied by."""
    marked_class: float = 0.5
    """For each class whose words have values."""
    marked_rule: float = 4.0
    """For each phrase's rule, or optional part, that has a value."""
    free: float = 1.0
    local: float = 1.5
    fixed: float = 3.0
    value_smoothing: float = 0.5
    """The Dirichlet prior on the values within a class."""
    affix_smoothing: float = 0.1
    """The same within the words of a class that begin or end alike."""

    def scaled(self, sentences: int) -> "FeatureWeights":
        """Agreement saves more with each sentence, so a larger sample can be stricter with chance patterns."""
        return self._replace(values=self.values * min(max(sentences / 50, 0.3), 2) ** 0.6)


SKELETON = SkeletonWeights()
FEATURES = FeatureWeights()
NEGATIVE = 5.0
"""For each negative that is let in."""
STUBBORN_NEGATIVE = 40.0
"""The same, once the search has shown that nothing cheap keeps it out."""
